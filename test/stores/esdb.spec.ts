import { StoreChangedError } from '#event-store';
import { PAGE_RECORDS } from '../../libs/event-store/src/event-store';
import { describeWith, useServer } from '../support/stores/describe-stores';
import { startEsdb } from '../support/stores/esdb-server';
import { eventually } from '../support/stores/processes';
import { appendForeign, bareClient, readBare } from './esdb-client';
import { expectUnavailable, ledgerName, linesOf, open, readToEnd, to } from './store-fixtures';

describeWith('esdb-bin', 'EventStoreDB shared with other applications', () => {
  // The scavenger assumes chunks of the default size.
  const server = useServer(() => startEsdb({ flags: { 'chunk-size': 256 * 1024 * 1024 } }));
  const foreign = () => `foreign-${ledgerName()}`;

  test.each(['esdb+discover', 'kurrentdb', 'kurrentdb+discover'])(
    '%s:// connects',
    async (scheme) => {
      const store = await open(server().url.replace('esdb', scheme));
      expect(await store.append(to('a', 0, 'one'))).toBe('appended');
      expect(await linesOf(store)).toEqual(['a@1 one']);
    },
  );

  test("a ledger's stream is an ordinary stream of binary events", async () => {
    await (await open(server().url)).append(to('a', 0, '{"b": 1}'));
    expect(await readBare(server().url, `approval-ledger.${ledgerName()}.a`)).toMatchObject([
      { type: 'LedgerEntry', isJson: false, revision: 0n },
    ]);
  });

  test('foreign events are crossed once, in empty pages', async () => {
    const store = await open(server().url);
    await store.append(to('a', 0, 'one'));
    const start = await readToEnd(store);
    await appendForeign(server().url, foreign(), 2.5 * PAGE_RECORDS);
    for (let n = 0; n < 6; n++) await appendForeign(server().url, foreign(), 1, 1_000_000);
    const crossing = await readToEnd(store, start.cursor);
    expect(crossing.pages).toEqual([[], [], [], []]);
    const other = await open(server().url);
    expect(await other.read(crossing.cursor)).toEqual({
      records: [],
      cursor: crossing.cursor,
      atEnd: true,
    });
    await store.append(to('a', 1, 'two'));
    expect((await readToEnd(store, crossing.cursor)).pages).toHaveLength(1);
    expect(await linesOf(store, crossing.cursor)).toEqual(['a@2 two']);
  });

  test('reads and empty appends leave the log no longer', async () => {
    const store = await open(server().url);
    const logLength = async () => {
      await store.append(to(`mark-${Math.random().toString(36).slice(2, 8)}`, 0, 'x'));
      return Number(/:(\d+)\//.exec((await readToEnd(store)).cursor ?? '')?.[1]);
    };
    const [first, second] = [await logLength(), await logLength()];
    const { cursor } = await readToEnd(store);
    for (let n = 0; n < 100; n++) await Promise.all([store.read(cursor), store.append(to('a', 0))]);
    expect((await logLength()) - second).toBe(second - first);
  });

  test('a cursor that points anywhere inside a record means the store changed', async () => {
    const store = await open(server().url);
    await store.append(to('a', 0, 'one'));
    const { cursor = '' } = await readToEnd(store);
    await store.append(to('a', 1, '\0'.repeat(100), 'two'));
    for (let offset = 1; offset < 400; offset++) {
      const moved = cursor.replace(/\d+(?=\/)/g, (position) => `${Number(position) + offset}`);
      await expect(store.read(moved)).rejects.toThrow(StoreChangedError);
    }
  });

  test('an append to a stream that someone deleted for good says so', async () => {
    const store = await open(server().url);
    await store.append(to('a', 0, 'one'));
    await bareClient(server().url).tombstoneStream(`approval-ledger.${ledgerName()}.a`);
    await expectUnavailable(store.append(to('a', 1, 'two')), /was deleted/);
  });

  test('a cursor outlives the scavenging of foreign events, but not of its own', async () => {
    const { url } = server();
    const [store, unlucky] = [await open(url), await open(url, { name: 'unlucky' })];
    await unlucky.append(to('a', 0, 'one'));
    const doomed = await readToEnd(unlucky);
    await store.append(to('a', 0, 'one'));
    await appendForeign(url, foreign(), 3);
    const { cursor } = await readToEnd(store);
    await store.append(to('a', 1, 'two'));
    const client = bareClient(url);
    await client.tombstoneStream(foreign());
    await client.tombstoneStream('approval-ledger.unlucky.a');
    await server().request('/admin/scavenge', {});

    await eventually(() => expect(unlucky.read(doomed.cursor)).rejects.toThrow(StoreChangedError));
    const left = [];
    for await (const { event } of client.readAll()) {
      if (event?.streamId === foreign()) left.push(event.type);
    }
    expect(left).not.toContain('Foreign');
    expect(await linesOf(store, cursor)).toEqual(['a@2 two']);
  });
});

describeWith('esdb-bin', 'EventStoreDB with TLS', () => {
  const server = useServer(() => startEsdb({ tls: true }));
  const read = async (url: string) => (await open(url)).read(undefined);

  test('a user needs to read $all and $mem-gossip, and no more', async () => {
    await server().addUser('least', 'secret');
    const store = await open(server().urlFor('least', 'secret'));
    await expectUnavailable(store.read(undefined), /lacks rights/);
    await server().allowReading('$mem-gossip', 'least');
    expect(await store.append(to('a', 0, 'one'))).toBe('appended');
    await expectUnavailable(store.read(undefined), /lacks rights/);
    await server().allowReading('$all', 'least');
    expect(await linesOf(store)).toEqual(['a@1 one']);

    const woken = jest.fn();
    store.onChange(woken);
    await eventually(() => expect(woken).toHaveBeenCalled());
    await server().setMetadata(`approval-ledger.${ledgerName()}.a`, { $acl: { $w: '$admins' } });
    await expectUnavailable(store.append(to('a', 1, 'two')), /lacks rights/);
    expect(await linesOf(store)).toEqual(['a@1 one']);
  });

  test('names refused credentials', async () => {
    await expectUnavailable(read(server().urlFor('admin', 'secret')), /refused the credentials/);
    await expectUnavailable(read(server().url.replace('admin:changeit@', '')), /lacks rights/);
  });

  test('names a certificate that is not trusted', async () => {
    await expectUnavailable(read(server().url.replace(/\?.*/, '')), /certificate is not trusted/);
  });

  test('does not fall back to plain text', async () => {
    await expectUnavailable(
      read(server().url.replace(/\?.*/, '?tls=false')),
      /connection was lost/,
    );
  });
});
