import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { runCli } from '../support/run-cli';
import { makeCertificates } from '../support/stores/certificates';
import { BECAUSE, Cli, describeWithTool, failure, TASK_SYNC_1_0 } from './cli';

const cli = new Cli();
beforeAll(() => cli.start());

it('has help with examples for every command', async () => {
  const visited: string[] = [];
  async function visit(words: string[]): Promise<void> {
    const { code, stdout } = await runCli([...words, '--help']);
    visited.push(words.join(' '));
    const [usage, examples = ''] = stdout.split(/^Examples?:/m);
    expect([words, code, examples]).toEqual([
      words,
      0,
      expect.stringContaining(['approval-ledger', ...words].join(' ')),
    ]);
    if (!usage.includes('[command]')) return;
    const names = [...usage.matchAll(/^ {2}([a-z][a-z-]+) /gm)].map(([, name]) => name);
    await Promise.all(
      names.filter((name) => name !== 'help').map((name) => visit([...words, name])),
    );
  }
  await visit([]);
  expect(visited).toEqual(expect.arrayContaining(['accept-restore', 'keys create']));
});

it('loads no server code, and no package but its argument parser, for a client command', async () => {
  const probe = cli.write(
    'probe.js',
    "process.on('exit', () => console.error(JSON.stringify(Object.keys(require.cache))));",
  );
  const env = { ...cli.env, NODE_OPTIONS: `--require ./${probe}` };
  const { code, stderr } = await runCli(['install', TASK_SYNC_1_0], { env, cwd: cli.cwd });
  const loaded: string[] = JSON.parse(stderr);
  const matching = (pattern: RegExp) =>
    [...new Set(loaded.flatMap((path) => pattern.exec(path)?.[1] ?? []))].sort();
  expect(code).toBe(0);
  expect(matching(/.*node_modules\/([^/]+)/)).toEqual(['commander']);
  expect(matching(/dist\/libs\/([^/]+)/)).toEqual(['api', 'client', 'merkle-log']);
  expect(matching(/src\/((?:serve|http|grpc|openapi)\/.*)/)).toEqual(['serve/settings.js']);
});

describe('the token', () => {
  it('is found in ./data', async () => {
    const options = { env: { LEDGER_URL: cli.ledger.url } };
    expect(
      (await runCli(['approvals'], { ...options, cwd: dirname(cli.ledger.dataDir) })).code,
    ).toBe(0);
    expect(await runCli(['approvals'], { ...options, cwd: cli.cwd })).toEqual(
      failure(2, /no token in data.token: set LEDGER_TOKEN/),
    );
  });

  // Asked of the function, so that a broken guard could send nothing.
  it.each(['http://ledger.example', 'http://127.0.0.1.example', 'http://localhost@ledger.example'])(
    'is not taken from its file for %s',
    async (url) => {
      const { connectionOf } = await import('../../apps/ledger/src/cli/connection');
      expect(() => connectionOf({ url, dataDir: cli.ledger.dataDir })).toThrow(/loopback/);
    },
  );

  it.each([
    'approvals --tokn=TOKEN',
    'approvals -tTOKEN',
    'revoke TOKEN team-a',
    'approvals --url TOKEN',
    'TOKEN',
  ])('is not repeated by "%s"', async (words) => {
    const token = await cli.tokenWith('read');
    const { code, stderr } = await cli.run(words.replace('TOKEN', token));
    expect(code).toBe(2);
    expect(stderr).not.toContain(token.slice(4));
  });
});

describe('hostile stored text', () => {
  const reason = 'a\x1b[2Jb\u009b2Jc\u202ed\r\n#9 forged\x7f\u2028';
  const workspace = 'team\u202e-a';
  // eslint-disable-next-line no-control-regex
  const UNSAFE = /[\0-\t\v\f\x0e-\x1f\x7f-\x9f\u202e\u2028]|\r(?!\n)/;

  beforeAll(async () => {
    const installation_id = await cli.installed('hostile', workspace);
    await cli.api.revoke({ ...BECAUSE, installation_id, workspace_id: workspace, reason });
  });

  it.each([
    'history',
    'approvals',
    'export',
    'export --json',
    `explain hostile ${workspace} read:tasks`,
    `revoke unknown ${workspace}`,
    `--${workspace}`,
  ])('is escaped by %j', async (words) => {
    const { stdout, stderr } = await cli.run(words);
    expect(stdout + stderr).toContain('team\\u202e-a');
    expect(stdout + stderr).not.toMatch(UNSAFE);
  });

  it('cannot forge a line of the story, and survives in JSON', async () => {
    expect(await cli.ok('history')).not.toMatch(/^#9 forged/m);
    expect(await cli.ok('history --json')).not.toMatch(UNSAFE);
    expect(await cli.json('history --type revoke')).toMatchObject({
      reason,
      workspace_id: workspace,
    });
  });
});

describe('a manifest', () => {
  const clean = readFileSync(TASK_SYNC_1_0, 'utf8');

  it('is the same with a BOM, CRLF and no last newline', async () => {
    const saved = cli.write('saved.yaml', `\ufeff${clean.trimEnd().replaceAll('\n', '\r\n')}`);
    const { changes } = await cli.json('upgrade --dry-run', saved);
    expect(changes).toMatchObject({ added: [], removed: [], fenced_added: [] });
  });

  it.each([
    ['install', Buffer.from(`\ufeff${clean}`, 'utf16le'), /not UTF-8/],
    ['install', clean.replace('api_read', 'API_READ'), /must be spelled api_read/],
    ['upgrade', clean.replace('id: task-sync', ''), /id is missing/],
  ])('that %s cannot use gives the cause (%#)', async (command, content, cause) => {
    expect(await cli.run(command, cli.write('faulty.yaml', content))).toEqual(failure(2, cause));
  });
});

describeWithTool('openssl', 'over TLS', () => {
  it('trusts a private authority only when given its file', async () => {
    const { caFile, certificateFile, keyFile } = makeCertificates(cli.cwd);
    const env = { LEDGER_TLS_CERT_FILE: certificateFile, LEDGER_TLS_KEY_FILE: keyFile };
    const secure = await new Cli().start({ env });
    expect(await secure.run('approvals')).toEqual(failure(2, /cannot reach.*\n.*--ca-file/));
    expect(await secure.json('approvals --ca-file', caFile)).toEqual([]);
  });
});

it('says how to start a ledger that is not running', async () => {
  await cli.ledger.stop();
  expect(await cli.run('check task-sync team-a read:tasks')).toEqual(
    failure(2, /ECONNREFUSED\n.*approval-ledger serve/),
  );
});
