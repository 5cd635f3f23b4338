import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { restoreBackup } from '#ledger';
import { parseCheckpoint } from '#merkle-log';
import { openStore } from '../../apps/ledger/src/serve/open-store';
import { startLedger, temporaryDirectory } from '../support/ledger-process';
import { runCli } from '../support/run-cli';
import { describeOnEachStore } from '../support/store-settings';
import { Cli, denied, failure, workspacesNamed } from './cli';

const source = new Cli();
const backup = source.path('ledger.jsonl');
let original: { origin: string; size: number; root: string; verifier_key: string };

beforeAll(async () => {
  await source.start();
  await source.installed('moved', ...workspacesNamed(120));
  await source.ok('revoke moved team-7');
  original = await source.json('backup', backup);
  await source.ledger.stop();
});

describeOnEachStore('restore', (newLedger) => {
  function target() {
    const dataDir = join(temporaryDirectory(), 'data');
    const env = newLedger();
    const restore = (file = backup) =>
      runCli(
        [
          'restore',
          file,
          '--key',
          original.verifier_key,
          '--checkpoint',
          `${backup}.checkpoint`,
          '--data-dir',
          dataDir,
          '--json',
        ],
        { env },
      );
    return { dataDir, env, restore };
  }

  async function expectServed(setup: { dataDir: string; env: Record<string, string> }) {
    const cli = await new Cli().start(setup);
    const { origin, size, root } = original;
    expect(await cli.json('checkpoint')).toMatchObject({ origin, size, root });
    await cli.ok('check moved team-119 read:tasks');
    expect(await cli.run('check moved team-7 read:tasks')).toEqual(denied('capability_revoked'));
    return cli;
  }

  it('gives a ledger with the same root, which is then no longer empty', async () => {
    const { restore, ...setup } = target();
    expect(await restore()).toMatchObject({ code: 0, stderr: '' });
    const cli = await expectServed(setup);
    await cli.ok('revoke moved team-8');
    await cli.ledger.stop();
    expect(await restore()).toEqual(failure(2, /not empty: it holds 123 events/));
  });

  it('is not served when interrupted, and resumes', async () => {
    const { restore, dataDir, env } = target();
    const bytes = readFileSync(backup);
    let passes = 0;
    async function* breaksWhileCopying() {
      yield bytes.subarray(0, passes++ === 0 ? undefined : bytes.length / 2);
      if (passes > 1) throw new Error('interrupted');
    }
    const opened = await openStore(
      { store: env.LEDGER_STORE, name: env.LEDGER_NAME ?? 'approvals', dataDir },
      30_000,
    );
    const checkpoint = parseCheckpoint(readFileSync(`${backup}.checkpoint`, 'utf8'));
    await expect(
      restoreBackup(breaksWhileCopying, checkpoint, opened.store).finally(() => opened.close()),
    ).rejects.toThrow('interrupted');

    await expect(startLedger({ dataDir, env })).rejects.toThrow(/restore.*has not finished/);
    const { already_held } = JSON.parse((await restore()).stdout);
    expect(already_held).toBeGreaterThan(0);
    expect(already_held).toBeLessThan(original.size);
    await (await expectServed({ dataDir, env })).ledger.stop();
  });

  it('stores nothing of a backup that fails its proof', async () => {
    const { restore } = target();
    source.write('edited.jsonl', readFileSync(backup, 'utf8').replace('Set-up', 'Forged'));
    expect(await restore(source.path('edited.jsonl'))).toEqual(failure(1, /root/));
    expect(JSON.parse((await restore()).stdout).already_held).toBe(0);
  });
});

describe('accept-restore', () => {
  it('lets a rolled-back store be served again, on the record and under a new origin', async () => {
    const cli = await new Cli().start();
    const { ledger } = cli;
    const copyStore = (from: string, to: string) => {
      const filesIn = (path: string) =>
        readdirSync(path).filter((name) => name.startsWith('ledger.db'));
      for (const name of filesIn(to)) rmSync(join(to, name));
      for (const name of filesIn(from)) cpSync(join(from, name), join(to, name));
    };
    await cli.installed('rolled', 'team-a');
    await ledger.stop();
    copyStore(ledger.dataDir, cli.cwd);
    await ledger.start();
    await cli.ok('revoke rolled team-a');
    const before = await cli.json('checkpoint');
    expect(await cli.run('accept-restore --reason Early')).toEqual(
      failure(2, /another approval-ledger is using/),
    );
    await ledger.stop();
    copyStore(cli.cwd, ledger.dataDir);

    await expect(ledger.start()).rejects.toThrow(/accept-restore/);
    expect(await cli.run('accept-restore')).toEqual(failure(2, /--reason/));
    const accepted = await cli.json('accept-restore --actor operator-1 --reason', 'Disk failure');
    expect(accepted).toMatchObject({ recorded: true, sequence: 3, abandoned_size: 3 });
    expect(accepted.origin).not.toBe(before.origin);

    await ledger.start();
    expect(await cli.ok('history --type accept_restore')).toMatch(
      /operator-1 accepted a restored store.*\n +why: Disk failure/,
    );
    const after = await cli.json('backup after.jsonl');
    expect(after.origin).toBe(accepted.origin);
    await cli.ok('verify after.jsonl --key', after.verifier_key);
  });

  it('makes no ledger at a mistyped path', async () => {
    expect(await source.run('accept-restore --reason Typo --data-dir dtaa')).toEqual(
      failure(2, /no ledger has been served/),
    );
    expect(existsSync(source.path('dtaa'))).toBe(false);
  });
});
