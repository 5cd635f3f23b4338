import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { grantRequest, installPlugin, ok, question, why } from '../support/examples';
import { LedgerProcess, startLedger, temporaryDirectory } from '../support/ledger-process';
import { describeOnEachStore } from '../support/store-settings';
import { eventually } from '../support/stores/processes';
import { overHttp } from '../support/transports';
import { describeIf, SmallDisk } from './disks';
import { WriteLoad } from './write-load';

const CAN_MOUNT = SmallDisk.isPossible();
const MOUNTING = 'the right to mount a tmpfs';

async function underLoad(setup?: Parameters<typeof startLedger>[0]) {
  const ledger = await startLedger(setup);
  const load = await WriteLoad.prepare(ledger, 4);
  await load.writeOnceEach(ledger);
  return { ledger, load };
}

/** Writes until the service turns a command away for the cause. */
function expectTurnedAway(ledger: LedgerProcess, load: WriteLoad, cause: RegExp): Promise<void> {
  const detail = expect.stringMatching(cause);
  return eventually(async () => {
    const answers = await Promise.all(load.writers.map((writer) => writer.send(ledger)));
    expect(answers.map((answer) => answer?.body)).toContainEqual(
      expect.objectContaining({ status: 503, code: 'ledger_unavailable', detail }),
    );
  });
}

async function expectRecovery(ledger: LedgerProcess, load: WriteLoad): Promise<void> {
  await load.writeOnceEach(ledger);
  await load.expectIntact(ledger);
  await ledger.stop('SIGKILL');
  await load.expectIntact(await ledger.start());
  await ledger.stop();
  expect(ledger.logs.filter(({ msg }) => msg === 'failed')).toEqual([]);
}

describeIf(CAN_MOUNT, 'a small disk', MOUNTING, () => {
  let disk: SmallDisk;
  beforeEach(() => void (disk = new SmallDisk()));
  afterEach(() => disk.dispose());

  it('that fills turns commands away with the cause, and takes them once there is room', async () => {
    const { ledger, load } = await underLoad({ dataDir: disk.dataDir });
    disk.fill();
    await expectTurnedAway(ledger, load, /the disk is full/);
    disk.makeRoom();
    await expectRecovery(ledger, load);
  });

  it.each([
    ['first', async () => undefined],
    [
      'next',
      async (ledger: LedgerProcess) => void (await ledger.start().then(() => ledger.stop())),
    ],
  ])('that is full stops the %s start with the cause, and harms no later one', async (_, use) => {
    const ledger = new LedgerProcess({ dataDir: disk.dataDir });
    await use(ledger);
    disk.fill();
    await expect(ledger.start()).rejects.toThrow(/exited with 2:[^]*ledger: .*the disk is full/);
    disk.makeRoom();
    await expectRecovery(await ledger.start(), await WriteLoad.prepare(ledger, 1));
  });

  it('that is read-only stops the start with the cause, and harms no later one', async () => {
    const { ledger, load } = await underLoad({ dataDir: disk.dataDir });
    await ledger.stop('SIGKILL');
    disk.remount('ro');
    await expect(ledger.start()).rejects.toThrow(
      `cannot write to the data directory ${disk.dataDir}: the file system is read-only`,
    );
    disk.remount('rw');
    await expectRecovery(await ledger.start(), load);
  });

  describeOnEachStore('that fills under a replica', (newLedger) => {
    it('gives no checkpoint that it cannot keep, until there is room', async () => {
      const { ledger, load } = await underLoad({ dataDir: disk.dataDir, env: newLedger() });
      await eventually(async () => {
        disk.makeRoom();
        await load.writeOnceEach(ledger);
        disk.fill();
        // The replica may have kept this one just before the disk filled.
        const { status, body } = await overHttp(ledger, 'getCheckpoint');
        expect([status, body.detail]).toEqual([503, expect.stringMatching(/the disk is full/)]);
      });
      disk.makeRoom();
      await expectRecovery(ledger, load);
    });
  });
});

describeIf(spawnSync('prlimit').status === 0, 'a limit on file size', 'prlimit on PATH', () => {
  it('turns commands away, and takes them once it is lifted', async () => {
    const { ledger, load } = await underLoad();
    const limit = (bytes: string) =>
      execFileSync('prlimit', [`--pid=${ledger.child.pid}`, `--fsize=${bytes}:`]);
    limit('0');
    await expectTurnedAway(ledger, load, /SQLITE_IOERR|cannot be written/);
    limit('unlimited');
    await expectRecovery(ledger, load);
  });
});

describeIf(process.getuid?.() !== 0, 'a data directory', 'a user other than root', () => {
  it('without write permission stops the start with the cause', async () => {
    const dataDir = join(temporaryDirectory(), 'data');
    mkdirSync(dataDir, { mode: 0o500 });
    await expect(startLedger({ dataDir })).rejects.toThrow(
      `cannot write to the data directory ${dataDir}: permission is denied`,
    );
  });
});

describe('a second server on one SQLite file', () => {
  it('is refused by any name of the data directory, and the first goes on', async () => {
    const { ledger, load } = await underLoad();
    const alias = join(temporaryDirectory(), 'alias');
    symlinkSync(ledger.dataDir, alias);
    for (const dataDir of [ledger.dataDir, alias]) {
      await expect(startLedger({ dataDir })).rejects.toThrow(
        `another approval-ledger is using the data directory ${dataDir}`,
      );
    }
    await expectRecovery(ledger, load);
  });

  it('is a correct replica if it reaches the file from a directory of its own', async () => {
    const { ledger: first, load } = await underLoad();
    const dataDir = temporaryDirectory();
    for (const name of ['ledger.db', 'token', 'signing-key'])
      symlinkSync(join(first.dataDir, name), join(dataDir, name));
    const second = await startLedger({ dataDir });

    for (let turn = 0; turn < 12; turn++) {
      await Promise.all(load.writers.map((writer, at) => writer.send(at % 2 ? first : second)));
    }
    const installation = await installPlugin(first);
    const { installation_id } = installation;
    await ok(second, 'grant', grantRequest(installation, 'ws'));
    expect((await ok(first, 'authorize', question(installation, 'ws'))).allowed).toBe(true);
    await ok(second, 'revoke', { ...why(), installation_id, workspace_id: 'ws' });
    expect((await ok(first, 'authorize', question(installation, 'ws'))).allowed).toBe(false);
    await load.expectIntact(first);
    await load.expectIntact(second);
  });
});
