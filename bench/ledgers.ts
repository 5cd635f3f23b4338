import { setTimeout } from 'node:timers/promises';
import type { Installation } from '#api';
import { LedgerClient } from '#client';
import { LedgerProcess } from '../test/support/ledger-process';
import { replicaSettings } from '../test/support/store-settings';
import { startEsdbCluster } from '../test/support/stores/esdb-cluster';
import { findEsdb, startEsdb } from '../test/support/stores/esdb-server';
import { findPostgres, startPostgres } from '../test/support/stores/postgres-server';
import { CORES, onCores } from './machine';
import { inParallel } from './measure';
import { approvalAt, INSTALLATIONS, manifestOf } from './workload';

export const STORES = {
  sqlite: 'SQLite',
  postgres: 'PostgreSQL',
  esdb: 'EventStoreDB',
  cluster: 'EventStoreDB, three nodes',
};
export type Store = keyof typeof STORES;

interface Server {
  readonly url?: string;
  dispose?(): Promise<void>;
}

const SERVERS: Record<Store, (() => Promise<Server>) | undefined> = {
  sqlite: async () => ({}),
  postgres: findPostgres() ? startPostgres : undefined,
  esdb: findEsdb()
    ? startEsdb
    : process.env.LEDGER_TEST_ESDB_URL
      ? async () => ({ url: process.env.LEDGER_TEST_ESDB_URL })
      : undefined,
  cluster: findEsdb() ? startEsdbCluster : undefined,
};

/** Those of the stores that this machine has and `BENCH_STORES` does not leave out. */
export function available(...stores: Store[]): Store[] {
  const chosen = stores.filter(
    (store) => process.env.BENCH_STORES?.split(',').includes(store) ?? true,
  );
  for (const store of chosen)
    if (!SERVERS[store]) console.log(`\nSKIPPED ${STORES[store]}: no server was found`);
  return chosen.filter((store) => SERVERS[store]);
}

export function startServer(store: Store): Promise<Server> {
  return onCores(CORES.both, SERVERS[store] as () => Promise<Server>);
}

/** The service with its default settings, on one core, with a store of its own. */
export class BenchLedger {
  readonly installations: Installation[] = [];
  approvals = 0;
  client!: LedgerClient;
  /** A minted key, as a host would have. */
  hostToken = '';

  private constructor(
    readonly store: Store,
    readonly server: Server,
    readonly process: LedgerProcess,
  ) {}

  static async start(store: Store, approvals = 0): Promise<BenchLedger> {
    const server = await startServer(store);
    const env = server.url ? replicaSettings(server.url) : {};
    const nodeFlags = process.env.BENCH_NODE_FLAGS?.split(' ');
    const ledger = new BenchLedger(
      store,
      server,
      new LedgerProcess({ env, nodeFlags, keepsOutput: false }),
    );
    await onCores(CORES.server, () => ledger.process.start());
    const client = (ledger.client = new LedgerClient({
      url: ledger.process.url,
      token: ledger.process.token,
    }));
    const why = { actor: 'operator', reason: 'Set up the benchmark' };
    ledger.hostToken = (
      await client.createKey({ ...why, name: 'host', scopes: ['authorize', 'approve'] })
    ).token as string;
    for (let index = 0; index < INSTALLATIONS; index++) {
      ledger.installations.push(
        (await client.install({ ...why, manifest: manifestOf(index) })).installation,
      );
    }
    await ledger.growTo(approvals);
    return ledger;
  }

  /** Through ordinary commands, with the installations' streams interleaved. */
  async growTo(approvals: number): Promise<void> {
    const first = this.approvals;
    await inParallel(
      256,
      (index) => first + index < approvals,
      (index) => this.client.grant(approvalAt(this.installations, first + index)),
    );
    this.approvals = approvals;
  }

  async untilProjectionsAreLive(): Promise<void> {
    for (;;) {
      const { items } = await this.client.listProjections();
      const failure = items.find((projection) => projection.failure)?.failure;
      if (failure) throw new Error(failure);
      if (items.every(({ state }) => state === 'live')) return;
      await setTimeout(20);
    }
  }

  async dispose(): Promise<void> {
    await this.process.stop();
    await this.server.dispose?.();
  }
}
