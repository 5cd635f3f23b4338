import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { LedgerProcess, startLedger, temporaryDirectory } from '../support/ledger-process';
import { runCli } from '../support/run-cli';
import { replicaSettings } from '../support/store-settings';
import { describeWith, useServer } from '../support/stores/describe-stores';
import { startPostgres } from '../support/stores/postgres-server';
import { eventually } from '../support/stores/processes';
import { overHttp } from '../support/transports';
import './support/effort';
import { formsOfKey, leaksIn } from './support/planted';

type Env = Record<string, string>;

const PASSWORD = randomBytes(12).toString('hex');
const SETTINGS: Env = { ...replicaSettings(''), LEDGER_LOG_LEVEL: 'debug' };
const { LEDGER_TOKEN: TOKEN, LEDGER_SIGNING_KEY_FILE: KEY_FILE } = SETTINGS;
const PEM = readFileSync(KEY_FILE, 'utf8');
const SECRETS = [TOKEN, PASSWORD, ...formsOfKey(PEM)];
/** PORT is filled in with that of `brokenStore`, so that no URL here leads to a real server. */
const LOGIN = `ledger:${PASSWORD}@127.0.0.1:PORT`;

const brokenStore = createServer((socket) => socket.destroy());
beforeAll(() => once(brokenStore.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => once(brokenStore.close(), 'close'));

function withPort(text: string): string {
  return text.replace(':PORT', `:${(brokenStore.address() as AddressInfo).port}`);
}

function fileWith(text: string): string {
  const path = join(temporaryDirectory(), 'file');
  writeFileSync(path, text);
  return path;
}

async function expectDiscreetRefusal(env: Env, cause: RegExp, flags: string[] = []): Promise<void> {
  const { code, stdout, stderr } = await runCli(['serve', ...flags], {
    env: {
      ...SETTINGS,
      LEDGER_DATA_DIR: temporaryDirectory(),
      LEDGER_HTTP_ADDRESS: '127.0.0.1:0',
      LEDGER_GRPC_ADDRESS: '127.0.0.1:0',
      ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, withPort(value)])),
    },
  });
  expect(code).not.toBe(0);
  expect(stderr).toMatch(cause);
  expect(leaksIn([stdout, stderr], SECRETS)).toEqual([]);
}

describe('a refusal to start names its cause and no secret', () => {
  it.each<[string, Env, RegExp, string[]?]>([
    ['a short token', { LEDGER_TOKEN: TOKEN.slice(-20) }, /LEDGER_TOKEN must be/],
    ['a previous token with a space', { LEDGER_TOKEN_PREVIOUS: `a ${TOKEN}` }, /_PREVIOUS must/],
    ['a damaged key', { LEDGER_SIGNING_KEY_FILE: fileWith(PEM.slice(3)) }, /not an unencrypted/],
    ['a key in place of its path', { LEDGER_SIGNING_KEY_FILE: PEM }, /signing key/],
    ['a bare key in place of its path', { LEDGER_SIGNING_KEY_FILE: PEM.split('\n')[1] }, /key/],
    ['an unknown store', { LEDGER_STORE: `mysql://${LOGIN}/ledger` }, /must start with/],
    [
      'a bad PostgreSQL URL',
      { LEDGER_STORE: `postgres://${LOGIN}?sslrootcert=none` },
      /URL is not/,
    ],
    ['a bad EventStoreDB URL', { LEDGER_STORE: `esdb://${LOGIN}?${PASSWORD}=1` }, /URL is not/],
    ['a store with no token', { LEDGER_STORE: `esdb://${LOGIN}`, LEDGER_TOKEN: '' }, /replicas/],
    ['a bad name', { LEDGER_NAME: `postgres://${LOGIN}` }, /LEDGER_NAME/],
    ['a bad address', { LEDGER_HTTP_ADDRESS: LOGIN }, /host:port/],
    ['plain text beyond loopback', { LEDGER_GRPC_ADDRESS: '0.0.0.0:0' }, /not a loopback/],
    ['a bad deadline', { LEDGER_DEADLINE_MS: TOKEN }, /LEDGER_DEADLINE_MS/],
    ['a bad log level', { LEDGER_LOG_LEVEL: 'loud' }, /LEDGER_LOG_LEVEL/],
    ['half of TLS', { LEDGER_TLS_KEY_FILE: KEY_FILE }, /together/],
    [
      'bad TLS files',
      { LEDGER_TLS_CERT_FILE: KEY_FILE, LEDGER_TLS_KEY_FILE: KEY_FILE },
      /not a PEM/,
    ],
    ['a data directory that is a file', { LEDGER_DATA_DIR: KEY_FILE }, /data directory/],
    ['a mistyped flag', {}, /unknown option/, [`--tokn=${TOKEN}`]],
    ['a stray argument', {}, /too many arguments/, [`postgres://${LOGIN}`]],
  ])('%s', (_, env, cause, flags = []) => expectDiscreetRefusal(env, cause, flags));

  it('a directory or port in use, and then a damaged checkpoint or store', async () => {
    const running = await startLedger({ env: SETTINGS });
    const itsFiles = { LEDGER_DATA_DIR: running.dataDir };
    await expectDiscreetRefusal(itsFiles, /another approval-ledger/);
    await expectDiscreetRefusal({ LEDGER_HTTP_ADDRESS: new URL(running.url).host }, /in use/);
    await expectDiscreetRefusal({ LEDGER_GRPC_ADDRESS: running.grpcAddress }, /in use/);
    await running.stop();
    writeFileSync(join(running.dataDir, 'checkpoint'), PEM);
    await expectDiscreetRefusal(itsFiles, /checkpoint/);
    writeFileSync(join(running.dataDir, 'ledger.db'), PEM.repeat(10));
    await expectDiscreetRefusal(itsFiles, /database|SQLite/i);
  });
});

async function expectDiscreetWait(LEDGER_STORE: string, cause: RegExp): Promise<void> {
  const env = { ...SETTINGS, LEDGER_STORE };
  const ledger = await new LedgerProcess({ env, until: 'listening' }).start();
  await eventually(() => expect(ledger.output.join('\n')).toMatch(cause));
  const answer = await overHttp(ledger, 'listKeys');
  await ledger.stop();
  expect(answer.code).toBe('ledger_unavailable');
  expect(leaksIn([JSON.stringify(answer), ...ledger.output], SECRETS)).toEqual([]);
}

it.each(['postgres', 'esdb'])('waits for a broken %s store, and shows no secret', (scheme) =>
  expectDiscreetWait(withPort(`${scheme}://${LOGIN}`), /store failed/),
);

describeWith('postgres', 'a password that the store refuses', () => {
  const server = useServer(startPostgres);
  it('is not shown', () =>
    expectDiscreetWait(server().urlFor('postgres', PASSWORD), /refused the credentials/));
});
