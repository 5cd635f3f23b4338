import { randomInt } from 'node:crypto';
import * as fc from 'fast-check';

export const SOAK = process.env.LEDGER_SOAK === '1';

/** The quick form repeats itself, and the long form explores. LEDGER_SEED replays either. */
const SEED = Number(process.env.LEDGER_SEED ?? (SOAK ? randomInt(2 ** 31) : 1));
const SOAK_FACTOR = 25;

jest.setTimeout(SOAK ? 900_000 : 120_000);

let seedIsShown = false;

/** Checks a property `runs` times, or many times that in the long form. */
export async function forAll<Value>(
  runs: number,
  values: fc.Arbitrary<Value>,
  holds: (value: Value) => unknown,
): Promise<void> {
  if (!seedIsShown) process.stderr.write(`LEDGER_SEED=${SEED}\n`);
  seedIsShown = true;
  await fc.assert(
    fc.asyncProperty(values, async (value) => void (await holds(value))),
    // Shrinking would repeat a failure against a server that it may have changed.
    { seed: SEED, numRuns: SOAK ? runs * SOAK_FACTOR : runs, endOnFailure: true },
  );
}

/** For what takes a minute or more whatever the machine. */
export function describeLongForm(title: string, body: () => void): void {
  if (SOAK) return describe(title, body);
  process.stderr.write(`SKIPPED ${title}: set LEDGER_SOAK=1\n`);
  describe.skip(title, body);
}
