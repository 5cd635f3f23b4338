import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '#event-store';
import { approved, PATIENT, preload, reasonFor } from '../replicas/replica-set';
import { ok } from '../support/examples';
import { LedgerProcess, startLedger } from '../support/ledger-process';
import { eventually } from '../support/stores/processes';
import { overHttp, type Json } from '../support/transports';

const REFUSAL = /checkpoint.*restored, edited or replaced.*accept-restore/;

const reword = (type: string) =>
  `UPDATE events SET bytes = CAST(replace(CAST(bytes AS TEXT), 'a test', 'a jest') AS BLOB)
   WHERE CAST(bytes AS TEXT) LIKE '{"type":"${type}"%'`;
const EDITS = {
  'lost its last event': 'DELETE FROM events WHERE position = (SELECT max(position) FROM events)',
  'had its last event edited': reword('revoke'),
  'had its first event edited': reword('install'),
};

let original: LedgerProcess;
let ask: Json;
beforeAll(async () => {
  original = await startLedger();
  const subject = await approved(original);
  ask = subject.ask;
  await ok(original, 'revoke', subject.revoke);
  await original.stop();
});

function copyOfLedger(nodeFlags?: string[]): LedgerProcess {
  const copy = new LedgerProcess({ env: PATIENT, nodeFlags });
  cpSync(original.dataDir, copy.dataDir, { recursive: true });
  return copy;
}

function tamper({ dataDir }: LedgerProcess, sql: string): void {
  const database = openDatabase(join(dataDir, 'ledger.db'));
  database.exec('DROP TRIGGER events_refuse_update; DROP TRIGGER events_refuse_delete');
  expect(database.prepare(sql).run().changes).toBe(1);
  database.close();
}

async function expectStoppedForGood(ledger: LedgerProcess) {
  await eventually(async () => {
    expect((await overHttp(ledger, 'listEvents')).body.detail).toMatch(/edited.*accept-restore/);
  });
  expect(await reasonFor(ledger, ask)).toBe('ledger_unavailable');
  await ledger.stop();
  await expect(ledger.start()).rejects.toThrow(REFUSAL);
}

describe('the kept checkpoint', () => {
  test.each(Object.entries(EDITS))(
    'refuses a store that %s, with no projections',
    async (_, sql) => {
      const ledger = copyOfLedger();
      rmSync(join(ledger.dataDir, 'projections'), { recursive: true });
      tamper(ledger, sql);
      await expect(ledger.start()).rejects.toThrow(REFUSAL);
    },
  );

  test.each(Object.entries(EDITS).slice(0, 2))(
    'refuses a store that %s, at every start',
    async (_, sql) => {
      const ledger = copyOfLedger();
      tamper(ledger, sql);
      await expect(ledger.start()).rejects.toThrow(REFUSAL);
      await expect(ledger.start()).rejects.toThrow(REFUSAL);
    },
  );

  test('stops the service once a start from projections finds an early event edited', async () => {
    const ledger = copyOfLedger(preload('hold-rebuild'));
    tamper(ledger, EDITS['had its first event edited']);
    await ledger.start({ TEST_HOLD_STATE: 'verifying', TEST_HOLD_AT: '0' });
    expect(await reasonFor(ledger, ask)).toBe('capability_revoked');
    ledger.child.kill('SIGUSR2');
    await expectStoppedForGood(ledger);
  });

  test.each(['state', 'history'])(
    'stops the service when a rebuild of %s finds an edit',
    async (name) => {
      const ledger = await copyOfLedger().start();
      await eventually(() => expect(ledger.output.join()).toContain('finished verifying'));
      tamper(ledger, EDITS['had its first event edited']);
      await ok(ledger, 'rebuildProjection', { name });
      await expectStoppedForGood(ledger);
    },
  );

  test('covers a checkpoint that was handed out just before a crash', async () => {
    const ledger = await copyOfLedger().start();
    await approved(ledger);
    await ok(ledger, 'getCheckpoint');
    await ledger.stop('SIGKILL');
    tamper(ledger, EDITS['lost its last event']);
    await expect(ledger.start()).rejects.toThrow(
      /holds 4 events, but the last checkpoint covers 5/,
    );
  });

  test('is not passed over when it cannot be read', async () => {
    const ledger = copyOfLedger();
    writeFileSync(join(ledger.dataDir, 'checkpoint'), 'torn');
    await expect(ledger.start()).rejects.toThrow(/checkpoint cannot be read.*accept-restore/);
  });
});
