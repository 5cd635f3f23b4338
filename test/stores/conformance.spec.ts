import { randomBytes } from 'node:crypto';
import { StoreChangedError, type Cursor } from '#event-store';
import { PAGE_BYTES, PAGE_RECORDS } from '../../libs/event-store/src/event-store';
import { describeEachStore } from '../support/stores/describe-stores';
import { eventually } from '../support/stores/processes';
import { expectUnavailable, ledgerName, linesOf, open, readToEnd, to } from './store-fixtures';

const range = (length: number) => Array.from({ length }, (_, index) => index);

describeEachStore('the store contract', (location) => {
  test('a new ledger is empty', async () => {
    expect(await linesOf(await open(location()))).toEqual([]);
  });

  test('records come back in the order of their appends, across streams', async () => {
    const store = await open(location());
    for (const append of [to('b', 0, 'one', 'two'), to('a', 0, 'three'), to('b', 2, 'four')]) {
      expect(await store.append(append)).toBe('appended');
    }
    expect(await linesOf(store)).toEqual(['b@1 one', 'b@2 two', 'a@1 three', 'b@3 four']);
  });

  test('a batch at any other version conflicts and stores nothing', async () => {
    const store = await open(location());
    expect(await store.append(to('a', 1, 'early'))).toBe('conflict');
    await store.append(to('a', 0, 'one', 'two'));
    for (const version of [0, 1, 3]) {
      expect(await store.append(to('a', version, 'x', 'y', 'z'))).toBe('conflict');
    }
    expect(await linesOf(store)).toEqual(['a@1 one', 'a@2 two']);
  });

  test('an append sent again conflicts, from the same store or another', async () => {
    const [store, other] = [await open(location()), await open(location())];
    for (const append of [to('a', 0, 'same'), to('a', 1, 'same')]) {
      expect(await store.append(append)).toBe('appended');
      expect(await store.append(append)).toBe('conflict');
      expect(await other.append(append)).toBe('conflict');
    }
    expect(await linesOf(store)).toEqual(['a@1 same', 'a@2 same']);
  });

  test('an append of nothing only checks the version', async () => {
    const store = await open(location());
    expect(await store.append(to('a', 0))).toBe('appended');
    await store.append(to('a', 0, 'one'));
    expect(await store.append(to('a', 0))).toBe('conflict');
    expect(await store.append(to('a', 1))).toBe('appended');
    expect(await linesOf(store)).toEqual(['a@1 one']);
  });

  test('of racing appends exactly one wins, and its neighbours are unharmed', async () => {
    const stores = await Promise.all(range(4).map(() => open(location())));
    const racers = range(5).flatMap(() => stores);
    const outcomes = await Promise.all(
      racers.flatMap((store, n) => [
        store.append(to('raced', 0, `${n}`, `${n}`)),
        store.append(to(`own-${n}`, 0, `own ${n}`)),
      ]),
    );
    const winners = range(racers.length).filter((n) => outcomes[2 * n] === 'appended');
    expect(winners).toHaveLength(1);
    expect((await linesOf(await open(location()))).sort()).toEqual(
      [
        ...racers.map((_, n) => `own-${n}@1 own ${n}`),
        `raced@1 ${winners[0]}`,
        `raced@2 ${winners[0]}`,
      ].sort(),
    );
  });

  test('a reader among many writers misses nothing and sees whole batches', async () => {
    const reader = await open(location());
    let { cursor } = await readToEnd(reader);
    const answered = new Set<string>();
    let writing = true;
    const writers = Promise.all(
      range(6).map(async (n) => {
        const store = await open(location());
        for (const round of range(30)) {
          await store.append(to(`s${n}`, 3 * round, 'x', 'y', 'z'));
          answered.add(`s${n}@${3 * round + 3} z`);
        }
      }),
    ).finally(() => (writing = false));

    const followed: string[] = [];
    for (let last = false; !last; await new Promise(setImmediate)) {
      last = !writing;
      const due = [...answered];
      const read = await readToEnd(reader, cursor);
      cursor = read.cursor;
      followed.push(...read.lines);
      expect(due.filter((line) => !followed.includes(line))).toEqual([]);
      expect(followed.length % 3).toBe(0);
    }
    await writers;
    expect(followed.map((line) => line.at(-1)).join('')).toBe('xyz'.repeat(6 * 30));
    expect(followed).toEqual(await linesOf(await open(location())));
  });

  test('a cursor resumes where it left off, also in a new store object', async () => {
    const store = await open(location());
    const empty = await readToEnd(store);
    await store.append(to('a', 0, 'one'));
    const first = await readToEnd(store, empty.cursor);
    expect(first.lines).toEqual(['a@1 one']);
    const idle = await readToEnd(store, first.cursor);
    expect(idle.lines).toEqual([]);
    await store.append(to('a', 1, 'two'));
    await store.close();
    const reopened = await open(location());
    expect(await linesOf(reopened, first.cursor)).toEqual(['a@2 two']);
    expect(await linesOf(reopened, idle.cursor)).toEqual(['a@2 two']);
  });

  test('bytes come back exactly', async () => {
    const store = await open(location());
    const entries = [
      Buffer.from(range(256)),
      Buffer.from('{ "b":1.0,  "a":"\\u0000\\ud800", "b":2e0 }\r\n'),
      Buffer.from([0xef, 0xbb, 0xbf, 0xc3, 0x28, 0xed, 0xa0, 0x80]),
      Buffer.from("\\x00 '); --"),
      randomBytes(64).subarray(7, 19),
      Buffer.alloc(0),
    ];
    await store.append({ stream: 'a', expectedVersion: 0, entries });
    const { records, cursor } = await readToEnd(store);
    const hex = (bytes: Buffer) => bytes.toString('hex');
    expect(records.map(({ bytes }) => hex(bytes))).toEqual(entries.map(hex));
    expect(await linesOf(store, cursor)).toEqual([]);
  });

  test('stream names are case-sensitive and taken as they are', async () => {
    const store = await open(location());
    const names = ['name', 'Name', 'NAME', 'NULL', '-', '_', '0', 'x'.repeat(128)];
    for (const name of names) expect(await store.append(to(name, 0, 'x'))).toBe('appended');
    expect(await linesOf(store)).toEqual(names.map((name) => `${name}@1 x`));
  });

  test('ledgers stay apart, even if their names differ in case or begin alike', async () => {
    const base = ledgerName();
    const ledgers = [
      [base, 'a-b'],
      [base.toUpperCase(), 'a-b'],
      [`${base}-a`, 'b'],
      [`${base}a`, 'a-b'],
    ] as const;
    for (const [name, stream] of ledgers) {
      const store = await open(location(), { name });
      expect(await store.append(to(stream, 0, name))).toBe('appended');
    }
    for (const [name, stream] of ledgers) {
      expect(await linesOf(await open(location(), { name }))).toEqual([`${stream}@1 ${name}`]);
    }
  });

  test('the largest appends fit, and a page ends once past its bytes', async () => {
    const store = await open(location());
    const large = range(7).map(() => randomBytes(900 * 1024));
    const many = range(512).map(() => randomBytes(1800));
    for (const [version, bytes] of large.entries()) {
      await store.append({ stream: 'large', expectedVersion: version, entries: [bytes] });
    }
    await store.append({ stream: 'm'.repeat(128), expectedVersion: 0, entries: many });
    const { records, pages } = await readToEnd(store);
    const sent = [...large, ...many];
    expect(records.map(({ bytes }, n) => sent[n]?.equals(bytes))).toEqual(sent.map(() => true));
    for (const page of pages) {
      const beforeLast = page.slice(0, -1).reduce((size, { bytes }) => size + bytes.length, 0);
      expect(beforeLast).toBeLessThan(PAGE_BYTES);
    }
  });

  test.each([PAGE_RECORDS, 2.5 * PAGE_RECORDS])('%i records come in pages', async (count) => {
    const store = await open(location());
    await store.append(to('a', 0, ...range(count).map(String)));
    const { lines, pages } = await readToEnd(store);
    expect(lines).toEqual(range(count).map((n) => `a@${n + 1} ${n}`));
    expect(Math.max(...pages.map((page) => page.length))).toBeLessThanOrEqual(PAGE_RECORDS);
  });

  test('appendInOrder keeps its order across streams and commits', async () => {
    const store = await open(location());
    const texts = range(20).map(String);
    const appends = range(120).map((n) => to(`s${n % 3}`, 20 * Math.floor(n / 3), ...texts));
    expect(await store.appendInOrder([])).toBe('appended');
    expect(await store.appendInOrder(appends)).toBe('appended');
    expect(await linesOf(store)).toEqual(
      appends.flatMap(({ stream, expectedVersion }) =>
        texts.map((text, n) => `${stream}@${expectedVersion + n + 1} ${text}`),
      ),
    );
  });

  test('appendInOrder stores nothing after a conflict', async () => {
    const store = await open(location());
    const appends = [to('a', 0, 'one'), to('a', 0, 'clash'), to('b', 0, 'never')];
    expect(await store.appendInOrder(appends)).toBe('conflict');
    expect(await linesOf(store)).toEqual(['a@1 one']);
  });

  test("another ledger's cursor, or none of any store's, means the store changed", async () => {
    const store = await open(location());
    const other = await open(location(), { name: `${ledgerName()}-other` });
    await store.append(to('a', 0, 'ours'));
    await other.append(to('a', 0, 'theirs'));
    const cursors: (Cursor | undefined)[] = [
      (await readToEnd(other)).cursor,
      '',
      'nonsense',
      `${'9'.repeat(30)}:${'0'.repeat(64)}`,
      `0:${'0'.repeat(64)}`,
    ];
    for (const cursor of cursors) {
      await expect(store.read(cursor)).rejects.toBeInstanceOf(StoreChangedError);
    }
    expect(await linesOf(store)).toEqual(['a@1 ours']);
  });

  test('an append wakes the listeners', async () => {
    const store = await open(location());
    const woken = jest.fn();
    store.onChange(woken);
    let version = 0;
    await eventually(async () => {
      await store.append(to('a', version++, 'x'));
      expect(woken).toHaveBeenCalled();
    });
  });

  test('a listener that is removed is not woken, and a later one is', async () => {
    const store = await open(location());
    let version = 0;
    const [first, second] = [jest.fn(), jest.fn()];
    for (const woken of [first, second]) {
      const remove = store.onChange(woken);
      first.mockClear();
      await eventually(async () => {
        await store.append(to('a', version++, 'x'));
        expect(woken.mock.calls.length).toBeGreaterThan(1);
      });
      remove();
      await store.append(to('a', version++, 'x'));
    }
    expect(first).not.toHaveBeenCalled();
  });

  test('a closed store refuses calls', async () => {
    const store = await open(location());
    await store.append(to('a', 0, 'one'));
    await store.close();
    await expectUnavailable(store.read(undefined), /closed/);
    await expectUnavailable(store.append(to('a', 1, 'two')), /closed/);
  });
});
