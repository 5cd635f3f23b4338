import { hash } from 'node:crypto';
import { StoreChangedError } from './errors';
import type { Cursor } from './event-store';

/** A SQL store's cursor: a row's position, and a digest of its bytes to know it again. */
export function cursorAt(position: number, bytes: Buffer): Cursor {
  return `${position}:${hash('sha256', bytes, 'hex')}`;
}

export function positionOf(cursor: Cursor): number {
  const position = /^(\d+):[0-9a-f]{64}$/.exec(cursor)?.[1];
  if (position === undefined) throw new StoreChangedError();
  return Number(position);
}
