import { setImmediate, setTimeout } from 'node:timers/promises';
import { later, LedgerError, LIMITS } from '#domain';
import {
  StoreChangedError,
  StoreUnavailableError,
  type Append,
  type EventStore,
} from '#event-store';
import { now } from '../clock';
import { unavailable, type Replica } from '../replica/replica';
import { sizeOf, type Attempt } from './attempt';
import type { Outcome } from './plan';

export interface Waiting {
  readonly attempt: Attempt;
  /** On the `performance.now()` clock. */
  readonly deadline: number;
  readonly resolve: (outcome: Outcome) => void;
  readonly reject: (error: unknown) => void;
}

interface Batch {
  readonly append: Append;
  readonly members: readonly { readonly waiting: Waiting; readonly entries: Buffer[] }[];
}

/** Bounds both an append and the time that deciding it holds the thread. */
const BATCH_COMMANDS = 128;
const RESEND_MS = 50;

/**
 * Carries out the commands waiting on one stream, a batch at a time.
 *
 * A batch holds only commands that cannot affect each other, so each is decided on durable state
 * alone: no answer, not even a refusal, rests on an event that may yet fail to be stored.
 */
export class StreamWriter {
  private readonly urgent: Waiting[] = [];
  private readonly ordinary: Waiting[] = [];

  constructor(
    private readonly stream: string,
    private readonly store: EventStore,
    private readonly replica: Replica,
  ) {}

  add(waiting: Waiting): void {
    this.queueOf(waiting).push(waiting);
  }

  /** Calls `onIdle` in the same step in which it finds nothing waiting. */
  async drain(onIdle: () => void): Promise<void> {
    while (this.urgent.length + this.ordinary.length > 0) {
      await setImmediate();
      const taken = this.urgent.splice(0, BATCH_COMMANDS);
      taken.push(...this.ordinary.splice(0, BATCH_COMMANDS - taken.length));
      const unanswered = new Set(taken);
      try {
        const batch = this.decide(unanswered);
        if (batch.members.length > 0) await this.commit(batch, unanswered);
      } catch (error) {
        for (const { reject } of unanswered) reject(error);
        unanswered.clear();
      }
      for (const waiting of [...unanswered].reverse()) this.queueOf(waiting).unshift(waiting);
    }
    onIdle();
  }

  /** Answers the replays and refusals, and leaves for later whatever depends on the batch. */
  private decide(unanswered: Set<Waiting>): Batch {
    const { live } = this.replica;
    const head = live.state.headOf(this.stream);
    const observedAt = later(now(), head.observed_at);
    const members: Batch['members'][number][] = [];
    const all: Buffer[] = [];
    const parts = new Set<string | undefined>();
    const auditIds = new Set<string>();
    let size = 0;
    for (const waiting of unanswered) {
      const { plan, command } = waiting.attempt;
      if (parts.has(undefined) || (plan.part === undefined && parts.size > 0)) break;
      if (parts.has(plan.part) || auditIds.has(command.audit_id)) continue;
      try {
        const replay = waiting.attempt.replay(live, observedAt);
        if (replay) {
          unanswered.delete(waiting);
          waiting.resolve(replay);
          continue;
        }
        const entries = waiting.attempt.decide(live.state, head.version + all.length, observedAt);
        if (performance.now() > waiting.deadline) {
          throw new LedgerError('overloaded', 'too many commands are competing for this stream');
        }
        if ((size += sizeOf(entries)) > LIMITS.eventBytes) break;
        members.push({ waiting, entries });
        all.push(...entries);
        parts.add(plan.part);
        auditIds.add(command.audit_id);
      } catch (error) {
        unanswered.delete(waiting);
        waiting.reject(error);
      }
    }
    return {
      append: { stream: this.stream, expectedVersion: head.version, entries: all },
      members,
    };
  }

  /** Answers the members that were stored. After a lost race they stay, to be decided again. */
  private async commit({ append, members }: Batch, unanswered: Set<Waiting>): Promise<void> {
    const deadline = Math.min(...members.map(({ waiting }) => waiting.deadline));
    let sends = 0;
    // An append whose answer was lost may still commit. Once the same bytes at the same version get
    // any answer, that version is taken, and no earlier send can land any more.
    const outcome = await until(deadline, () => {
      sends++;
      return this.store.append(append);
    });
    await until(deadline, async () => {
      await this.replica.catchUp();
      // EventStoreDB can refuse an append a moment before the one that beat it can be read.
      if (this.replica.state.headOf(this.stream).version === append.expectedVersion) {
        throw unavailable('the store has not given back the latest append');
      }
    });
    if (outcome === 'conflict' && sends === 1) return;
    let version = append.expectedVersion;
    for (const { waiting, entries } of members) {
      version += entries.length;
      const stored = waiting.attempt.storedAs(this.replica.live, entries, version);
      if (!stored && outcome === 'appended')
        throw unavailable('the store did not give back what it took');
      if (!stored) continue;
      unanswered.delete(waiting);
      waiting.resolve(stored);
    }
  }

  private queueOf({ attempt }: Waiting): Waiting[] {
    return attempt.command.isUrgent ? this.urgent : this.ordinary;
  }
}

async function until<Result>(deadline: number, work: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof StoreChangedError) throw unavailable(error.message);
      if (!(error instanceof StoreUnavailableError || error instanceof LedgerError)) throw error;
      if (performance.now() + RESEND_MS > deadline) {
        throw unavailable(`${error.message}; the command may have been stored, so send it again`);
      }
      await setTimeout(RESEND_MS);
    }
  }
}
