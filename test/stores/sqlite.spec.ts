import { copyFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase, StoreChangedError } from '#event-store';
import { temporaryDirectory } from '../support/stores/processes';
import { expectUnavailable, ledgerName, linesOf, open, readToEnd, to } from './store-fixtures';

const directory = temporaryDirectory();
afterAll(() => directory.remove());

const file = () => ({ sqlitePath: join(directory.path, `${ledgerName()}.db`) });

function sql(statement: string): void {
  const database = openDatabase(file().sqlitePath);
  try {
    database.exec(statement);
  } finally {
    database.close();
  }
}

test.each([
  "UPDATE events SET bytes = x'00'",
  'DELETE FROM events',
  "INSERT OR REPLACE INTO events VALUES (1, 'other', 'other', 1, x'00')",
  "INSERT INTO events SELECT * FROM events WHERE true ON CONFLICT DO UPDATE SET bytes = x'00'",
])('the database refuses %s', async (statement) => {
  const store = await open(file());
  await store.append(to('a', 0, 'one'));
  expect(() => sql(statement)).toThrow('events are append-only');
  expect(await linesOf(store)).toEqual(['a@1 one']);
});

test('a last record that was edited all the same is noticed', async () => {
  const store = await open(file());
  await store.append(to('a', 0, 'one'));
  const { cursor } = await readToEnd(store);
  sql("DROP TRIGGER events_refuse_update; UPDATE events SET bytes = x'00'");
  await expect(store.read(cursor)).rejects.toThrow(StoreChangedError);
});

test('a file restored to an earlier point is noticed', async () => {
  const { sqlitePath } = file();
  await (await open(file())).close();
  copyFileSync(sqlitePath, `${sqlitePath}.backup`);
  const store = await open(file());
  await store.append(to('a', 0, 'revoke'));
  const { cursor } = await readToEnd(store);
  await store.close();
  copyFileSync(`${sqlitePath}.backup`, sqlitePath);
  await expect((await open(file())).read(cursor)).rejects.toThrow(StoreChangedError);
});

test('a file replaced under an open store is neither read nor written', async () => {
  const { sqlitePath } = file();
  const store = await open(file());
  writeFileSync(`${sqlitePath}.new`, '');
  renameSync(`${sqlitePath}.new`, sqlitePath);
  await expect(store.read(undefined)).rejects.toThrow(StoreChangedError);
  await expect(store.append(to('a', 0, 'lost'))).rejects.toThrow(StoreChangedError);
});

test('a newer schema is refused', async () => {
  sql('PRAGMA user_version = 1000');
  await expect(open(file())).rejects.toThrow('newer approval-ledger');
});

test('a file that is no database is named as such', async () => {
  writeFileSync(file().sqlitePath, 'not a database, and long enough to show it');
  await expectUnavailable(open(file()), /not a database/);
});

test('only its owner can read the file', async () => {
  await open(file());
  expect(statSync(file().sqlitePath).mode & 0o777).toBe(0o600);
});
