import { execFile, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { ok, READ_TASKS, why } from '../support/examples';
import {
  CLEAN_ENV,
  startLedger,
  temporaryDirectory,
  type LedgerProcess,
} from '../support/ledger-process';
import { freePort, ServerProcess } from '../support/stores/processes';
import { approvedPlugin, tokenWith } from './fixtures';

const ROOT = resolve(__dirname, '../..');
const run = promisify(execFile);

let ledger: LedgerProcess;

beforeAll(async () => {
  ledger = await startLedger();
});

const hasPython = spawnSync('python3', ['--version']).status === 0;
if (!hasPython) console.warn('Skipping the Python example: python3 is not on PATH.');

(hasPython ? test : test.skip)('the Python client installs, grants and revokes', async () => {
  // -S leaves only the standard library importable.
  const { stdout } = await run('python3', ['-BS', join(ROOT, 'examples/python-client/demo.py')], {
    env: { ...CLEAN_ENV, LEDGER_URL: ledger.url, LEDGER_TOKEN: ledger.token },
  });
  expect(stdout.trim().split('\n')).toEqual([
    'installed: missing_capability_approval',
    'granted: allowed',
    'refused: revision_conflict, now at revision 1',
    'revoked: capability_revoked',
    'history: install grant revoke',
  ]);
});

/** Lays the example out as its `npm install` does: the checkout linked, and Nest a second copy. */
async function buildHost(): Promise<string> {
  const parent = temporaryDirectory();
  const host = join(parent, 'host');
  symlinkSync(join(ROOT, 'node_modules'), join(parent, 'node_modules'));
  mkdirSync(join(host, 'node_modules'), { recursive: true });
  symlinkSync(ROOT, join(host, 'node_modules/approval-ledger'));
  for (const name of ['package.json', 'tsconfig.json', 'src'])
    cpSync(join(ROOT, 'examples/nest-host', name), join(host, name), { recursive: true });
  for (const name of ['common', 'core', 'platform-express']) {
    const path = join('node_modules/@nestjs', name);
    cpSync(join(ROOT, path), join(host, path), { recursive: true });
  }
  await run(process.execPath, [require.resolve('typescript/bin/tsc'), '-p', host]).catch(
    ({ stdout }) => Promise.reject(new Error(stdout)),
  );
  return host;
}

test('the Nest host, with its own copy of Nest, obeys the ledger', async () => {
  const cwd = await buildHost();
  const PORT = String(await freePort());
  const LEDGER_TOKEN = await tokenWith(ledger, ['authorize']);
  const env = { ...CLEAN_ENV, PORT, LEDGER_URL: ledger.url, LEDGER_TOKEN };
  const host = new ServerProcess(process.execPath, ['dist/main.js'], join(cwd, 'log'), {
    cwd,
    env,
  });
  const { installation_id } = await approvedPlugin(ledger, 'acme');
  const send = async (method: string, revision: number) => {
    const response = await fetch(`http://127.0.0.1:${PORT}/tasks`, {
      method,
      headers: {
        'content-type': 'application/json',
        'x-installation': installation_id,
        'x-workspace': 'acme',
        'x-revision': String(revision),
      },
      body: method === 'POST' ? '{"title":"Sync"}' : undefined,
    });
    return [response.status, await response.json()];
  };
  const denied = (statusCode: number, message: string) => [statusCode, { statusCode, message }];
  try {
    await host.ready(() => send('GET', 1));
    const task = { title: 'Sync', workspace_id: 'acme', audit_id: expect.any(String) };
    expect(await send('POST', 1)).toEqual([201, task]);
    const kept = { workspace_id: 'acme', expected_revision: 1, capability_ids: [READ_TASKS] };
    await ok(ledger, 'narrow', { ...why(), installation_id, ...kept });
    expect(await send('POST', 2)).toEqual(denied(403, 'undeclared_capability'));
    expect(await send('GET', 2)).toEqual([200, [task]]);
    await ledger.stop();
    expect(await send('GET', 2)).toEqual(denied(503, 'ledger_unavailable'));
  } finally {
    await host.end('SIGTERM');
  }
}, 180_000);
