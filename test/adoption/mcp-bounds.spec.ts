import { installPlugin, manifestText, ok } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import type { Json } from '../support/transports';
import { connectAgent, type Agent } from './agent';
import { tokenWith } from './fixtures';

let ledger: LedgerProcess;
let agent: Agent;

const upTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);
const sequencesOf = (events: Json[]) => events.map(({ sequence }) => sequence);
const wide = (entries: number) =>
  manifestText({ read: upTo(entries).map((entry) => `r${entry}`.padEnd(243, 'x')), write: [] });

/** Event 1 is the key, 2 to 111 are small, 112 to 115 are 100 KiB, and 116 fits in no answer. */
const OVERSIZED = 116;

beforeAll(async () => {
  ledger = await startLedger();
  const token = await tokenWith(ledger, ['audit']);
  await Promise.all(upTo(110).map(() => installPlugin(ledger)));
  for (const entries of [400, 400, 400, 400, 1024, 1]) await installPlugin(ledger, wide(entries));
  agent = await connectAgent(ledger.url, token, '--host', '--allow-admin');
});

test('samples stop at 100 events, 256 KiB and 10 seconds, with no gap or repeat', async () => {
  const samples: Json[] = [];
  do {
    samples.push((await agent.call('watchEvents', { after: samples.at(-1)?.next_after })).data);
  } while (samples.at(-1).stopped_by !== 'time');
  const outline = samples.map((each) => [each.stopped_by, each.next_after, each.omitted_sequence]);
  expect(outline).toEqual([
    ['events', 100, undefined],
    ['bytes', 113, undefined],
    ['bytes', 115, undefined],
    ['bytes', OVERSIZED, OVERSIZED],
    ['time', 117, undefined],
  ]);
  const expected = upTo(117).filter((sequence) => sequence !== OVERSIZED);
  expect(sequencesOf(samples.flatMap(({ events }) => events))).toEqual(expected);
});

test('a sample passes what its filter skips, and cannot be made longer', async () => {
  const { data } = await agent.call('watchEvents', { type: 'revoke', seconds: 3 });
  expect(data).toEqual({ events: [], next_after: 117, stopped_by: 'time' });
  expect((await agent.call('watchEvents', { seconds: 11 })).error.code).toBe('invalid_request');
  expect((await agent.call('watchEvents', { after: 999 })).error.code).toBe('invalid_cursor');
});

test('a page that is too large is shortened, and paging loses only what cannot fit', async () => {
  const pages: Json[] = [];
  let cursor: string | undefined;
  do {
    const page = await agent.call('listEvents', { limit: 1000, cursor });
    pages.push(page);
    cursor = (page.data ?? page.omitted).next_cursor;
  } while (cursor);
  const given = pages.flatMap(({ data }) => (data ? sequencesOf(data.items) : [OVERSIZED]));
  expect(given).toEqual(upTo(117));
  expect(pages.filter(({ omitted }) => omitted)).toHaveLength(1);
});

test('an export is one CSV page and a cursor', async () => {
  const { data } = await agent.call('exportEvents', { limit: 2 });
  expect(data.csv).toBe(await ok(ledger, 'exportEvents', { limit: 2 }));
  const next = await agent.call('exportEvents', { limit: 2, cursor: data.next_cursor });
  expect(next.data.csv.split('\n')[1]).toMatch(/^"?3\b/);
});

test('an outage is an error, and not an empty answer', async () => {
  await ledger.stop();
  expect((await agent.call('watchEvents', { seconds: 1 })).error.code).toBe('ledger_unavailable');
  expect((await agent.call('listEvents')).error.code).toBe('ledger_unavailable');
});
