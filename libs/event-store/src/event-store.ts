/** Entries for the end of one stream. They are stored together or not at all. */
export interface Append {
  /** 1 to 128 characters of `[A-Za-z0-9_-]`, case-sensitive. */
  readonly stream: string;
  /** How many entries the stream must hold now: 0 for a new stream. */
  readonly expectedVersion: number;
  /** At most 512 entries and 900 KiB in all. The store never looks inside them. */
  readonly entries: readonly Buffer[];
}

export type AppendOutcome = 'appended' | 'conflict';

export interface StoredRecord {
  readonly stream: string;
  /** The entry's place in its stream, from 1. */
  readonly version: number;
  readonly bytes: Buffer;
}

/** Names a place in the ledger and what was found there. It may be saved across restarts. */
export type Cursor = string;

export interface Page {
  readonly records: readonly StoredRecord[];
  /** Where to read on from. Absent only while nothing at all has been seen. */
  readonly cursor: Cursor | undefined;
  /** Every append that was answered, to anyone, before this read began has now been returned. */
  readonly atEnd: boolean;
}

/**
 * One ledger's streams, in a single order that is the same for every reader and only ever grows
 * at its end.
 *
 * A store connects when first used and again after any failure. Every call settles within the
 * store's timeout, and rejects only with the two errors in `errors.ts`.
 */
export interface EventStore {
  /**
   * Resolves `appended` once the entries are durable, and `conflict` if the stream is at another
   * version. After a rejection the outcome is unknown and the append may still commit; sending it
   * again is safe, and gives `conflict` if the first attempt got through.
   */
  append(append: Append): Promise<AppendOutcome>;

  /**
   * Stores appends to many streams in exactly this order, for a caller that is the only writer.
   * After a conflict or a rejection, some prefix of them is stored. The timeout applies to each
   * step rather than to the whole.
   */
  appendInOrder(appends: readonly Append[]): Promise<AppendOutcome>;

  /**
   * The durable records after the cursor, or from the start: at most `PAGE_RECORDS`, ending early
   * once past `PAGE_BYTES`. It asks the authoritative server, never a cache or a standby, and
   * rejects with `StoreChangedError` unless the record at the cursor is still there, unchanged.
   */
  read(after: Cursor | undefined): Promise<Page>;

  /**
   * Calls back when there may be something new, until the function that it gives is called. Only a
   * hint: calls can be missed or spurious.
   */
  onChange(listener: () => void): () => void;

  close(): Promise<void>;
}

export interface StoreOptions {
  /** Keeps ledgers apart in one database: 1 to 40 characters of `[A-Za-z0-9_-]`, case-sensitive. */
  readonly ledgerName: string;
  readonly timeoutMs: number;
}

/** A larger page is no quicker to read, and under load it lives long enough to need a full collection. */
export const PAGE_RECORDS = 128;
export const PAGE_BYTES = 4 * 1024 * 1024;
