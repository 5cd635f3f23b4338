import { hash } from 'node:crypto';
import { StoreChangedError } from './errors';
import { PAGE_BYTES, PAGE_RECORDS, type Cursor, type Page, type StoredRecord } from './event-store';

export type SqlRow = [position: number, stream: string, version: number, bytes: Buffer];

/** A SQL store's cursor is a row's position, and the digest of its bytes to know it again. */
const CURSOR = /^(\d{1,15}):[0-9a-f]{64}$/;

export function digestOf(bytes: Buffer): string {
  return hash('sha256', bytes, 'hex');
}

/** The position of the last row seen. Rows start at 1. */
export function positionOf(cursor: Cursor | undefined): number {
  if (cursor === undefined) return 0;
  const position = CURSOR.exec(cursor)?.[1];
  if (position === undefined) throw new StoreChangedError();
  return Number(position);
}

/**
 * @param digestAtCursor Of the row that is now at the cursor's position, if there is one.
 * @param rows Those after the cursor, in order: all of them, or at least a full page.
 */
export function pageAfter(
  after: Cursor | undefined,
  digestAtCursor: string | undefined,
  rows: () => Iterable<SqlRow>,
): Page {
  if (after !== undefined && after.split(':')[1] !== digestAtCursor) throw new StoreChangedError();
  const records: StoredRecord[] = [];
  let last: SqlRow | undefined;
  let size = 0;
  let atEnd = true;
  for (last of rows()) {
    const [, stream, version, bytes] = last;
    records.push({ stream, version, bytes });
    size += bytes.length;
    atEnd = records.length < PAGE_RECORDS && size < PAGE_BYTES;
    if (!atEnd) break;
  }
  return { records, cursor: last ? `${last[0]}:${digestOf(last[3])}` : after, atEnd };
}
