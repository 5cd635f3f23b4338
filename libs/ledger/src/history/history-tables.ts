import type { SqliteDatabase } from '#event-store';

// `terms` is a contentless FTS5 table used as an inverted index: it writes in sorted batches and
// intersects by skipping. A b-tree of hashes would have most of its pages rewritten at every save.
const SCHEMA = `
  BEGIN;
  CREATE TABLE events (
    sequence INTEGER PRIMARY KEY,
    latest_ms INTEGER NOT NULL,
    nodes BLOB NOT NULL,
    line BLOB NOT NULL
  );
  CREATE VIRTUAL TABLE terms
    USING fts5(hashes, retry, content='', detail=none, columnsize=0, tokenize='ascii');
  -- Smaller than by default, so that no one flush or merge holds the thread for long.
  INSERT INTO terms (terms, rank) VALUES ('hashsize', 262144), ('pgsz', 1000);
  CREATE TABLE progress (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
  COMMIT`;

interface Column<Parameters extends unknown[], Value> {
  get(...values: Parameters): Value | undefined;
  all(...values: Parameters): Value[];
}

export type HistoryTables = ReturnType<typeof prepareTables>;

/**
 * A file is filled with a rollback journal, which writes new pages once and not twice. In use, its
 * commits are small, and must not wait for the disk: losing the last costs only reading them again.
 */
export function switchToWal(database: SqliteDatabase): void {
  database.pragma('journal_mode = WAL');
  database.pragma('synchronous = NORMAL');
}

export function prepareTables(database: SqliteDatabase) {
  database.pragma('page_size = 16384');
  database.pragma('locking_mode = EXCLUSIVE');
  database.pragma('synchronous = FULL');
  database.pragma('cache_size = -8192');
  if (database.pragma('schema_version', { simple: true }) === 0) database.exec(SCHEMA);
  const column = <Parameters extends unknown[], Value>(sql: string): Column<Parameters, Value> =>
    database.prepare<Parameters, Value>(sql).pluck();
  const write = <Parameters extends unknown[]>(
    sql: string,
  ): { run(...values: Parameters): unknown } => database.prepare<Parameters>(sql);
  const search = (order: string) =>
    column<[string, bigint, bigint, number], number>(
      `SELECT rowid FROM terms WHERE terms MATCH ? AND rowid > ? AND rowid <= ?
       ORDER BY rowid ${order} LIMIT ?`,
    );
  return {
    addEvent: write<[number, number, Buffer, Buffer]>('INSERT INTO events VALUES (?, ?, ?, ?)'),
    addTerms: write<[number, Buffer, string]>(
      'INSERT INTO terms (rowid, hashes, retry) VALUES (?, ?, ?)',
    ),
    setProgress: write<[string]>('REPLACE INTO progress VALUES (1, ?)'),
    progress: column<[], string>('SELECT json FROM progress'),
    line: column<[number], string>('SELECT CAST(line AS TEXT) FROM events WHERE sequence = ?'),
    largestLine: column<[number, number], number | null>(
      'SELECT max(octet_length(line)) FROM events WHERE sequence > ? AND sequence <= ?',
    ),
    lines: column<[number, number], Buffer | null>(
      `SELECT CAST(group_concat(line, char(10)) || char(10) AS BLOB)
       FROM (SELECT line FROM events WHERE sequence > ? AND sequence <= ? ORDER BY sequence)`,
    ),
    nodes: column<[number], Buffer>('SELECT nodes FROM events WHERE sequence = ?'),
    latestMs: column<[number], number>('SELECT latest_ms FROM events WHERE sequence = ?'),
    matching: column<[string], number>('SELECT rowid FROM terms WHERE terms MATCH ?'),
    oldestFirst: search('ASC'),
    newestFirst: search('DESC'),
  };
}
