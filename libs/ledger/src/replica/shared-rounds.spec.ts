import { setImmediate } from 'node:timers/promises';
import { SharedRounds } from './shared-rounds';

/** Rounds that end when the test says so. */
function heldRounds(deadlineMs = 30_000) {
  const started: { resolve(): void; reject(error: Error): void }[] = [];
  const round = () => new Promise<void>((resolve, reject) => started.push({ resolve, reject }));
  return { started, rounds: new SharedRounds(round, deadlineMs, () => new Error('late')) };
}

test('callers who wait together share one round', async () => {
  const { started, rounds } = heldRounds();
  const waiting = [rounds.join(), rounds.join(), rounds.join()];
  await setImmediate();
  started[0].resolve();
  await Promise.all(waiting);
  await setImmediate();
  expect(started).toHaveLength(1);
});

test('a round that began before a caller asked neither answers nor fails it', async () => {
  const { started, rounds } = heldRounds();
  const early = rounds.join();
  await setImmediate();
  const settled = jest.fn();
  const later = rounds.join().finally(settled);
  started[0].reject(new Error('lost'));
  await expect(early).rejects.toThrow('lost');
  await setImmediate();
  expect(settled).not.toHaveBeenCalled();
  started[1].resolve();
  await later;
});

test('behind a round that hangs, each group fails at its deadline and none piles up', async () => {
  const { started, rounds } = heldRounds(50);
  const first = expect(rounds.join()).rejects.toThrow('late');
  await setImmediate();
  await first;
  for (let n = 0; n < 3; n++) await expect(rounds.join()).rejects.toThrow('late');
  started[0].resolve();
  await setImmediate();
  await setImmediate();
  expect(started).toHaveLength(1);
});
