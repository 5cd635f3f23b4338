import { allPages, PATIENT, preload, startWriterAndReader } from '../replicas/replica-set';
import { ok } from '../support/examples';
import type { LedgerProcess } from '../support/ledger-process';
import { describeOnEachStore } from '../support/store-settings';
import type { Json } from '../support/transports';
import { CAPABILITIES, RandomHistory, WORKSPACES } from './random-history';

jest.setTimeout(180_000);

const EXACT = ['installation_id', 'plugin_id', 'actor', 'type', 'audit_id'];
const FIELDS = [...EXACT, 'workspace_id', 'capability_id', 'since', 'until'];

function passes(event: Json, field: string, value: string, all: Json[]): boolean {
  if (field === 'since') return event.observed_at >= value;
  if (field === 'until') return event.observed_at <= value;
  if (field === 'capability_id') {
    const { capability_ids, declared_capability_ids, removed_capability_ids } = event;
    return [capability_ids, declared_capability_ids, removed_capability_ids].flat().includes(value);
  }
  if (field === 'workspace_id' && event.installation_id && !event.workspace_id) {
    return all
      .slice(0, event.sequence)
      .some((past) => past.installation_id === event.installation_id && past[field] === value);
  }
  return event[field] === value;
}

describeOnEachStore('the history', (newLedger, kind) => {
  let replicas: LedgerProcess[];
  let history: RandomHistory;
  let events: Json[];

  beforeAll(async () => {
    const env = { ...newLedger(), ...PATIENT };
    const slowClock = { env: { TEST_CLOCK_SHIFT_MS: '-700' }, nodeFlags: preload('shift-clock') };
    replicas = await startWriterAndReader(env, slowClock);
    history = new RandomHistory(replicas);
    await history.begin();
    for (let n = 0; n < 100; n++) await history.step();
    events = await allPages(replicas[0], 'listEvents');
  });

  function valueFor(field: string, like: Json): string {
    if (field === 'capability_id') return history.pick(CAPABILITIES);
    if (field === 'workspace_id') return history.pick(WORKSPACES);
    if (EXACT.includes(field)) return like[field] ?? 'absent';
    return history.pick(events).observed_at;
  }

  test('is numbered without gaps, and equal on every replica at any page size', async () => {
    expect(events.map(({ sequence }) => sequence)).toEqual(events.map((_, n) => n + 1));
    for (const replica of replicas)
      expect(await allPages(replica, 'listEvents', { limit: 7 })).toEqual(events);
  });

  test("keeps an installation's times in order, though replicas' clocks differ", () => {
    const timesOf = (some: Json[]) => some.map(({ observed_at }) => observed_at);
    for (const id of new Set(events.flatMap(({ installation_id }) => installation_id ?? []))) {
      const times = timesOf(events.filter(({ installation_id }) => installation_id === id));
      expect(times).toEqual(times.toSorted());
    }
    const isInTimeOrder = timesOf(events).join() === timesOf(events).sort().join();
    expect(isInTimeOrder).toBe(kind === 'sqlite');
  });

  test.each(FIELDS)('filters by %s, alone and with others, as a scan does', async (first) => {
    let found = 0;
    for (let n = 0; n < 15; n++) {
      const like = history.pick(events);
      const fields = [first, ...Array.from({ length: n % 3 }, () => history.pick(FIELDS))];
      const filter = Object.fromEntries(fields.map((field) => [field, valueFor(field, like)]));
      const wanted = events.filter((event) =>
        fields.every((field) => passes(event, field, filter[field], events)),
      );
      const listed = await allPages(history.pick(replicas), 'listEvents', { ...filter, limit: 20 });
      expect({ filter, listed }).toEqual({ filter, listed: wanted });
      found += listed.length;
    }
    expect(found).toBeGreaterThan(0);
  });

  test('takes a time to mean the longest prefix with no later event', async () => {
    const ask = { installation_id: 'any', workspace_id: 'any', capability_id: CAPABILITIES[0] };
    for (const { observed_at: at_time } of events) {
      const firstLater = events.findIndex(({ observed_at }) => observed_at > at_time);
      const { sequence } = await ok(history.pick(replicas), 'explain', { ...ask, at_time });
      expect(sequence).toBe(firstLater < 0 ? events.length : firstLater);
    }
  });
});
