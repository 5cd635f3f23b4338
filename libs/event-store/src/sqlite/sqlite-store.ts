import { statSync } from 'node:fs';
import { StoreChangedError, StoreUnavailableError } from '../errors';
import type { Append, AppendOutcome, Cursor, EventStore, Page, StoreOptions } from '../event-store';
import { GroupCommit, type OnConflict } from '../group-commit';
import { digestOf, pageAfter, positionOf, type SqlRow } from '../sql-page';
import { WakeUps } from '../wake-ups';
import { openDatabase, sqliteErrorCode, type SqliteDatabase } from './open-database';
import { migrate } from './sqlite-schema';

const CAUSES: Partial<Record<string, string>> = {
  SQLITE_FULL: 'the disk is full',
  SQLITE_IOERR: 'its file cannot be written or read: the disk is full or failing',
  SQLITE_BUSY: 'another process holds its lock',
  SQLITE_READONLY: 'its file is read-only',
  SQLITE_CANTOPEN: 'its file cannot be opened',
  SQLITE_CORRUPT: 'its file is damaged',
  SQLITE_NOTADB: 'its file is not a database',
};

/** The embedded store: one file in WAL mode, synced at every commit. */
export class SqliteStore implements EventStore {
  private readonly database: SqliteDatabase;
  private readonly inode: number;
  private readonly ledger: string;
  private readonly statements: ReturnType<typeof prepare>;
  private readonly group = new GroupCommit(this.commit.bind(this));
  private readonly wakeUps = new WakeUps();

  constructor(
    private readonly path: string,
    options: StoreOptions,
  ) {
    this.ledger = options.ledgerName;
    try {
      this.database = openDatabase(path, { timeout: options.timeoutMs });
      this.database.pragma('journal_mode = WAL');
      this.database.pragma('synchronous = FULL');
      // A plain fsync on macOS stops at the drive's cache.
      this.database.pragma('fullfsync = ON');
      // Events are read at the end, or once from start to end, which would only fill a larger cache.
      this.database.pragma('cache_size = -4096');
      migrate(this.database);
      this.statements = prepare(this.database);
    } catch (error) {
      throw sqliteErrorCode(error) === undefined ? error : unavailable(error);
    }
    this.inode = statSync(path).ino;
  }

  append(append: Append): Promise<AppendOutcome> {
    return this.group.add(append);
  }

  appendInOrder(appends: readonly Append[]): Promise<AppendOutcome> {
    return this.group.addInOrder(appends);
  }

  read(after: Cursor | undefined): Promise<Page> {
    return this.guarded(() => this.readPage(after));
  }

  onChange(listener: () => void): () => void {
    return this.wakeUps.add(listener);
  }

  close(): Promise<void> {
    this.database.close();
    return Promise.resolve();
  }

  private readPage(after: Cursor | undefined): Page {
    const start = positionOf(after);
    const anchor = this.statements.bytesAt.get(start, this.ledger);
    return pageAfter(after, anchor && digestOf(anchor), () =>
      this.statements.rowsAfter.iterate(start, this.ledger),
    );
  }

  private async commit(
    appends: readonly Append[],
    onConflict: OnConflict,
  ): Promise<AppendOutcome[]> {
    const outcomes: AppendOutcome[] = [];
    await this.guarded(() => {
      this.statements.inTransaction.immediate(() => {
        for (const append of appends) {
          const outcome = this.insert(append);
          outcomes.push(outcome);
          if (outcome === 'conflict' && onConflict === 'stop') return;
        }
      });
    });
    this.wakeUps.wake();
    return outcomes;
  }

  private insert({ stream, expectedVersion, entries }: Append): AppendOutcome {
    let version = this.statements.versionOf.get(this.ledger, stream) ?? 0;
    if (version !== expectedVersion) return 'conflict';
    for (const bytes of entries) this.statements.insert.run(this.ledger, stream, ++version, bytes);
    return 'appended';
  }

  private guarded<T>(work: () => T): Promise<T> {
    try {
      // An open handle goes on working after its file is replaced, and would hide that.
      if (statSync(this.path, { throwIfNoEntry: false })?.ino !== this.inode) {
        throw new StoreChangedError();
      }
      return Promise.resolve(work());
    } catch (error) {
      return Promise.reject(error instanceof StoreChangedError ? error : unavailable(error));
    }
  }
}

function prepare(database: SqliteDatabase) {
  return {
    inTransaction: database.transaction((work: () => void) => work()),
    insert: database.prepare<[string, string, number, Buffer]>(
      'INSERT INTO events (ledger, stream, version, bytes) VALUES (?, ?, ?, ?)',
    ),
    // The scan runs only if a stream's last event was removed by hand.
    versionOf: database
      .prepare<[string, string], number | null>(
        `SELECT coalesce(
           (SELECT version FROM events
            WHERE position = head.position AND ledger = head.ledger AND stream = head.stream),
           (SELECT max(version) FROM events WHERE ledger = head.ledger AND stream = head.stream))
         FROM streams AS head WHERE ledger = ? AND stream = ?`,
      )
      .pluck(),
    bytesAt: database
      .prepare<[number, string], Buffer>(
        'SELECT bytes FROM events WHERE position = ? AND ledger = ?',
      )
      .pluck(),
    rowsAfter: database
      .prepare<[number, string], SqlRow>(
        `SELECT position, stream, version, bytes FROM events
         WHERE position > ? AND ledger = ? ORDER BY position`,
      )
      .raw(),
  };
}

function unavailable(error: unknown): StoreUnavailableError {
  const code = sqliteErrorCode(error) ?? 'it is closed';
  const family = code.split('_', 2).join('_');
  return new StoreUnavailableError(`the SQLite store failed: ${CAUSES[family] ?? code}`);
}
