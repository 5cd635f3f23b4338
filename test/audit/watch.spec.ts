import { setTimeout } from 'node:timers/promises';
import {
  allPages,
  approved,
  inParallel,
  mintKey,
  PATIENT,
  preload,
  reachableMegabytes,
  startWriterAndReader,
} from '../replicas/replica-set';
import { grantRequest, installPlugin, ok, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { describeOnEachStore } from '../support/store-settings';
import { FEEDS, range, sequencesUntil, take, watchOverSse } from './feeds';
import { addWideGrants } from './wide-grants';

const headOf = async (ledger: LedgerProcess) =>
  Number((await ok(ledger, 'getCheckpoint')).split('\n')[1]);

describeOnEachStore('the watch feed', (newLedger) => {
  let writer: LedgerProcess, watched: LedgerProcess;
  beforeAll(async () => {
    const env = { ...newLedger(), ...PATIENT };
    [writer, watched] = await startWriterAndReader(env);
    for (let n = 0; n < 3; n++) await approved(writer);
  });

  describe.each(FEEDS)('over $name', ({ watch }) => {
    test('gives every event once, from 0 or resumed again and again, during writes', async () => {
      const installations = await Promise.all([1, 2, 3].map(() => installPlugin(writer)));
      const last = (await headOf(writer)) + 300;
      const resuming = async () => {
        const seen: number[] = [];
        while (seen.length < last) {
          const feed = watch(watched, { after: seen.length });
          seen.push(...(await sequencesUntil(feed, Math.min(seen.length + 40, last))));
        }
        return seen;
      };
      const [whole, resumed] = await Promise.all([
        sequencesUntil(watch(watched), last),
        resuming(),
        inParallel(300, 8, (n) =>
          ok(writer, 'grant', grantRequest(installations[n % 3], `ws-${n}`)),
        ),
      ]);
      expect(whole).toEqual(range(1, last));
      expect(resumed).toEqual(whole);
    });

    test('takes the filters of the history, for past and new events', async () => {
      const { installation, revoke } = await approved(writer);
      const filter = { installation_id: installation.installation_id, workspace_id: 'ws' };
      const feed = watch(watched, filter);
      const past = await take(feed, ({ event }) => !event);
      await approved(writer);
      await ok(writer, 'grant', grantRequest(installation, 'other'));
      const { sequence } = await ok(writer, 'revoke', revoke);
      const [granted] = await allPages(writer, 'listEvents', filter);
      expect(past).toMatchObject([
        { event: { audit_id: granted.audit_id } },
        { sequence: granted.sequence },
      ]);
      expect(await sequencesUntil(feed, sequence)).toEqual([sequence]);
    });

    test('refuses a start beyond the head', async () => {
      const feed = watch(watched, { after: (await headOf(writer)) + 1 });
      expect(await take(feed)).toEqual([{ code: 'invalid_cursor' }]);
    });

    test('ends when its key is revoked, and shows nothing from then on', async () => {
      const { key, token, sequence } = await mintKey(writer, 'audit');
      const feed = watch(watched, { after: sequence }, { token });
      expect((await feed.next()).value).toEqual({ sequence });
      await ok(writer, 'revokeKey', { ...why(), key_id: key.key_id });
      await approved(writer);
      expect((await take(feed)).filter(({ event, code }) => event ?? code)).toEqual([
        { code: 'unauthenticated' },
      ]);
    });
  });

  test('takes Last-Event-ID before `after`, as a browser that reconnects sends both', async () => {
    const from = (id: string) =>
      watchOverSse(watched, { after: 1 }, { headers: { 'last-event-id': id } });
    expect(await sequencesUntil(from('4'), 6)).toEqual([5, 6]);
    for (const id of ['latest', '999999'])
      expect(await take(from(id))).toEqual([{ code: 'invalid_cursor' }]);
  });
});

describe('the watch feed of a long history', () => {
  const HEAD = 401;
  let ledger: LedgerProcess;
  beforeAll(async () => {
    ledger = await startLedger({ env: PATIENT, nodeFlags: preload('report-memory') });
    await addWideGrants(ledger, HEAD - 1);
  });

  test('goes on sending heartbeats while nothing happens', async () => {
    const idle = FEEDS.map(async ({ watch }) => {
      let count = 0;
      const feed = watch(ledger, { after: HEAD });
      expect(await take(feed, () => ++count === 2)).toEqual([
        { sequence: HEAD },
        { sequence: HEAD },
      ]);
      await feed.return();
    });
    await Promise.all(idle);
  });

  test.each(FEEDS)(
    'holds little for $name readers that stall, and loses nothing',
    async ({ watch }) => {
      const before = await reachableMegabytes(ledger);
      const feeds = [1, 2, 3, 4].map(() => watch(ledger));
      await Promise.all(feeds.map((feed) => feed.next()));
      // As long as it takes to send one reader everything, which is 18 MB.
      await sequencesUntil(watch(ledger), HEAD);
      expect((await reachableMegabytes(ledger)) - before).toBeLessThan(15);
      expect(await sequencesUntil(feeds[0], HEAD)).toEqual(range(2, HEAD));
      await Promise.all(feeds.map((feed) => feed.return()));
    },
  );

  test('is ended by a shutdown, which waits only so long for a stalled reader', async () => {
    await ledger.stop();
    await ledger.start({ LEDGER_DEADLINE_MS: '400' });
    const idle = FEEDS.map(({ watch }) => watch(ledger, { after: HEAD }));
    const stalled = FEEDS.map(({ watch }) => watch(ledger));
    await Promise.all([...idle, ...stalled].map((feed) => feed.next()));
    await setTimeout(500);
    const [exitCode, sse, grpc] = await Promise.all([
      ledger.stop(),
      ...idle.map((feed) => take(feed)),
    ]);
    expect(exitCode).toBe(0);
    expect(sse.filter(({ event }) => event)).toEqual([]);
    expect(grpc.at(-1)).toEqual({ code: 'ledger_unavailable' });
    await Promise.all(stalled.map((feed) => feed.return()));
  });
});
