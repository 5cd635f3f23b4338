import { StoreChangedError } from '#event-store';
import { describeEachNetworkStore, describeEachOwnServer } from '../support/stores/describe-stores';
import { eventually } from '../support/stores/processes';
import { proxyFor } from '../support/stores/tcp-proxy';
import {
  expectUnavailable,
  linesOf,
  open,
  readToEnd,
  SHORT_TIMEOUT_MS,
  to,
} from './store-fixtures';

const LOST = /timed out|unreachable/;

describeEachNetworkStore('a faulty network', (url) => {
  let proxy: Awaited<ReturnType<typeof proxyFor>>;
  beforeEach(async () => {
    proxy = await proxyFor(url());
  });
  afterEach(() => proxy.close());

  /** A store behind the proxy with its connections made, and one that bypasses it. */
  async function connected() {
    const direct = await open(url());
    await direct.append(to('a', 0, 'one'));
    const { cursor } = await readToEnd(direct);
    const store = await open(proxy.url, { timeoutMs: SHORT_TIMEOUT_MS });
    await eventually(() => Promise.all([store.read(cursor), store.append(to('a', 0, 'clash'))]));
    return { store, direct, cursor };
  }

  test('an append whose answer is lost is stored once, and conflicts when sent again', async () => {
    const { store, direct, cursor } = await connected();
    proxy.inject('swallow');
    await expectUnavailable(store.append(to('a', 1, 'two')), /timed out/);
    await eventually(async () => expect(await linesOf(direct, cursor)).toEqual(['a@2 two']));
    proxy.heal();
    expect(await eventually(() => store.append(to('a', 1, 'two')))).toBe('conflict');
    expect(await linesOf(store, cursor)).toEqual(['a@2 two']);
  });

  test('a commit that finishes late comes after what was read meanwhile', async () => {
    const { direct, cursor } = await connected();
    const patient = await open(proxy.url);
    await patient.append(to('a', 0, 'clash'));
    proxy.inject('stall');
    const late = patient.append(to('late', 0, 'sent first'));
    await direct.append(to('a', 1, 'sent second'));
    const meanwhile = await readToEnd(direct, cursor);
    expect(meanwhile.lines).toEqual(['a@2 sent second']);
    proxy.heal();
    expect(await late).toBe('appended');
    expect(await linesOf(direct, meanwhile.cursor)).toEqual(['late@1 sent first']);
  });

  test.each(['stall', 'drop', 'reset'] as const)('%s fails calls until it ends', async (fault) => {
    const { store, cursor } = await connected();
    proxy.inject(fault);
    for (const attempt of ['on the old connections', 'on new ones']) {
      await Promise.all([
        ...[1, 2, 3].map(() => expectUnavailable(store.read(cursor), LOST)),
        ...[1, 2, 3].map(() => expectUnavailable(store.append(to('a', 1, 'two')), LOST)),
        expectUnavailable(store.append(to('a', 0, attempt)), LOST),
      ]);
    }
    proxy.heal();
    await eventually(() => store.append(to('a', 1, 'two')));
    expect(await eventually(() => linesOf(store, cursor))).toEqual(['a@2 two']);
  });

  test('the call after a timeout uses a new connection', async () => {
    const { store, cursor } = await connected();
    proxy.inject('drop');
    await expectUnavailable(store.read(cursor), /timed out/);
    proxy.heal();
    expect(await linesOf(store, cursor)).toEqual([]);
  });

  test('a long outage leaves no connections behind', async () => {
    const store = await open(proxy.url, { timeoutMs: 50 });
    proxy.inject('stall');
    for (let round = 0; round < 10; round++) {
      await Promise.allSettled([store.read(undefined), store.append(to('a', 0, 'x'))]);
    }
    await store.close();
    await eventually(() => expect(proxy.connections).toBe(0), 10_000);
  });

  test("wake-ups for another store's appends come back after a reset", async () => {
    const { store, direct } = await connected();
    const woken = jest.fn();
    store.onChange(woken);
    let version = 1;
    for (let round = 0; round < 2; round++) {
      // Twice, since a subscription's first message is no proof that appends wake it.
      for (let wakeUps = 0; wakeUps < 2; wakeUps++) {
        woken.mockClear();
        await eventually(async () => {
          await direct.append(to('a', version++, 'x'));
          expect(woken).toHaveBeenCalled();
        });
      }
      proxy.inject('reset');
      await expectUnavailable(store.read(undefined), LOST);
      proxy.heal();
    }
  });
});

describeEachOwnServer('a server that goes away', (server) => {
  test('keeps every answered append through a crash', async () => {
    const store = await open(server().url);
    await store.append(to('a', 0, 'one'));
    const { cursor } = await readToEnd(store);
    await store.append(to('a', 1, 'two'));
    await server().kill();
    await expectUnavailable(store.read(cursor), /unreachable|shutting down/);
    await server().start();
    expect(await eventually(() => linesOf(store, cursor))).toEqual(['a@2 two']);
    expect(await eventually(() => store.append(to('a', 2, 'three')))).toBe('appended');
  });

  test('is noticed when restored to an earlier point, even once it has grown again', async () => {
    const store = await open(server().url);
    await store.append(to('a', 0, 'grant'));
    const before = await readToEnd(store);
    const backup = await server().backUp();
    await eventually(() => store.append(to('a', 1, 'revoke')));
    const after = await eventually(() => readToEnd(store));
    await server().restore(backup);

    const noticed = () => expect(store.read(after.cursor)).rejects.toThrow(StoreChangedError);
    await eventually(noticed, 10_000);
    await eventually(() => store.append(to('a', 1, 'narrow', 'x'.repeat(5000), 'more')));
    await noticed();
    expect(await linesOf(store, before.cursor)).toHaveLength(3);
  });

  test('is noticed when replaced by an empty one', async () => {
    const store = await open(server().url);
    await store.append(to('a', 0, 'grant'));
    const { cursor } = await readToEnd(store);
    await server().replace();
    await eventually(() => expect(store.read(cursor)).rejects.toThrow(StoreChangedError), 10_000);
    expect(await linesOf(store)).toEqual([]);
  });
});
