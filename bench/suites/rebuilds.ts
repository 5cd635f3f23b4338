import { available, BenchLedger, startServer, STORES } from '../ledgers';
import { httpDecisions } from '../load/ours';
import { alternating, msOf, type Load } from '../measure';
import { runPeer } from '../peers/in-process';
import { compare, type Comparison } from '../report';

const EVENTS = 200_000;

export async function rebuilds(): Promise<void> {
  const rows: Comparison[] = [];
  for (const store of available('sqlite', 'postgres', 'esdb')) {
    const ledger = await BenchLedger.start(store, EVENTS);
    if (store !== 'sqlite') rows.push(await rebuildRate(ledger));
    rows.push(...(await decisionsBeside(ledger)));
    await ledger.dispose();
  }
  compare(...rows);
}

async function rebuild(ledger: BenchLedger): Promise<void> {
  await ledger.client.rebuildProjection({ name: 'history' });
  await ledger.untilProjectionsAreLive();
}

async function rebuildRate(ledger: BenchLedger): Promise<Comparison> {
  const emmett = ledger.store === 'postgres' ? await startServer('postgres') : undefined;
  const url = (emmett ?? ledger.server).url as string;
  if (emmett) await runPeer('emmettFill', url);
  const { ours, theirs } = await alternating(
    {
      ours: async () => ({ rate: (EVENTS * 1000) / (await msOf(() => rebuild(ledger))) }),
      theirs: async () => ({ rate: await runPeer(emmett ? 'emmettConsumer' : 'readAll', url) }),
    },
    false,
  );
  await emmett?.dispose?.();
  return {
    work: `Rebuild of the history, index and tree on ${STORES[ledger.store]}`,
    unit: ' events/s',
    ours: ours.rate,
    theirs: theirs.rate,
    ...(emmett
      ? { peer: "Emmett's consumer", atLeast: 10 }
      : { peer: "the client's bare readAll", atLeast: 0.8 }),
  };
}

async function decisionsBeside(ledger: BenchLedger): Promise<Comparison[]> {
  const { client } = ledger;
  const load = httpDecisions(ledger);
  let cursor: string | undefined;
  // These read only the replica's own files, whatever its store.
  const localChores = {
    'a CSV export': async () => ({ next_cursor: cursor } = await client.exportEvents({ cursor })),
    'a backup': async () => {
      for await (const lines of client.readLog()) void lines;
    },
    'a list that scans every approval': () =>
      client.listApprovals({ state: 'revoked', limit: 1000 }),
    'lists of 1,000 approvals': () => client.listApprovals({ limit: 1000 }),
  };
  const chores = {
    [`a rebuild on ${STORES[ledger.store]}`]: () => rebuild(ledger),
    ...(ledger.store === 'sqlite' && localChores),
  };
  const during = (chore: () => Promise<unknown>) => async (): Promise<Load> => {
    let loading = true;
    const repeat = async () => {
      while (loading) await chore();
    };
    const [figures] = await Promise.all([load().finally(() => (loading = false)), repeat()]);
    return figures;
  };
  await load();
  const busy = Object.fromEntries(
    Object.entries(chores).map(([name, chore]) => [name, during(chore)]),
  );
  const { quiet, ...rest } = await alternating<string, Load>({ quiet: load, ...busy }, false);
  return Object.entries(rest).map(([name, { p99Ms }]) => ({
    work: `Decisions' p99 during ${name}`,
    unit: ' ms',
    ours: p99Ms,
    peer: 'quiet',
    theirs: quiet.p99Ms,
    atMost: 5,
  }));
}
