import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { Client } from 'pg';
import { StoreChangedError } from '#event-store';
import { describeWith, useServer } from '../support/stores/describe-stores';
import { startPostgres } from '../support/stores/postgres-server';
import { eventually } from '../support/stores/processes';
import {
  expectUnavailable,
  ledgerName,
  linesOf,
  open,
  readToEnd,
  SHORT_TIMEOUT_MS,
  to,
} from './store-fixtures';

describeWith('postgres', 'the PostgreSQL store', () => {
  const server = useServer(startPostgres);

  /** Each test has a database of its own. */
  const url = () => server().url.replace(/postgres$/, ledgerName());
  const sql = (text: string) => server().sql(text, ledgerName());
  const urlFor = (user: string) => server().urlFor(user, 'secret', ledgerName());
  beforeEach(() => server().sql(`CREATE DATABASE "${ledgerName()}"`));

  /** Runs PL/pgSQL at the commit of each row, when its position is already taken. */
  const atCommit = (body: string) =>
    sql(`CREATE FUNCTION at_commit() RETURNS trigger LANGUAGE plpgsql
           AS $$ BEGIN ${body}; RETURN NULL; END $$;
         CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON approval_ledger.events
           INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION at_commit()`);

  test.each([
    "UPDATE approval_ledger.events SET bytes = ''",
    'DELETE FROM approval_ledger.events',
    'TRUNCATE approval_ledger.events',
    'SET session_replication_role = replica; DELETE FROM approval_ledger.events',
    `INSERT INTO approval_ledger.events SELECT * FROM approval_ledger.events
       ON CONFLICT (ledger, position) DO UPDATE SET bytes = ''`,
  ])('refuses even a superuser: %s', async (statement) => {
    const store = await open(url());
    await store.append(to('a', 0, 'one'));
    await expect(sql(statement)).rejects.toThrow('events are append-only');
    expect(await linesOf(store)).toEqual(['a@1 one']);
  });

  test('notices a last record that was edited all the same', async () => {
    const store = await open(url());
    await store.append(to('a', 0, 'one'));
    const { cursor } = await readToEnd(store);
    await sql(`DROP TRIGGER refuse_change ON approval_ledger.events;
               UPDATE approval_ledger.events SET bytes = 'two'`);
    await expect(store.read(cursor)).rejects.toThrow(StoreChangedError);
  });

  test('migrates once when replicas start together', async () => {
    const stores = await Promise.all(Array.from({ length: 12 }, () => open(url())));
    await Promise.all(
      stores.flatMap((store, n) => [store.read(undefined), store.append(to(`s${n}`, 0, 'x'))]),
    );
    expect(await sql('TABLE approval_ledger.migrations')).toEqual([{ version: 1 }]);
    expect(await linesOf(await open(url()))).toHaveLength(12);
  });

  test('refuses a newer schema', async () => {
    await (await open(url())).read(undefined);
    await sql('INSERT INTO approval_ledger.migrations VALUES (1000)');
    await expectUnavailable((await open(url())).read(undefined), /newer approval-ledger/);
  });

  test('works with the least rights once the schema exists', async () => {
    await sql("CREATE ROLE least LOGIN PASSWORD 'secret'");
    const store = await open(urlFor('least'));
    await expectUnavailable(store.read(undefined), /lacks rights/);
    await (await open(url())).read(undefined);
    await expectUnavailable(store.read(undefined), /lacks rights/);
    await sql(`GRANT USAGE ON SCHEMA approval_ledger TO least;
               GRANT SELECT ON approval_ledger.migrations TO least;
               GRANT SELECT, INSERT ON approval_ledger.events TO least`);
    expect(await store.append(to('a', 0, 'one'))).toBe('appended');
    expect(await linesOf(store)).toEqual(['a@1 one']);
  });

  test('fills a schema that was provided for its user', async () => {
    await sql(`CREATE ROLE tenant LOGIN PASSWORD 'secret';
               CREATE SCHEMA approval_ledger AUTHORIZATION tenant`);
    expect(await (await open(urlFor('tenant'))).append(to('a', 0, 'one'))).toBe('appended');
  });

  test.each([
    ['off', 'on'],
    ['local', 'on'],
    ['remote_write', 'on'],
    ['remote_apply', 'remote_apply'],
  ])('with synchronous_commit = %s, commits with %s', async (byDefault, used) => {
    await sql(`ALTER DATABASE "${ledgerName()}" SET synchronous_commit = ${byDefault};
               CREATE TABLE seen (setting text)`);
    const store = await open(url());
    await store.read(undefined);
    await atCommit("INSERT INTO seen VALUES (current_setting('synchronous_commit'))");
    await store.append(to('a', 0, 'one'));
    expect(await sql('TABLE seen')).toEqual([{ setting: used }]);
  });

  test('lets no append overtake a slow commit, and reads on meanwhile', async () => {
    await sql(`ALTER DATABASE "${ledgerName()}" SET default_transaction_isolation = serializable`);
    const [store, other] = [await open(url()), await open(url())];
    await store.read(undefined);
    await atCommit('PERFORM pg_advisory_xact_lock(1)');
    const waiters = (count: number) =>
      eventually(async () =>
        expect(await sql('SELECT FROM pg_locks WHERE NOT granted')).toHaveLength(count),
      );
    const gate = new Client(url());
    const appends = [];
    try {
      await gate.connect();
      await gate.query('SELECT pg_advisory_lock(1)');
      appends.push(store.append(to('slow', 0, 'first')));
      await waiters(1);
      appends.push(other.append(to('fast', 0, 'second')));
      await waiters(2);
      expect(await linesOf(store)).toEqual([]);
    } finally {
      await gate.end();
    }
    expect(await Promise.all(appends)).toEqual(['appended', 'appended']);
    expect(await linesOf(store)).toEqual(['slow@1 first', 'fast@1 second']);
  });

  test("holds no lock for a client that stalls before its statement's last bytes", async () => {
    const sync = Buffer.from('S\0\0\0\x04');
    const relay = createServer((client) => {
      const upstream = connect(server().port, '127.0.0.1').on('error', () => undefined);
      upstream.pipe(client).on('error', () => undefined);
      client.on('data', (bytes) => {
        upstream.write(bytes.subarray(-5).equals(sync) ? bytes.subarray(0, -5) : bytes);
      });
      afterStall.push(() => upstream.destroy());
    });
    const afterStall: (() => unknown)[] = [() => relay.close()];
    try {
      await once(relay.listen(0, '127.0.0.1'), 'listening');
      const { port } = relay.address() as AddressInfo;
      const stalled = await open(url().replace(`:${server().port}/`, `:${port}/`), {
        timeoutMs: SHORT_TIMEOUT_MS,
      });
      await expectUnavailable(stalled.append(to('a', 0, 'one')), /timed out/);
      expect(await (await open(url())).append(to('a', 1, 'two'))).toBe('appended');
    } finally {
      for (const release of afterStall) release();
    }
  });
});
