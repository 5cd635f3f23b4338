import { closeSync, openSync } from 'node:fs';
import Database from 'better-sqlite3';

export type SqliteDatabase = Database.Database;

/** Opens a SQLite file, making it readable by its owner alone if it is new. */
export function openDatabase(path: string, options?: Database.Options): SqliteDatabase {
  createIfAbsent(path);
  try {
    return new Database(path, options);
  } catch (error) {
    if (sqliteErrorCode(error) !== undefined) throw error;
    throw new Error(
      "better-sqlite3's native binding did not load. Let its install script run " +
        '("npm approve-scripts better-sqlite3"), then run "npm rebuild better-sqlite3".',
      { cause: error },
    );
  }
}

/** `SQLITE_FULL` and the like, or nothing if the error is not SQLite's. */
export function sqliteErrorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' && code.startsWith('SQLITE_') ? code : undefined;
}

// Closing any descriptor of a file drops the process's POSIX locks on it, so an existing database
// is never opened behind SQLite's back.
function createIfAbsent(path: string): void {
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}
