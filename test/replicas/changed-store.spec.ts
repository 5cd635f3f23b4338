import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '#event-store';
import { ok } from '../support/examples';
import { startLedger, temporaryDirectory, type LedgerProcess } from '../support/ledger-process';
import { describeOnEachStore, replicaSettings } from '../support/store-settings';
import { describeEachOwnServer } from '../support/stores/describe-stores';
import { eventually } from '../support/stores/processes';
import { overHttp, type Json } from '../support/transports';
import { approved, openStoreOf, PATIENT, reasonFor, statusOf } from './replica-set';

jest.setTimeout(180_000);

const RESTORED = /restored, edited or replaced.*accept-restore/;

async function expectHalted(replica: LedgerProcess, ask: Json, cause: RegExp) {
  await eventually(async () => {
    expect((await overHttp(replica, 'listApprovals')).body).toMatchObject({
      code: 'ledger_unavailable',
      detail: expect.stringMatching(cause),
    });
  });
  expect(await reasonFor(replica, ask)).toBe('ledger_unavailable');
  expect(await statusOf(replica, '/readyz')).toBe(503);
  expect(replica.logs.map((line) => line.cause).join('\n')).toMatch(cause);
  await replica.stop();
}

async function expectHaltedForGood(replica: LedgerProcess, ask: Json) {
  await expectHalted(replica, ask, RESTORED);
  await expect(replica.start()).rejects.toThrow(/accept-restore --reason/);
}

describeEachOwnServer('a store that changes under a replica', (server) => {
  async function revokedAfterBackup() {
    const env = { ...replicaSettings(server().url), ...PATIENT };
    const replica = await startLedger({ env });
    const { ask, revoke } = await approved(replica);
    const backup = await server().backUp();
    await eventually(() => ok(replica, 'revoke', revoke));
    return { env, replica, ask, backup };
  }

  test('is noticed when restored to before a revoke', async () => {
    const { replica, ask, backup } = await revokedAfterBackup();
    await server().restore(backup);
    await expectHaltedForGood(replica, ask);
  });

  test('is noticed when restored and grown longer again while the replica slept', async () => {
    const { env, replica, ask, backup } = await revokedAfterBackup();
    replica.child.kill('SIGSTOP');
    await server().restore(backup);
    const newcomer = await startLedger({ env });
    await approved(newcomer);
    await newcomer.stop();
    replica.child.kill('SIGCONT');
    await expectHaltedForGood(replica, ask);
  });

  test('is noticed when replaced by an empty one', async () => {
    const replica = await startLedger({ env: { ...replicaSettings(server().url), ...PATIENT } });
    const { ask } = await approved(replica);
    await server().replace();
    await expectHaltedForGood(replica, ask);
  });
});

describe("SQLite's file changes under the service", () => {
  async function copyDatabase(from: string, to: string) {
    const database = openDatabase(from);
    await database.backup(to);
    database.close();
  }

  function removeDatabase(path: string) {
    for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
  }

  test.each([
    { how: 'restored in place', change: copyDatabase },
    {
      how: 'replaced by a backup',
      change: (backup: string, path: string) => {
        removeDatabase(path);
        renameSync(backup, path);
      },
    },
    { how: 'deleted', change: (_: string, path: string) => removeDatabase(path) },
  ])('and is noticed when $how', async ({ change }) => {
    const ledger = await startLedger({ env: PATIENT });
    const [path, backup] = [join(ledger.dataDir, 'ledger.db'), join(temporaryDirectory(), 'old')];
    const { ask, revoke } = await approved(ledger);
    await copyDatabase(path, backup);
    await ok(ledger, 'revoke', revoke);
    await change(backup, path);
    await expectHaltedForGood(ledger, ask);
  });
});

describeOnEachStore('an event from a later release', (newLedger) => {
  test.each([
    { change: { type: 'suspend' }, named: /event 3 .*event type .?suspend/ },
    {
      change: { type: 'revoke', schema: 2 },
      named: /event 3 .*version 2 of the event type .?revoke/,
    },
  ])('stops answers, and is named: $change', async ({ change, named }) => {
    const env = { ...newLedger(), ...PATIENT };
    const replica = await startLedger({ env });
    const { ask } = await approved(replica);
    const grant = JSON.parse(await ok(replica, 'readLog', { after: 1 }));
    const line = JSON.stringify({ ...grant, stream_version: 2, ...change });
    const store = await openStoreOf(replica, env);
    await store.append({ stream: grant.stream, expectedVersion: 1, entries: [Buffer.from(line)] });
    await store.close();

    expect(await reasonFor(replica, ask)).toBe('ledger_unavailable');
    await expectHalted(replica, ask, named);
    await expect(replica.start()).rejects.toThrow(named);
  });
});
