import crypto from 'node:crypto';
import timers from 'node:timers/promises';
import { Pacer } from '../../../libs/ledger/src/pacer';
import type { Random } from '../random';
import type { Patches } from './patches';
import type { Scheduler, Task } from './scheduler';

/** Puts every clock, timer and id that the ledger uses under the scheduler and the seed. */
export function virtualize(patches: Patches, scheduler: Scheduler, random: Random): void {
  const turnMs = random.pick([0.01, 0.3, 2]);
  const immediate = (run: () => void) => scheduler.after(turnMs, run);
  const nextTurn = () => new Promise<void>(immediate);
  const cancel = (task?: Pick<Task, 'run'>) => task && (task.run = undefined);

  function interval(run: () => void, ms: number): Pick<Task, 'run'> {
    const handle: Pick<Task, 'run'> = { run };
    const repeat = () => {
      if (handle.run) scheduler.after(ms, repeat);
      handle.run?.();
    };
    scheduler.after(ms, repeat);
    return handle;
  }

  function delay(ms: number, _: unknown, { signal }: { signal?: AbortSignal } = {}) {
    return new Promise<void>((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => reject(signal?.reason);
      signal?.addEventListener('abort', abort);
      scheduler.after(ms, () => {
        signal?.removeEventListener('abort', abort);
        resolve();
      });
    });
  }

  const replacements: [object, Record<string, unknown>][] = [
    [
      globalThis,
      {
        setImmediate: immediate,
        setTimeout: (run: () => void, ms: number) => scheduler.after(ms, run),
        setInterval: interval,
        clearTimeout: cancel,
        clearInterval: cancel,
        performance: { now: () => scheduler.now },
      },
    ],
    [timers, { setImmediate: nextTurn, setTimeout: delay }],
    [Date, { now: () => scheduler.wallClock() }],
    [crypto, { randomUUID: () => random.uuid() }],
    // Its queue is one for each process, so here a crashed replica's turn would block the others.
    [Pacer.prototype, { pause: nextTurn }],
  ];
  for (const [target, values] of replacements) {
    for (const [key, value] of Object.entries(values)) patches.replace(target, key, value);
  }
}
