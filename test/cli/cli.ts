import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { LedgerClient } from '#client';
import {
  startLedger,
  temporaryDirectory,
  type LedgerProcess,
  type LedgerSetup,
} from '../support/ledger-process';
import { runCli, type CliResult } from '../support/run-cli';
import type { Json } from '../support/transports';

export const TASK_SYNC_1_0 = resolve(__dirname, '../../examples/manifests/task-sync-1.0.0.yaml');
export const TASK_SYNC_1_1 = resolve(__dirname, '../../examples/manifests/task-sync-1.1.0.yaml');
export const BECAUSE = { actor: 'owner-1', reason: 'Set-up' };

/** A ledger, and the command line in a scratch directory, knowing only where that ledger is. */
export class Cli {
  readonly cwd = temporaryDirectory();
  ledger!: LedgerProcess;
  /** For setting the scene faster than a process for each step would. */
  api!: LedgerClient;
  env: Record<string, string> = {};

  async start(setup?: LedgerSetup): Promise<this> {
    this.ledger = await startLedger(setup);
    const { url, token, dataDir } = this.ledger;
    this.api = new LedgerClient({ url, token });
    this.env = { LEDGER_URL: url, LEDGER_DATA_DIR: dataDir, ...setup?.env };
    return this;
  }

  /** `words` is split at spaces, and each of `rest` is one argument. */
  run(words: string, ...rest: string[]): Promise<CliResult> {
    return runCli([...words.split(' '), ...rest], { env: this.env, cwd: this.cwd });
  }

  async ok(words: string, ...rest: string[]): Promise<string> {
    const result = await this.run(words, ...rest);
    if (result.code !== 0) throw new Error(`"${words}" gave ${JSON.stringify(result)}`);
    return result.stdout;
  }

  async json(words: string, ...rest: string[]): Promise<Json> {
    return JSON.parse(await this.ok(words, ...rest, '--json'));
  }

  async jsonLines(words: string, ...rest: string[]): Promise<Json[]> {
    const lines = (await this.ok(words, ...rest, '--json')).split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  path(name: string): string {
    return join(this.cwd, name);
  }

  write(name: string, content: string | Buffer): string {
    writeFileSync(this.path(name), content);
    return name;
  }

  /** Installs a plugin that reads tasks and comments, and approves reading tasks in each workspace. */
  async installed(id: string, ...workspaces: string[]): Promise<string> {
    const { installation } = await this.api.install({ ...BECAUSE, manifest: manifestOf(id) });
    const { installation_id, manifest_digest } = installation;
    const grant = {
      ...BECAUSE,
      installation_id,
      manifest_digest,
      expected_revision: 0,
      capability_ids: ['host.v2.read:tasks'],
    };
    for (let from = 0; from < workspaces.length; from += 50) {
      const some = workspaces.slice(from, from + 50);
      await Promise.all(some.map((workspace_id) => this.api.grant({ ...grant, workspace_id })));
    }
    return installation_id;
  }

  async tokenWith(...scopes: Json[]): Promise<string> {
    return (await this.api.createKey({ ...BECAUSE, name: scopes.join('+'), scopes })).token ?? '';
  }
}

export function manifestOf(id: string, version = '1.0.0', more = {}): string {
  return JSON.stringify({
    id,
    version,
    capabilities: { api_read: ['tasks', 'comments'], ...more },
  });
}

export function workspacesNamed(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `team-${index}`);
}

export function failure(code: number, stderr: RegExp) {
  return { code, stdout: '', stderr: expect.stringMatching(stderr) };
}

export function denied(reason: string) {
  return { code: 1, stdout: `denied: ${reason}\n`, stderr: '' };
}

export function describeWithTool(tool: string, title: string, body: () => void): void {
  if (!spawnSync(tool, ['--help']).error) return describe(title, body);
  process.stderr.write(`SKIPPED ${title}: put ${tool} on PATH\n`);
  describe.skip(title, body);
}
