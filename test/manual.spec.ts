import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ERRORS } from '#api';
import { APPROVAL_GATES, ENTRY_GATES } from '#domain';
import { CLEAN_ENV, startLedger, temporaryDirectory } from './support/ledger-process';
import { runCli } from './support/run-cli';
import { eventually, freePort } from './support/stores/processes';

const ROOT = resolve(__dirname, '..');
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

/** The lines of the shell blocks between two headings. */
function shellLines(path: string, from: string, to: string): string[] {
  const text = read(path);
  const blocks = text.slice(text.indexOf(from), text.indexOf(to)).matchAll(/```sh\n(.*?)\n```/gs);
  return [...blocks].flatMap(([, block]) => block.split('\n'));
}

function runLine(line: string, env: Record<string, string>) {
  const { status, stdout, stderr } = spawnSync('sh', ['-c', line], {
    cwd: ROOT,
    env: { ...CLEAN_ENV, ...env },
    encoding: 'utf8',
  });
  return { line, status, stdout, stderr };
}

describe('the manual', () => {
  it("runs the README's first screen as written", async () => {
    const [start, ...lines] = shellLines('README.md', '# Approval Ledger', '## What it promises');
    // Other ports and another folder keep it clear of a ledger that the developer is running.
    const address = `127.0.0.1:${await freePort()}`;
    const env = {
      LEDGER_DATA_DIR: temporaryDirectory(),
      LEDGER_HTTP_ADDRESS: address,
      LEDGER_GRPC_ADDRESS: '127.0.0.1:0',
      LEDGER_URL: `http://${address}`,
    };
    const server = spawn('sh', ['-c', start], {
      cwd: ROOT,
      env: { ...CLEAN_ENV, ...env },
      detached: true,
    });
    server.stdout.resume();
    const closed = once(server, 'close');
    try {
      await eventually(
        async () => expect((await fetch(`${env.LEDGER_URL}/readyz`)).status).toBe(200),
        120_000,
      );
      const results = lines.map((line) => runLine(line, env));
      expect(results).toMatchObject([0, 0, 0, 0, 1, 0].map((status) => ({ status })));
      for (const { line, stdout } of results)
        expect(stdout).toContain(line.split('# ')[1] ?? 'task-sync');
    } finally {
      process.kill(-(server.pid as number), 'SIGTERM');
      await closed;
    }
  }, 240_000);

  it('runs the walk through workspaces as written', async () => {
    const ledger = await startLedger();
    const lines = shellLines('docs/workspaces.md', '## A walk through', '## Calls');
    expect(lines).toHaveLength(7);
    for (const line of lines) {
      expect(
        runLine(line, { LEDGER_URL: ledger.url, LEDGER_DATA_DIR: ledger.dataDir }),
      ).toMatchObject({ line, status: 0 });
    }
  }, 240_000);

  it('names every error, reason for a denial and setting', async () => {
    const unnamed = (path: string, names: string[]) =>
      names.filter((name) => !read(path).includes(`\`${name}\``));
    const settings = (await runCli(['serve', '--help'])).stdout.match(/LEDGER_\w+/g) ?? [];
    expect(settings).toContain('LEDGER_STORE');
    expect(unnamed('docs/configuration.md', settings)).toEqual([]);
    expect(unnamed('docs/api.md', Object.keys(ERRORS))).toEqual([]);
    expect(
      unnamed(
        'docs/decisions.md',
        [...ENTRY_GATES, ...APPROVAL_GATES].map((gate) => gate.denies_with),
      ),
    ).toEqual([]);
  });

  it('links only to pages and headings that exist', () => {
    const pages = ['.', 'docs'].flatMap((folder) =>
      readdirSync(join(ROOT, folder))
        .filter((name) => name.endsWith('.md'))
        .map((name) => join(folder, name)),
    );
    const anchorsOf = (page: string) =>
      [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    const broken = pages.flatMap((page) =>
      [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
        .filter(([, path, anchor]) => {
          const target = path ? join(dirname(page), path) : page;
          return (
            !existsSync(join(ROOT, target)) ||
            (anchor !== '' && !anchorsOf(target).includes(anchor))
          );
        })
        .map(([link]) => `${page}: ${link}`),
    );
    expect(broken).toEqual([]);
  });
});
