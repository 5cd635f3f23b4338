import {
  openEventStore,
  StoreUnavailableError,
  type Append,
  type Cursor,
  type EventStore,
  type StoredRecord,
  type StoreLocation,
} from '#event-store';
import { inspect } from 'node:util';
import { randomLedgerName } from '../support/stores/describe-stores';

/** For tests that wait for a timeout. The others allow for a busy machine. */
export const SHORT_TIMEOUT_MS = 1500;

let opened: EventStore[] = [];
let testLedgerName = '';

beforeEach(() => {
  testLedgerName = randomLedgerName();
});

afterEach(async () => {
  await Promise.all(opened.map((store) => store.close()));
  opened = [];
});

/** The ledger that `open` uses unless told otherwise: a new one in each test. */
export function ledgerName(): string {
  return testLedgerName;
}

/** A store that is closed after the test. */
export async function open(
  location: StoreLocation | string,
  { name = testLedgerName, timeoutMs = 15_000 } = {},
): Promise<EventStore> {
  const place = typeof location === 'string' ? { url: location } : location;
  const store = await openEventStore(place, { ledgerName: name, timeoutMs });
  opened.push(store);
  return store;
}

export function to(stream: string, expectedVersion: number, ...texts: string[]): Append {
  return { stream, expectedVersion, entries: texts.map((text) => Buffer.from(text)) };
}

export async function readToEnd(store: EventStore, after?: Cursor) {
  const pages: (readonly StoredRecord[])[] = [];
  for (let cursor = after; ;) {
    const page = await store.read(cursor);
    pages.push(page.records);
    cursor = page.cursor;
    if (!page.atEnd) continue;
    const records = pages.flat();
    const lines = records.map(({ stream, version, bytes }) => `${stream}@${version} ${bytes}`);
    return { records, lines, pages, cursor };
  }
}

/** Each record after the cursor as `stream@version text`. */
export async function linesOf(store: EventStore, after?: Cursor): Promise<string[]> {
  return (await readToEnd(store, after)).lines;
}

/** Also checks that the error gives away no address and no password, which all hold "secret". */
export async function expectUnavailable(call: Promise<unknown>, cause: RegExp): Promise<void> {
  const error = await call.catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(StoreUnavailableError);
  expect((error as Error).message).toMatch(cause);
  expect(error).not.toHaveProperty('cause');
  expect(inspect(error)).not.toMatch(/secret|changeit|127\.0\.0\.1|localhost/);
}
