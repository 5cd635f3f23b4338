import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { CLEAN_ENV, temporaryDirectory } from '../support/ledger-process';
import { eventually, freePort } from '../support/stores/processes';

const ROOT = resolve(__dirname, '../..');
const SQLITE = join(ROOT, 'node_modules/better-sqlite3');
const LONG = 900_000;

const isWanted = process.env.LEDGER_TEST_PACKAGE === '1';
if (!isWanted) console.warn('Skipping the package test: set LEDGER_TEST_PACKAGE=1 to run it.');

const CONSUMER = `
import { readFileSync } from 'node:fs';
import { LedgerClient, type Verdict } from 'approval-ledger/client';
import * as nest from 'approval-ledger/nest';

async function main(): Promise<void> {
  const token = readFileSync('data/token', 'utf8');
  const ledger: nest.LedgerClient = new LedgerClient({ url: process.argv[2], token });
  const by = { actor: 'operator', reason: 'a test' };
  const capability_id = 'host.v2.read:tasks';
  const id = 'plugin-' + process.pid;
  const manifest = JSON.stringify({ id, version: '1.0.0', capabilities: { api_read: ['tasks'] } });
  const { installation_id, manifest_digest } = (await ledger.install({ ...by, manifest })).installation;
  const pair = { installation_id, workspace_id: 'acme' };
  const ask = (): Promise<Verdict> =>
    ledger.authorize({ ...pair, capability_id, revision: 1, request_digest: 'r', method_digest: 'm' });
  await ledger.grant({ ...by, ...pair, manifest_digest, expected_revision: 0, capability_ids: [capability_id] });
  const first = await ask();
  await ledger.revoke({ ...by, ...pair });
  // @ts-expect-error The types are real ones.
  nest.RequiresCapability('tasks');
  console.log(first.allowed, (await ask()).reason, nest.LedgerClient === LedgerClient);
}
void main();`;

const CONSUMERS = [
  ['node16', 'node16', 'main.cts', 'main.cjs'],
  ['node16', 'node16', 'main.mts', 'main.mjs'],
  ['esnext', 'bundler', 'main.mts', 'main.mjs'],
  ['commonjs', 'node10', 'main.ts', 'main.js'],
];

(isWanted ? describe : describe.skip)('the package, as last committed', () => {
  let clone: string;
  let tarball: string;
  let env: NodeJS.ProcessEnv;

  const run = (cwd: string, command: string, ...args: string[]) =>
    promisify(execFile)(command, args, { cwd, env }).then(
      ({ stdout }) => stdout,
      (error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)),
    );

  async function install(...args: string[]): Promise<string> {
    const project = temporaryDirectory();
    writeFileSync(join(project, 'package.json'), '{"private":true}');
    await run(project, 'npm', 'install', '--no-audit', '--prefer-offline', ...args);
    return project;
  }

  async function expectToServe(cwd: string, consumers: string[][]): Promise<void> {
    const address = `127.0.0.1:${await freePort()}`;
    const flags = ['--http-address', address, '--grpc-address', '127.0.0.1:0'];
    const options = { cwd, env, detached: true, stdio: 'ignore' } as const;
    const server = spawn('npx', ['--no', 'approval-ledger', 'serve', ...flags], options);
    const exited = once(server, 'exit');
    try {
      await eventually(async () => expect((await fetch(`http://${address}/readyz`)).ok).toBe(true));
      for (const [module, resolution, source, output] of consumers) {
        writeFileSync(join(cwd, source), CONSUMER);
        const tsc = `${source} --strict --target es2022 --types node --module ${module} --moduleResolution ${resolution}`;
        await run(cwd, 'node', require.resolve('typescript/bin/tsc'), ...tsc.split(' '));
        const said = await run(cwd, 'node', output, `http://${address}`);
        expect(said).toBe('true capability_revoked true\n');
      }
    } finally {
      // npx does not pass signals on, so its whole process group gets this one.
      if (server.exitCode === null) process.kill(-Number(server.pid), 'SIGKILL');
      await exited;
    }
  }

  beforeAll(async () => {
    const directory = temporaryDirectory();
    clone = join(directory, 'clone');
    // better-sqlite3's install script takes a prebuilt binding from here, which saves compiling it.
    const prebuilds = join(directory, 'prebuilds');
    mkdirSync(prebuilds);
    env = { ...CLEAN_ENV, npm_config_better_sqlite3_local_prebuilds: prebuilds };
    const { version } = JSON.parse(readFileSync(join(SQLITE, 'package.json'), 'utf8'));
    const target = `node-v${process.versions.modules}-${process.platform}-${process.arch}`;
    const prebuild = join(prebuilds, `better-sqlite3-v${version}-${target}.tar.gz`);
    await run(SQLITE, 'tar', 'czf', prebuild, 'build/Release/better_sqlite3.node');
    await run(ROOT, 'git', 'clone', '.', clone);
    await run(clone, 'ln', '-s', join(ROOT, 'node_modules'));
    const packed = await run(clone, 'npm', 'pack', '--silent');
    tarball = join(clone, packed.trim().split('\n').at(-1) ?? '');
  }, LONG);

  test('has the protos and types, and no tests or benchmarks', async () => {
    const files = (await run(clone, 'tar', 'tzf', tarball)).split('\n');
    const protos = (await run(clone, 'git', 'ls-files', 'proto')).trim().split('\n');
    const types = ['index', 'nest/index'].map((name) => `dist/libs/client/src/${name}.d.ts`);
    expect(files).toEqual(expect.arrayContaining([...protos, ...types].map((f) => `package/${f}`)));
    const unwanted = /\.spec\.|\/(test|bench\w*|examples)\/|tsbuildinfo/;
    expect(files.filter((file) => unwanted.test(file))).toEqual([]);
  });

  test(
    'from a tarball, it says how to get a missing binding, then serves every kind of consumer',
    async () => {
      const project = await install('--ignore-scripts', tarball, '@types/node@20');
      const anyPorts = ['--http-address', '127.0.0.1:0', '--grpc-address', '127.0.0.1:0'];
      await expect(
        run(project, 'npx', '--no', 'approval-ledger', 'serve', ...anyPorts),
      ).rejects.toThrow(/npm rebuild better-sqlite3/);
      await run(project, 'npm', 'rebuild', 'better-sqlite3');
      await expectToServe(project, CONSUMERS);
    },
    LONG,
  );

  test(
    'from a git URL, it builds itself and serves',
    async () => {
      const project = await install(`git+${pathToFileURL(clone)}`, '@types/node@20');
      await expectToServe(project, CONSUMERS.slice(0, 1));
    },
    LONG,
  );
});
