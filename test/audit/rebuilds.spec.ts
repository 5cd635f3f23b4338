import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '#event-store';
import {
  approved,
  during,
  openStoreOf,
  PATIENT,
  preload,
  reasonFor,
} from '../replicas/replica-set';
import { grantRequest, ok, question, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { describeOnEachStore } from '../support/store-settings';
import { eventually } from '../support/stores/processes';
import type { Json } from '../support/transports';
import { linesOf, rootOf } from './naive-tree';

jest.setTimeout(180_000);

/** A rebuild saves its progress every 10,000 events. */
const GRANTS = 13_000;
const HOLD_AT = 11_000;

async function projection(ledger: LedgerProcess, wanted: string): Promise<Json> {
  return (await ok(ledger, 'listProjections')).items.find(({ name }: Json) => name === wanted);
}

function untilHeld(ledger: LedgerProcess, name: string): Promise<Json> {
  return eventually(async () => {
    const status = await projection(ledger, name);
    expect(status.state).toBe('rebuilding');
    expect(status.rebuilt_sequence).toBeGreaterThanOrEqual(HOLD_AT);
    return status;
  });
}

async function release(ledger: LedgerProcess, name: string): Promise<void> {
  ledger.child.kill('SIGUSR2');
  await eventually(async () => expect((await projection(ledger, name)).state).toBe('live'));
  expect((await projection(ledger, name)).failure).toBeUndefined();
}

describeOnEachStore('a rebuild', (newLedger) => {
  let env: Record<string, string>;
  let dataDir: string;
  let subject: Awaited<ReturnType<typeof approved>>;
  let ledger: LedgerProcess;

  beforeAll(async () => {
    env = { ...newLedger(), ...PATIENT, TEST_HOLD_AT: `${HOLD_AT}` };
    ledger = await startLedger({ env });
    ({ dataDir } = ledger);
    subject = await approved(ledger);
    const grant = JSON.parse(await ok(ledger, 'readLog', { after: 1 }));
    // Straight into the store, which is many times quicker than as many commands.
    const store = await openStoreOf(ledger, env);
    for (let expectedVersion = 1; expectedVersion < GRANTS; expectedVersion += 500) {
      const entries = Array.from({ length: 500 }, (_, n) => {
        const id = `bulk-${expectedVersion + n}`;
        const copy = {
          ...grant,
          stream_version: expectedVersion + n + 1,
          workspace_id: id,
          audit_id: id,
        };
        return Buffer.from(JSON.stringify(copy));
      });
      await store.append({ stream: grant.stream, expectedVersion, entries });
    }
    await store.close();
    await ok(ledger, 'getCheckpoint');
    await ledger.stop();
  });
  afterEach(() => ledger.stop());

  async function start(...preloads: string[]) {
    ledger = await startLedger({ env, dataDir, nodeFlags: preload('hold-rebuild', ...preloads) });
  }

  /** Changes the ledger, and checks decisions, retries and the past against each change. */
  async function load() {
    const { installation } = subject;
    const grant = grantRequest(installation, why().audit_id);
    const { installation_id, workspace_id } = grant;
    const ask = question(installation, workspace_id);
    const { sequence } = await ok(ledger, 'grant', grant);
    expect(await reasonFor(ledger, ask)).toBe('');
    await ok(ledger, 'revoke', { ...why(), installation_id, workspace_id });
    expect(await reasonFor(ledger, ask)).toBe('capability_revoked');
    expect(await reasonFor(ledger, question(installation, `bulk-${GRANTS}`))).toBe('');
    expect(await ok(ledger, 'grant', grant)).toMatchObject({ replayed: true, sequence });
    expect(await ok(ledger, 'explain', { ...ask, at_sequence: sequence })).toMatchObject({
      allowed: true,
    });
  }

  const underLoad = (work: () => Promise<void>) =>
    during(work, () => Promise.all([load(), load(), load()]));

  async function expectWholeHistory() {
    const lines = linesOf(await ok(ledger, 'readLog'));
    const [, size, root] = (await ok(ledger, 'getCheckpoint')).split('\n');
    expect([Number(size), root]).toEqual([lines.length, rootOf(lines)]);
    for (const n of [1, HOLD_AT, GRANTS]) {
      const { items } = await ok(ledger, 'listEvents', { workspace_id: `bulk-${n}` });
      expect(items).toMatchObject([{ sequence: n + 2 }]);
    }
  }

  test.each(['state', 'history'])(
    'of %s shows progress, and fails or changes no answer',
    async (name) => {
      await start();
      await underLoad(async () => {
        expect((await ok(ledger, 'rebuildProjection', { name })).projection.state).toBe(
          'rebuilding',
        );
        const { rebuilt_sequence, sequence } = await untilHeld(ledger, name);
        expect(rebuilt_sequence).toBeLessThan(sequence);
        await release(ledger, name);
      });
      await load();
      await expectWholeHistory();
    },
  );

  test.each([
    ['goes on from its last save', [], true],
    ['begins again if the machine has restarted since', ['after-reboot'], false],
  ])('that is killed halfway %s', async (_, preloads, resumes) => {
    await start();
    await ok(ledger, 'rebuildProjection', { name: 'history' });
    await untilHeld(ledger, 'history');
    await ledger.stop('SIGKILL');
    await start(...preloads);
    await untilHeld(ledger, 'history');
    const began = ledger.logs.find(({ msg }) => msg === 'began rebuilding')?.sequence as number;
    if (resumes) expect(began).toBeGreaterThanOrEqual(10_000);
    else expect(began).toBe(0);
    await underLoad(() => release(ledger, 'history'));
    await expectWholeHistory();
  });

  test('fills a second version beside the first, which answers until it takes over', async () => {
    const directory = join(dataDir, 'projections');
    const files = () => readdirSync(directory).filter((name) => name.endsWith('.db'));
    await start('second-history-version');
    await underLoad(async () => {
      expect((await untilHeld(ledger, 'history')).version).toBe(1);
      expect(files()).toEqual(['history-v1.db', 'history-v2-next.db']);
      await release(ledger, 'history');
    });
    const { version, sequence } = await projection(ledger, 'history');
    expect(version).toBe(2);
    await expectWholeHistory();
    await ledger.stop();
    expect(files()).toEqual(['history-v2.db']);
    const database = openDatabase(join(directory, 'history-v2.db'));
    expect(database.prepare('SELECT count(*) FROM actors').pluck().get()).toBe(sequence);
    database.close();
  });

  test('fills the first version again after a return to the older release', async () => {
    await start();
    expect(await projection(ledger, 'history')).toMatchObject({ version: 1 });
    await expectWholeHistory();
  });
});
