import { setImmediate } from 'node:timers/promises';
import { FIRST_SEED, GIVEN_SEED, IS_SOAK, report } from './run-settings';
import { PLANTED_BUGS } from './simulation/planted-bugs';
import { OPERATIONS_PER_RUN, simulate } from './simulation/simulation';

const OPERATIONS = IS_SOAK ? 1_000_000 : 20_000;
const RUNS = GIVEN_SEED === undefined ? OPERATIONS / OPERATIONS_PER_RUN : 1;
const LIMIT_MS = 60_000 + RUNS * 10_000;
const SEEDS_FOR_A_BUG = 40;

describe('replicas over a faulty store', () => {
  it(
    'store each answered command once and no refused one, decide rightly, and recover',
    async () => {
      const started = Date.now();
      const totals: Record<string, number> = {};
      const failures: string[] = [];
      report('simulation', { firstSeed: FIRST_SEED, runs: RUNS });
      for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
        const { violations, counts } = await simulate(seed);
        if (violations.length > 0) failures.push(`LEDGER_SEED=${seed}: ${violations[0]}`);
        for (const [name, count] of Object.entries(counts))
          totals[name] = (totals[name] ?? 0) + count;
        // A run never lets the real event loop turn.
        await setImmediate();
      }
      report('simulation totals', { seconds: (Date.now() - started) / 1000, ...totals });

      expect(failures).toEqual([]);
      expect(totals.operations).toBe(RUNS * OPERATIONS_PER_RUN);
      // A ledger that answered nothing would break no rule.
      expect(totals.allowed).toBeGreaterThan(0);
      expect(totals.stored).toBeGreaterThan(totals.operations / 100);
    },
    LIMIT_MS,
  );

  it(`do exactly the same again for seed ${FIRST_SEED}, and not for the next`, async () => {
    const first = await simulate(FIRST_SEED);
    const other = await simulate(FIRST_SEED + 1);

    expect(await simulate(FIRST_SEED)).toEqual(first);
    expect(other.trace).not.toBe(first.trace);
  });
});

describe('the simulation', () => {
  it.each(PLANTED_BUGS)(
    'reports "$caughtAs" when $bug',
    async ({ plant, caughtAs }) => {
      const kinds = new Set<string>();
      for (let seed = 1; seed <= SEEDS_FOR_A_BUG && !kinds.has(caughtAs); seed++) {
        for (const violation of (await simulate(seed, plant)).violations)
          kinds.add(violation.split(',')[0]);
      }

      expect([...kinds]).toContain(caughtAs);
    },
    300_000,
  );
});
