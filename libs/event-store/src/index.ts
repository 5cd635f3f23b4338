export * from './errors';
export type * from './event-store';
export { openEventStore, type StoreLocation } from './open-event-store';
export { openDatabase, sqliteErrorCode, type SqliteDatabase } from './sqlite/open-database';
