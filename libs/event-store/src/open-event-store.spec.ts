import { inspect } from 'node:util';
import { openEventStore } from './open-event-store';

const options = { ledgerName: 'approvals', timeoutMs: 1000 };

test.each([
  ['postgres', 'PostgresStore'],
  ['postgresql', 'PostgresStore'],
  ['esdb', 'EsdbStore'],
  ['esdb+discover', 'EsdbStore'],
  ['kurrentdb', 'EsdbStore'],
  ['kurrentdb+discover', 'EsdbStore'],
])('%s:// opens a %s without connecting', async (scheme, name) => {
  const store = await openEventStore({ url: `${scheme}://user:secret@db.invalid` }, options);
  expect(store.constructor.name).toBe(name);
  await store.close();
});

test.each([
  ['mysql://user:secret@db.invalid', /must start with/],
  ['secret', /must start with/],
  ['postgres://user:secret@db.invalid:port', /not valid/],
  ['postgres://db.invalid?sslrootcert=/missing/secret', /cannot be read/],
  ['esdb://db.invalid?tlsCAFile=/missing/secret', /cannot be read/],
])('refuses %s without repeating it', async (url, problem) => {
  const error = await openEventStore({ url }, options).catch((thrown: unknown) => thrown);
  expect(String(error)).toMatch(problem);
  expect(inspect(error)).not.toMatch(/secret|db\.invalid/);
});

test.each(['', 'a.b', 'a:b', 'x'.repeat(41)])('refuses the ledger name %j', async (ledgerName) => {
  const opening = openEventStore({ url: 'esdb://db.invalid' }, { ...options, ledgerName });
  await expect(opening).rejects.toThrow("a ledger's name");
});
