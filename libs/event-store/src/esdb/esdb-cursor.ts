import { createHash } from 'node:crypto';
import { StoreChangedError } from '../errors';
import type { Cursor } from '../event-store';
import type { EsdbEvent, Position } from './messages';

/** An event's position in `$all`, and a digest to know it again. */
export type Mark = string;

export interface Place {
  /** The last event crossed, whoever wrote it. Its owner may delete it at any time. */
  readonly seen: Mark | undefined;
  /** The ledger's own last record, which must stay. */
  readonly own: Mark | undefined;
}

const MARK = String.raw`\d{1,18}/\d{1,18}/[\w-]{43}`;
const CURSOR = new RegExp(`^([\\w-]+):(${MARK}):(${MARK})?$`);

export function markOf({ commit, prepare, id, bytes }: EsdbEvent): Mark {
  return `${commit}/${prepare}/${createHash('sha256').update(id).update(bytes).digest('base64url')}`;
}

export function positionOf(mark: Mark): Position {
  const [commit = '', prepare = ''] = mark.split('/');
  return { commit, prepare };
}

export function cursorAt(ledgerName: string, { seen, own = '' }: Place): Cursor | undefined {
  return seen && `${ledgerName}:${seen}:${own}`;
}

export function placeOf(ledgerName: string, cursor: Cursor | undefined): Place {
  if (cursor === undefined) return { seen: undefined, own: undefined };
  const [, name, seen, own] = CURSOR.exec(cursor) ?? [];
  if (name !== ledgerName) throw new StoreChangedError();
  return { seen, own };
}
