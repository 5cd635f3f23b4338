import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { StoreLocation } from '#event-store';
import { findEsdb, startEsdb } from './esdb-server';
import { findPostgres, startPostgres } from './postgres-server';
import { temporaryDirectory } from './processes';
import type { StoreServer } from './store-server';

export type StoreKind = 'sqlite' | 'postgres' | 'esdb';

/** These are also the words that LEDGER_TEST_REQUIRE takes. */
const NEEDS = {
  postgres: {
    isMet: findPostgres,
    remedy: "install PostgreSQL's server, or put its pg_config on PATH",
  },
  esdb: {
    isMet: () => process.env.LEDGER_TEST_ESDB_URL || findEsdb(),
    remedy: 'set LEDGER_TEST_ESDB_URL to a server, or LEDGER_TEST_ESDB_BIN to its executable',
  },
  'esdb-bin': {
    isMet: findEsdb,
    remedy: "set LEDGER_TEST_ESDB_BIN to EventStoreDB's executable",
  },
};

const START_LIMIT_MS = 120_000;

/** A shared server keeps what earlier runs wrote, so each test takes a ledger of its own. */
export function randomLedgerName(): string {
  return `test-${randomBytes(8).toString('hex')}`;
}

/** Without the server, skips aloud, or fails if LEDGER_TEST_REQUIRE lists it. */
export function describeWith(need: keyof typeof NEEDS, title: string, body: () => void): void {
  const required = process.env.LEDGER_TEST_REQUIRE?.split(/[\s,]+/).filter(Boolean) ?? [];
  if (required.some((word) => !(word in NEEDS))) {
    throw new Error(`LEDGER_TEST_REQUIRE takes only ${Object.keys(NEEDS).join(', ')}`);
  }
  const { isMet, remedy } = NEEDS[need];
  if (isMet()) {
    describe(title, body);
  } else if (required.includes(need)) {
    test(title, () => {
      throw new Error(`LEDGER_TEST_REQUIRE lists ${need}: ${remedy}`);
    });
  } else {
    // Jest can silence the console, and does not name what it skips.
    process.stderr.write(`SKIPPED ${title}: ${remedy}\n`);
    describe.skip(title, body);
  }
}

/** Starts something before the enclosing block's tests, and disposes of it after them. */
export function useServer<T extends { dispose(): unknown }>(start: () => Promise<T> | T): () => T {
  let started: T | undefined;
  beforeAll(async () => {
    started = await start();
  }, START_LIMIT_MS);
  afterAll(async () => {
    await started?.dispose();
  }, START_LIMIT_MS);
  return () => {
    if (started === undefined) throw new Error('the server has not started');
    return started;
  };
}

/** On PostgreSQL and EventStoreDB. The server may be shared, so use a random ledger name. */
export function describeEachNetworkStore(
  title: string,
  body: (url: () => string, kind: StoreKind) => void,
): void {
  describeWith('postgres', `${title} on postgres`, () => {
    const server = useServer(startPostgres);
    body(() => server().url, 'postgres');
  });
  describeWith('esdb', `${title} on esdb`, () => {
    const url = process.env.LEDGER_TEST_ESDB_URL;
    const server = url ? () => ({ url }) : useServer(startEsdb);
    body(() => server().url, 'esdb');
  });
}

export function describeEachStore(
  title: string,
  body: (location: () => StoreLocation, kind: StoreKind) => void,
): void {
  describe(`${title} on sqlite`, () => {
    const file = useServer(() => {
      const { path, remove } = temporaryDirectory();
      return { path: join(path, 'ledger.db'), dispose: remove };
    });
    body(() => ({ sqlitePath: file().path }), 'sqlite');
  });
  describeEachNetworkStore(title, (url, kind) => body(() => ({ url: url() }), kind));
}

/** On a PostgreSQL and an EventStoreDB of the block's own, which it may stop or restore. */
export function describeEachOwnServer(
  title: string,
  body: (server: () => StoreServer, kind: StoreKind) => void,
): void {
  describeWith('postgres', `${title} on postgres`, () => {
    body(useServer(startPostgres), 'postgres');
  });
  describeWith('esdb-bin', `${title} on esdb`, () => body(useServer(startEsdb), 'esdb'));
}
