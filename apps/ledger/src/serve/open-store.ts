import { accessSync, constants, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase, openEventStore, sqliteErrorCode, type EventStore } from '#event-store';
import { causeOf } from '#ledger';
import type { StoreSettings } from './settings';

export interface OpenStore {
  readonly store: EventStore;
  /** Closes the store, and lets another process have the data directory. */
  close(): Promise<void>;
}

/** Long enough for a process that was just killed to let go. */
const LOCK_WAIT_MS = 500;

/** Takes the data directory for this process alone, and opens the store that the settings name. */
export async function openStore(settings: StoreSettings, timeoutMs: number): Promise<OpenStore> {
  const { store: url, name: ledgerName, dataDir } = settings;
  if (!/^[\w-]{1,40}$/.test(ledgerName)) {
    throw new Error('LEDGER_NAME must be 1 to 40 letters, digits, hyphens or underscores');
  }
  const lock = lockDataDirectory(dataDir);
  try {
    const location = url === undefined ? { sqlitePath: join(dataDir, 'ledger.db') } : { url };
    const store = await openEventStore(location, { ledgerName, timeoutMs });
    return { store, close: () => store.close().finally(() => lock.close()) };
  } catch (error) {
    lock.close();
    throw error;
  }
}

/** Node has no file locks of its own. SQLite's are the system's, so they end with the process. */
function lockDataDirectory(path: string): { close(): unknown } {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    accessSync(path, constants.W_OK);
    const lock = openDatabase(join(path, 'lock'), { timeout: LOCK_WAIT_MS });
    lock.pragma('journal_mode = MEMORY');
    return lock.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    if (sqliteErrorCode(error) === 'SQLITE_BUSY') {
      throw new Error(
        `another approval-ledger is using the data directory ${path}; stop it, or set LEDGER_DATA_DIR`,
      );
    }
    if ((error as NodeJS.ErrnoException).code === undefined) throw error;
    throw new Error(`cannot write to the data directory ${path}: ${causeOf(error)}`);
  }
}
