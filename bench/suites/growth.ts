import { join } from 'node:path';
import { available, BenchLedger, STORES } from '../ledgers';
import { grpcLoad } from '../load/grpc';
import { grpcDecisions, httpDecisions } from '../load/ours';
import { CORES, onCores, peakResidentMb } from '../machine';
import { alternating, median, msOf, type Load } from '../measure';
import { runPeer } from '../peers/in-process';
import { compare, figure, printHeader, printRow, type Comparison } from '../report';
import { checksOf } from '../workload';
import { backUpAndVerify, everydayCalls, restoreMs } from './everyday-calls';

const LARGE = Number(process.env.BENCH_LARGE ?? 1_000_000);
const SMALL = LARGE / 100;

export async function growth(): Promise<void> {
  const rows: Comparison[] = [];
  const timings = new Map<string, Record<string, number>[]>();
  let bareLoopMs = NaN;
  for (const store of available('sqlite', 'postgres', 'esdb')) {
    const ledger = await BenchLedger.start(store);
    timings.set(STORES[store], [await timingsAt(ledger, SMALL), await timingsAt(ledger, LARGE)]);
    const peakWhileWriting = peakResidentMb(ledger.process.child.pid);

    const restarts: number[] = [];
    const bareLoops: number[] = [];
    for (let round = 0; round < 3; round++) {
      await ledger.process.stop();
      if (store === 'sqlite')
        bareLoops.push(await runPeer('readAndParse', join(ledger.process.dataDir, 'ledger.db')));
      restarts.push(await msOf(() => onCores(CORES.server, () => ledger.process.start())));
    }
    if (store === 'sqlite') bareLoopMs = median(bareLoops);
    const work = `Restart to ready on ${STORES[store]}, ${figure(LARGE)} events`;
    rows.push({
      work,
      unit: ' ms',
      ours: median(restarts),
      peer: 'a bare read-and-parse loop',
      theirs: bareLoopMs,
      atMost: 2,
    });
    if (store === 'sqlite') rows.push(...(await decisionsAtScale(ledger, peakWhileWriting)));
    await ledger.dispose();
  }
  compare(...rows);

  printHeader(`Milliseconds at ${figure(SMALL)} → ${figure(LARGE)} events`, ...timings.keys());
  const pairs = [...timings.values()];
  for (const name of Object.keys(pairs[0][0])) {
    printRow(
      name,
      ...pairs.map(([small, large]) => `${figure(small[name])} → ${figure(large[name])}`),
    );
  }
}

async function timingsAt(ledger: BenchLedger, size: number): Promise<Record<string, number>> {
  await ledger.growTo(size / 10);
  const restore = await restoreMs(ledger);
  await ledger.growTo(size);
  return {
    ...(await everydayCalls(ledger)),
    ...(await backUpAndVerify(ledger)),
    'Restore of a tenth as many': restore,
  };
}

async function decisionsAtScale(
  large: BenchLedger,
  peakWhileWriting: number,
): Promise<Comparison[]> {
  await large.untilProjectionsAreLive();
  const small = await BenchLedger.start('sqlite', SMALL);
  const at = `at ${figure(LARGE)} approvals`;
  const rate = async (work: string, loadOn: (ledger: BenchLedger) => () => Promise<Load>) => {
    const rates = await alternating({ large: loadOn(large), small: loadOn(small) });
    return {
      work: `${work} ${at}`,
      unit: '/s',
      ours: rates.large.perSecond,
      peer: `ours at ${figure(SMALL)}`,
      theirs: rates.small.perSecond,
      atLeast: 0.8,
    };
  };
  const memory = (work: string, ours = peakResidentMb(large.process.child.pid)) => ({
    work,
    unit: ' MB',
    ours,
    peer: 'the budget',
    theirs: 600,
    atMost: 1,
  });
  const rows = [
    await rate('HTTP decisions', httpDecisions),
    memory(`Peak resident memory ${at}, starting and deciding over HTTP`),
    await rate('gRPC unary', (ledger) => {
      const checks = checksOf(ledger.installations, ledger.approvals);
      return grpcLoad(grpcDecisions(ledger, checks, 'Authorize'), 'unary');
    }),
    memory('… and then over unary gRPC'),
    memory('… while granting them all at full speed', peakWhileWriting),
  ];
  await small.dispose();
  return rows;
}
