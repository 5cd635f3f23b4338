import { join } from 'node:path';
import { temporaryDirectory } from '../../test/support/ledger-process';
import { available, BenchLedger, startServer, STORES, type Store } from '../ledgers';
import { httpGrants } from '../load/ours';
import { alternating, inParallel } from '../measure';
import { runPeer } from '../peers/in-process';
import { compare, type Comparison } from '../report';
import { approvalAt } from '../workload';

const PEERS = {
  sqlite: { job: 'syncedCommits', peer: 'a bare loop of synced commits', atLeast: 1 },
  postgres: { job: 'emmettCommands', peer: "Emmett's handler, in process", atLeast: 2 },
  esdb: { job: 'readThenAppend', peer: 'read-then-append, in process', atLeast: 2 },
} as const;

export async function commands(): Promise<void> {
  const rows: Comparison[] = [];
  for (const store of available('sqlite', 'postgres', 'esdb')) {
    const { job, peer, atLeast } = PEERS[store as keyof typeof PEERS];
    const ledger = await BenchLedger.start(store);
    // On a shared server, the ledger would have to read past the peer's events.
    const peerServer = await startServer(store);
    const location = peerServer.url ?? join(temporaryDirectory(), 'peer.db');
    const { ours, theirs } = await alternating<string, { perSecond: number }>({
      ours: httpGrants(ledger),
      theirs: async () => ({ perSecond: await runPeer(job, location) }),
    });
    await peerServer.dispose?.();
    rows.push(
      {
        work: `Commands on ${STORES[store]}`,
        unit: '/s',
        ours: ours.perSecond,
        peer,
        theirs: theirs.perSecond,
        atLeast,
      },
      await onOneInstallation(ledger, store),
    );
    await ledger.dispose();
  }
  compare(...rows);
}

async function onOneInstallation(ledger: BenchLedger, store: Store): Promise<Comparison> {
  const one = ledger.installations.slice(0, 1);
  await inParallel(
    256,
    (index) => index < 100_000,
    (index) => ledger.client.grant(approvalAt(one, index * 10)),
  );
  const { hot, spread } = await alternating(
    { hot: httpGrants(ledger, one), spread: httpGrants(ledger) },
    false,
  );
  const work = `… on one installation with 100,000 workspaces, ${STORES[store]}`;
  return {
    work,
    unit: '/s',
    ours: hot.perSecond,
    peer: 'ours, spread over 100',
    theirs: spread.perSecond,
    atLeast: 0.8,
  };
}
