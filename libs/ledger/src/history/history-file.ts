import { crc32 } from 'node:zlib';
import { firstWhere, type LedgerEvent, type Numbered } from '#domain';
import { openDatabase, sqliteErrorCode, type SqliteDatabase } from '#event-store';
import { Frontier, HASH_BYTES, subtreesOf, type NodeSource } from '#merkle-log';
import { codec } from '../codec/event-codec';
import { DivergedError } from '../replica/kept-checkpoint';
import type { Entry, Position } from '../replica/ledger-reader';
import { DamagedHistoryError } from './history-errors';
import { prepareTables, switchToWal, type HistoryTables } from './history-tables';
import { retryWord } from './retries';
import { subjectsOf, termsOf, wordsOf, type Search, type Term } from './terms';

interface Progress {
  sequence: number;
  position: Position;
  /** CRC-32 of every line, since the state is loaded from them. */
  checksum: number;
  /** The latest time of any event so far. Replicas' clocks differ, so events are not in time order. */
  latestMs: number;
  /** The most that any event's time lies behind that. */
  skewMs: number;
  /** When the machine had started, while the file is a draft. */
  bootMs?: number;
}

const NEWLINE = Buffer.from('\n');
const CHUNK_LINES = 128;
const CHUNK_BYTES = 128 * 1024;

/**
 * The `history` projection: a local copy of every line, an index for searches and retries, and the
 * Merkle tree. What is applied can be read at once, and outlives the process from the next `save`.
 */
export class HistoryFile {
  static readonly version: number = 1;

  readonly version = (this.constructor as typeof HistoryFile).version;
  readonly progress: Progress;
  protected readonly database: SqliteDatabase;
  private readonly statements: HistoryTables;
  private hasUnsavedRows = false;
  private isFilled = false;

  constructor(readonly path: string) {
    this.database = openDatabase(path);
    try {
      this.statements = prepareTables(this.database);
      this.progress = this.savedProgress();
    } catch (error) {
      this.database.close();
      const lacksTables = sqliteErrorCode(error) === 'SQLITE_ERROR';
      throw lacksTables ? new DamagedHistoryError('its tables are not as they should be') : error;
    }
  }

  apply({ sequence, event, line, nodes }: Entry): void {
    const { progress, tables } = this;
    if (!this.hasUnsavedRows) this.database.exec('BEGIN');
    this.hasUnsavedRows = true;
    const ms = Date.parse(event.observed_at);
    progress.sequence = sequence;
    progress.checksum = crc32(NEWLINE, crc32(line, progress.checksum));
    progress.latestMs = Math.max(progress.latestMs, ms);
    progress.skewMs = Math.max(progress.skewMs, progress.latestMs - ms);
    tables.addEvent.run(sequence, progress.latestMs, nodes, line);
    const confinedTo = event.credential.confined && subjectsOf(event).workspace_id;
    tables.addTerms.run(sequence, wordsOf(termsOf(event)), retryWord(event, confinedTo));
  }

  /** Commits the rows together with the reader's position just after them. */
  save(position: Position): void {
    this.progress.position = { ...position };
    this.tables.setProgress.run(JSON.stringify(this.progress));
    if (this.hasUnsavedRows) this.database.exec('COMMIT');
    this.hasUnsavedRows = false;
  }

  /** Whether saves wait for the disk. Only between a `save` and the next `apply`. */
  setSynced(isSynced: boolean): void {
    this.database.pragma(`synchronous = ${isSynced ? 'FULL' : 'OFF'}`);
  }

  /** For the live file, just after a `save`: from now on it grows by little at a time. */
  markFilled(): void {
    if (!this.isFilled) switchToWal(this.database);
    this.isFilled = true;
  }

  /** Drops whatever was not saved. */
  close(): void {
    this.database.close();
  }

  /** The lines need no such check, as every start reads them all. */
  checkIndex(): void {
    if (this.database.pragma('quick_check(terms)', { simple: true }) !== 'ok')
      throw new DamagedHistoryError('its index is damaged');
  }

  /** The first lines of the range (after, until], with their newlines: 128 KiB at most, or one. */
  lines(after: number, until: number): { bytes: Buffer; last: number } {
    const largest = this.tables.largestLine.get(after, after + CHUNK_LINES) ?? 1;
    const count = Math.max(1, Math.min(CHUNK_LINES, Math.floor(CHUNK_BYTES / largest)));
    const last = Math.min(until, after + count);
    const bytes = this.tables.lines.get(after, last);
    if (!bytes) throw missing(after + 1);
    return { bytes, last };
  }

  numbered(sequence: number): Numbered & { line: string } {
    const line = this.tables.line.get(sequence);
    if (line === undefined) throw missing(sequence);
    return { sequence, line, event: codec.reread(line) };
  }

  entry(sequence: number): Entry {
    const { event, line } = this.numbered(sequence);
    return { sequence, event, line: Buffer.from(line), nodes: this.nodesAt(sequence) };
  }

  /** Throws if this copy of the entry differs, blaming the store only if the line itself does. */
  compare({ sequence, line, nodes }: Entry): void {
    if (sequence > this.progress.sequence || this.nodesAt(sequence).equals(nodes)) return;
    if (this.tables.line.get(sequence) === line.toString())
      throw new DamagedHistoryError(`the hashes of event ${sequence} have changed`);
    throw new DivergedError(`event ${sequence} in the store is not the one read from it before`);
  }

  /** The sequences in (after, until] that may match. */
  search(
    search: Search,
    after: number,
    until: number,
    order: 'oldestFirst' | 'newestFirst',
    limit: number,
  ): number[] {
    const anyOf = (terms: readonly Term[]) => terms.map((term) => wordsOf([term])).join('OR ');
    const query = search.map((clause) => `(${anyOf(clause)})`).join(' AND ');
    // FTS5 seeks only to bounds that are integers, and a JavaScript number is bound as a real.
    return this.tables[order].all(query, BigInt(after), BigInt(until), limit);
  }

  /** The events with this audit id in the stream, less those of keys confined to other workspaces. */
  commandsNamed(
    command: Pick<LedgerEvent, 'stream' | 'audit_id'>,
    workspaceId: string | undefined,
  ) {
    return this.tables.matching
      .all(`${retryWord(command, undefined)} OR ${retryWord(command, workspaceId)}`)
      .map((sequence) => this.numbered(sequence))
      .filter(({ event }) => event.stream === command.stream && event.audit_id === command.audit_id)
      .filter(
        ({ event }) => !event.credential.confined || subjectsOf(event).workspace_id === workspaceId,
      );
  }

  /** The length of the longest prefix that has no event later than the time. */
  prefixUntil(ms: number): number {
    return firstWhere(this.progress.sequence, (index) => this.latestMsAt(index + 1) > ms);
  }

  latestMsAt(sequence: number): number {
    return this.tables.latestMs.get(sequence) ?? 0;
  }

  readonly node: NodeSource = (level, end) =>
    this.nodesAt(end).subarray(level * HASH_BYTES, (level + 1) * HASH_BYTES);

  frontierAt(size: number): Frontier {
    return new Frontier(size, subtreesOf(this.node, 0, size));
  }

  /** SQLite may roll back the open transaction at any error, even in a read. Nothing goes on then. */
  private get tables(): HistoryTables {
    if (this.hasUnsavedRows && !this.database.inTransaction) {
      throw Object.assign(new Error('its unsaved rows are lost'), {
        code: 'SQLITE_ABORT_ROLLBACK',
      });
    }
    return this.statements;
  }

  private nodesAt(sequence: number): Buffer {
    const nodes = this.tables.nodes.get(sequence);
    if (!nodes) throw missing(sequence);
    return nodes;
  }

  private savedProgress(): Progress {
    const json = this.tables.progress.get();
    if (json === undefined) {
      return { sequence: 0, position: { controlVersion: 0 }, checksum: 0, latestMs: 0, skewMs: 0 };
    }
    try {
      return JSON.parse(json) as Progress;
    } catch {
      throw new DamagedHistoryError('its position is unreadable');
    }
  }
}

function missing(sequence: number): DamagedHistoryError {
  return new DamagedHistoryError(`event ${sequence} is missing`);
}
