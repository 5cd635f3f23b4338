import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ERRORS, OPERATION_NAMES, OPERATIONS, SCOPES } from '#api';
import { LANE_CAPACITY } from '../../libs/ledger/src/gateway/admission';
import { ok, why } from '../support/examples';
import { startLedger } from '../support/ledger-process';
import { replicaSettings } from '../support/store-settings';
import { describeWith, useServer } from '../support/stores/describe-stores';
import { startPostgres } from '../support/stores/postgres-server';
import { eventually } from '../support/stores/processes';
import { proxyFor } from '../support/stores/tcp-proxy';
import { fetchOperation, headersOf, overGrpc, RPCS, type Json } from '../support/transports';
import './support/effort';
import { openFeeds } from './support/feeds';
import { formsOfKey, leaksIn } from './support/planted';
import { provocations, type Provocation } from './support/provocations';
import { grpcSession, grpcStream, hangUp, outcomeOf } from './support/raw-clients';
import { validRequest } from './support/valid-requests';

describeWith('postgres', 'a running service', () => {
  const server = useServer(startPostgres);

  it('shows no token, password or key in any error, log, metric, export or file', async () => {
    const proxy = await proxyFor(server().url);
    const settings = replicaSettings(proxy.url);
    const ledger = await startLedger({
      nodeFlags: ['--require', join(__dirname, 'support/failing-library.js')],
      env: { ...settings, LEDGER_LOG_LEVEL: 'debug', LEDGER_DEADLINE_MS: '10000' },
    });
    const scopes = SCOPES.filter((scope) => scope !== 'admin');
    const mint = { ...why(), name: 'host', scopes };
    const { token } = await ok(ledger, 'createKey', mint);
    const secrets = [
      ledger.token,
      token,
      new URL(proxy.url).password,
      ...formsOfKey(readFileSync(settings.LEDGER_SIGNING_KEY_FILE, 'utf8')),
    ];

    const seen: string[] = [];
    const met = new Set<string>();
    async function keep(response: Response): Promise<void> {
      const text = await response.text();
      seen.push(text, JSON.stringify([...response.headers]));
      if (!response.ok) met.add(JSON.parse(text).code);
    }
    async function call(...[name, request, options]: Provocation): Promise<Json> {
      await keep(await fetchOperation(ledger, name, request, options));
      const answer = await overGrpc(ledger, name, request, options);
      seen.push(JSON.stringify(answer));
      return answer;
    }

    for (const [code, provoke] of Object.entries(provocations(ledger, token))) {
      expect((await call(...(await provoke()))).code).toBe(code);
    }
    await keep(await fetch(`${ledger.url}/v1/none/${token}?token=${ledger.token}`));
    await call('createKey', mint);
    await call('listKeys', {}, { token: `${ledger.token} ${token}` });
    const pasted = headersOf(ledger, { token: `${token}\u00a0` });
    await outcomeOf(grpcStream(grpcSession(ledger), RPCS.listKeys.path, pasted).end());

    await openFeeds(ledger, LANE_CAPACITY.streams);
    await keep(await fetchOperation(ledger, 'readLog'));
    hangUp();

    proxy.inject('reset');
    await call('listKeys', {});
    await call('authorize', {}, { token });
    await keep(await fetch(`${ledger.url}/readyz`));
    proxy.heal();
    await eventually(() => ok(ledger, 'readLog'));

    const reads = OPERATION_NAMES.filter((name) => OPERATIONS[name].method === 'GET');
    for (const name of reads.filter((read) => read !== 'watchEvents')) {
      await keep(await fetchOperation(ledger, name, await validRequest(ledger, name)));
    }
    await keep(await fetch(`${ledger.url}/openapi.json`));
    await ledger.stop();
    await proxy.close();
    const files = readdirSync(ledger.dataDir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));

    expect([...met].sort()).toEqual(Object.keys(ERRORS).sort());
    expect(ledger.logs.map(({ level }) => level)).toEqual(
      expect.arrayContaining(['debug', 'error']),
    );
    expect(leaksIn([...seen, ...ledger.output, ...files], secrets)).toEqual([]);
  });
});
