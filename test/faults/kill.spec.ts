import { setTimeout } from 'node:timers/promises';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { describeOnEachStore } from '../support/store-settings';
import { Random } from './random';
import { FIRST_SEED, IS_SOAK, report } from './run-settings';
import { WriteLoad, type Writer } from './write-load';

const KILLS = IS_SOAK ? 200 : 3;
const WRITERS = 8;

/** Most kills come within the first commands. The rest wait past a save of the projections. */
async function killUnderLoad(ledger: LedgerProcess, load: WriteLoad, random: Random) {
  const target = load.answered.size + 1 + random.below(40);
  const lingerMs = random.upTo(random.chance(0.1) ? 700 : 10);
  let killed: Promise<number | null> | undefined;
  const keepWriting = async (writer: Writer) => {
    while (await writer.send(ledger)) {
      if (load.answered.size >= target)
        killed ??= setTimeout(lingerMs).then(() => ledger.stop('SIGKILL'));
    }
  };
  await Promise.all(load.writers.map(keepWriting));
  // It has no exit code only if it was running until the signal.
  expect(await killed).toBeNull();
}

describeOnEachStore('kill -9 under write load', (newLedger, store) => {
  it(
    `loses nothing answered, doubles nothing and still verifies, ${KILLS} times`,
    async () => {
      const started = Date.now();
      const random = new Random(FIRST_SEED);
      report('kill -9', { store, seed: FIRST_SEED });
      const ledger = await startLedger({ env: newLedger() });
      const load = await WriteLoad.prepare(ledger, WRITERS);

      for (let kill = 0; kill < KILLS; kill++) {
        await killUnderLoad(ledger, load, random);
        await ledger.start();
        await load.expectIntact(ledger);
      }
      await load.writeOnceEach(ledger);
      await load.expectIntact(ledger);
      await ledger.stop();

      report('kill -9 totals', {
        store,
        kills: KILLS,
        answered: load.answered.size,
        storedBeforeTheirAnswerWasLost: load.replays,
        seconds: (Date.now() - started) / 1000,
      });
    },
    (KILLS + 1) * 30_000,
  );
});
