import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openCheckpoint, parseCheckpoint } from '#merkle-log';
import { PATIENT, reasonFor } from '../replicas/replica-set';
import { ok, question, WRITE_TASKS } from '../support/examples';
import { LedgerProcess } from '../support/ledger-process';
import { overHttp } from '../support/transports';
import { linesOf, rootOf } from './naive-tree';

const FIXTURES = join(__dirname, '../fixtures');
const fixture = (name: string) => readFileSync(join(FIXTURES, name), 'utf8');
const rowsOf = (name: string) => linesOf(fixture(name)).map((line) => JSON.parse(line));

const log = fixture('events-v1.jsonl');
const installs = rowsOf('events-v1.jsonl').filter(({ type }) => type === 'install');

describe('a copy of the frozen SQLite ledger', () => {
  let ledger: LedgerProcess;
  beforeAll(async () => {
    ledger = new LedgerProcess({ env: PATIENT });
    cpSync(join(FIXTURES, 'ledger-v1'), ledger.dataDir, { recursive: true });
    await ledger.start();
  });

  test('gives the frozen lines, origin and root', async () => {
    const frozen = openCheckpoint(
      fixture('ledger-v1/checkpoint'),
      fixture('verifier-key-v1.txt').trim(),
    );
    expect(frozen.root.toString('base64')).toBe(rootOf(linesOf(log)));
    expect(parseCheckpoint(await ok(ledger, 'getCheckpoint'))).toEqual(frozen);
    expect(await ok(ledger, 'readLog')).toBe(log);
  });

  test.each([
    ['task-sync', 'ws-1', { revision: 3 }, ''],
    ['task-sync', 'ws-1', { revision: 2 }, 'stale_capability_revision'],
    ['task-sync', 'ws-1', { revision: 3, capability_id: WRITE_TASKS }, 'unavailable_capability'],
    ['task-sync', 'ws-2', {}, 'capability_revoked'],
    ['task-sync', 'ws-3', {}, 'unavailable_capability'],
    ['task-sync', 'ws-4', {}, 'missing_capability_approval'],
    ['trial', 'ws-1', {}, 'installation_tombstoned'],
    ['reports', 'ws-4', {}, 'release_disabled'],
  ])('decides %s in %s with %j as %j', async (plugin, workspace, changes, reason) => {
    const installation = installs.find(({ plugin_id }) => plugin_id === plugin);
    expect(await reasonFor(ledger, question(installation, workspace, changes))).toBe(reason);
  });

  test.each(rowsOf('reads-v1.jsonl'))('answers $operation $request as before', async (row) => {
    expect(await ok(ledger, row.operation, row.request)).toMatchObject(row.answer);
  });

  test.each(rowsOf('commands-v1.jsonl'))(
    'replays $operation $request.audit_id, and refuses it with another input',
    async ({ operation, request, status, answer }) => {
      expect(await overHttp(ledger, operation, request)).toMatchObject({
        status,
        body: { ...answer, replayed: true },
      });
      const changed = await overHttp(ledger, operation, { ...request, reason: 'another' });
      // Its only release has since been disabled, and a 404 comes before a conflict.
      expect(changed.code).toBe(
        operation === 'installInWorkspace' ? 'release_not_found' : 'audit_id_conflict',
      );
    },
  );
});
