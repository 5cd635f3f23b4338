import { describeWith, useServer } from '../support/stores/describe-stores';
import { startPostgres } from '../support/stores/postgres-server';
import { eventually } from '../support/stores/processes';
import {
  expectUnavailable,
  linesOf,
  open,
  readToEnd,
  SHORT_TIMEOUT_MS,
  to,
} from './store-fixtures';

const read = async (url: string) => (await open(url)).read(undefined);

describeWith('postgres', 'PostgreSQL with TLS', () => {
  const server = useServer(() => startPostgres({ tls: true }));

  test('verifies the certificate', async () => {
    const url = `${server().url.replace('127.0.0.1', 'localhost')}?sslmode=verify-full`;
    await expectUnavailable(read(url), /certificate is not trusted/);
    const store = await open(`${url}&sslrootcert=${server().certificates?.caFile}`);
    expect(await store.append(to('a', 0, 'one'))).toBe('appended');
  });

  test('names refused credentials and a missing database', async () => {
    await expectUnavailable(read(server().urlFor('postgres', 'secret')), /refused the credentials/);
    await expectUnavailable(read(server().urlFor('postgres', '')), /refused the credentials/);
    await expectUnavailable(read(`${server().url}-missing`), /database does not exist/);
  });
});

describeWith('postgres', 'PostgreSQL with a standby', () => {
  const primary = useServer(startPostgres);
  const standby = useServer(() => primary().startStandby());

  test('a standby answers nothing, with the schema or before it', async () => {
    await expectUnavailable(read(standby().url), /standby/);
    await (await open(primary().url)).append(to('a', 0, 'one'));
    await eventually(async () =>
      expect(await standby().sql('TABLE approval_ledger.events')).toHaveLength(1),
    );
    const store = await open(standby().url);
    await expectUnavailable(store.read(undefined), /standby/);
    await expectUnavailable(store.append(to('a', 0, 'would conflict')), /standby/);
    await expectUnavailable(
      (await open(standby().url, { name: 'empty' })).read(undefined),
      /standby/,
    );
  });

  test('an append is neither answered nor read before a synchronous standby has it', async () => {
    await primary().sql("ALTER SYSTEM SET synchronous_standby_names = '*'");
    await primary().sql('ALTER SYSTEM SET synchronous_commit = local');
    await primary().sql("ALTER SYSTEM SET statement_timeout = '500ms'");
    await standby().stop();
    await primary().restart();
    const store = await open(primary().url, { timeoutMs: SHORT_TIMEOUT_MS });
    await expectUnavailable(store.append(to('a', 0, 'one')), /timed out/);
    expect(await linesOf(store)).toEqual([]);
    await standby().start();
    await eventually(async () => expect(await linesOf(store)).toEqual(['a@1 one']));
  });

  test('a promoted standby carries on from the same cursor', async () => {
    const store = await open(primary().url);
    await store.append(to('a', 0, 'one'));
    const { cursor } = await readToEnd(store);
    await store.append(to('a', 1, 'two'));
    const successor = await open(standby().url);
    await expectUnavailable(successor.read(cursor), /standby/);
    await primary().kill();
    await standby().sql('SELECT pg_promote()');
    expect(await successor.append(to('a', 2, 'three'))).toBe('appended');
    expect(await linesOf(successor, cursor)).toEqual(['a@2 two', 'a@3 three']);
  });
});
