import type { EventStore, StoreOptions } from './event-store';
import { SqliteStore } from './sqlite/sqlite-store';

export type StoreLocation = { readonly sqlitePath: string } | { readonly url: string };

/** Rejects at once, without repeating the URL, if it cannot name a store. Does not connect. */
export function openEventStore(
  location: StoreLocation,
  options: StoreOptions,
): Promise<EventStore> {
  if ('url' in location) return Promise.reject(new Error('unknown kind of store'));
  return Promise.resolve(new SqliteStore(location.sqlitePath, options));
}
