import { hash } from 'node:crypto';
import { firstWhere, isCount, LedgerError, LIMITS, type Listed } from '#domain';
import { Call } from '../gateway/call';
import { Field, fieldsOf, optional } from '../gateway/field';
import { PAGE_LIMIT, TEXT } from '../gateway/field-rules';
import { Pacer } from '../pacer';

export abstract class ListCall extends Call {
  @Field(optional(PAGE_LIMIT)) limit?: number;
  @Field(optional(TEXT)) cursor?: string;
}

/** A candidate for a page, and its place in an order that never changes. */
export type Placed<Row> = readonly [place: number, row: Row];

export interface Budget<Item> {
  readonly items: number;
  readonly bytes: number;
  readonly sizeOf?: (item: Item) => number;
}

/**
 * Takes the wanted rows until the budget is spent, letting decisions run in between. `resumeAfter`
 * is set only if another row is wanted, and is always the place of one that was given, so it tells
 * nothing about rows that the caller may not see.
 */
export async function collect<Row, Item>(
  candidates: Iterable<Placed<Row>>,
  itemOf: (row: Row) => Item | undefined,
  budget: Budget<Item>,
): Promise<{ items: Item[]; resumeAfter?: number }> {
  const { sizeOf = (item) => Buffer.byteLength(JSON.stringify(item)) } = budget;
  const pacer = new Pacer();
  // A burst of lists takes turns from the start, so it neither holds up decisions nor builds all
  // its pages before any has been sent.
  await pacer.pause();
  const items: Item[] = [];
  let bytes = 0;
  let last = 0;
  for (const [place, row] of candidates) {
    const item = itemOf(row);
    if (item !== undefined) {
      bytes += sizeOf(item);
      const isFull = items.length === budget.items || (items.length > 0 && bytes > budget.bytes);
      if (isFull) return { items, resumeAfter: last };
      items.push(item);
      last = place;
    }
    if (pacer.due) await pacer.pause();
  }
  return { items };
}

export async function pageOf<Row, Item>(
  call: ListCall,
  candidatesAfter: (place: number) => Iterable<Placed<Row>>,
  itemOf: (row: Row) => Item | undefined,
  budget?: Budget<Item>,
): Promise<{ items: Item[]; next_cursor?: string }> {
  const { items, resumeAfter } = await collect(
    candidatesAfter(placeOf(call)),
    itemOf,
    budget ?? { items: call.limit ?? LIMITS.defaultPageItems, bytes: LIMITS.pageBytes },
  );
  return {
    items,
    next_cursor: resumeAfter === undefined ? undefined : cursorAt(call, resumeAfter),
  };
}

/** The rows made in (after, until]. The list may grow meanwhile. */
export function* rowsAfter<Row extends Listed>(
  rows: readonly Row[],
  after: number,
  until = Infinity,
): Generator<Placed<Row>> {
  let index = firstWhere(rows.length, (at) => (rows[at]?.first_sequence ?? 0) > after);
  for (let row = rows[index]; row && row.first_sequence <= until; row = rows[++index]) {
    yield [row.first_sequence, row];
  }
}

/** A place, sealed with a digest of the call's filters. It is the same on every replica. */
function cursorAt(call: ListCall, place: number): string {
  const values = call as unknown as Record<string, unknown>;
  const filters = [...fieldsOf(call.constructor).keys()]
    .filter((name) => !['limit', 'cursor', 'format'].includes(name))
    .map((name) => [name, values[name]]);
  const seal = hash('sha256', JSON.stringify([place, filters]), 'base64url').slice(0, 12);
  return `${place.toString(36)}.${seal}`;
}

function placeOf(call: ListCall): number {
  if (!call.cursor) return 0;
  const place = parseInt(call.cursor, 36);
  if (isCount(place) && cursorAt(call, place) === call.cursor) return place;
  throw new LedgerError(
    'invalid_cursor',
    'cursor is not a next_cursor of this list with these filters',
  );
}

/** A start beyond the head belongs to another ledger, or to this one before a restore. */
export function requireReached(after: number, { sequence }: { sequence: number }): void {
  if (after > sequence)
    throw new LedgerError('invalid_cursor', `after is beyond the head, ${sequence}`);
}
