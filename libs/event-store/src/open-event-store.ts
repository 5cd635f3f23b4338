import type { EventStore, StoreOptions } from './event-store';
import { SqliteStore } from './sqlite/sqlite-store';

export type StoreLocation = { readonly sqlitePath: string } | { readonly url: string };

/** Rejects at once, without repeating the URL, if it cannot name a store. Does not connect. */
export async function openEventStore(
  location: StoreLocation,
  options: StoreOptions,
): Promise<EventStore> {
  // Stream prefixes and cursors rely on a name that cannot hold their separators.
  if (!/^[\w-]{1,40}$/.test(options.ledgerName)) {
    throw new Error("a ledger's name is 1 to 40 letters, digits, hyphens or underscores");
  }
  if ('sqlitePath' in location) return new SqliteStore(location.sqlitePath, options);
  if (/^postgres(ql)?:\/\//.test(location.url)) {
    const { PostgresStore } = await import('./postgres/postgres-store.js');
    return new PostgresStore(location.url, options);
  }
  if (/^(esdb|kurrentdb)(\+discover)?:\/\//.test(location.url)) {
    const { EsdbStore } = await import('./esdb/esdb-store.js');
    return new EsdbStore(location.url, options);
  }
  throw new Error(
    "the store's URL must start with postgres://, postgresql://, esdb://, esdb+discover://, " +
      'kurrentdb:// or kurrentdb+discover://',
  );
}
