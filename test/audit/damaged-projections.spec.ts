import { cpSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '#event-store';
import { allPages, approved, inParallel, PATIENT } from '../replicas/replica-set';
import { grantRequest, ok, question } from '../support/examples';
import { LedgerProcess, startLedger } from '../support/ledger-process';
import { eventually } from '../support/stores/processes';
import type { Json } from '../support/transports';

const GRANTS = 150;

let original: LedgerProcess;
let subject: Awaited<ReturnType<typeof approved>>;
let grants: Json[];
let answers: Json;

/** Reads from the state and from each of the history's tables. */
async function answersOf(ledger: LedgerProcess) {
  const requests = [subject.ask, ...grants.map((grant) => question(grant, grant.workspace_id))];
  const { decisions } = await ok(ledger, 'authorizeBatch', { requests });
  return {
    reasons: decisions.map(({ reason }: Json) => reason),
    checkpoint: await ok(ledger, 'getCheckpoint'),
    log: await ok(ledger, 'readLog'),
    proof: await ok(ledger, 'proveInclusion', { sequence: 1 }),
    grants: await allPages(ledger, 'listEvents', { type: 'grant' }),
    then: await allPages(ledger, 'listApprovals', { at_time: '2999-01-01T00:00:00Z' }),
    retry: await ok(ledger, 'grant', grants[0]),
  };
}

beforeAll(async () => {
  original = await startLedger({ env: PATIENT });
  subject = await approved(original);
  grants = Array.from({ length: GRANTS }, (_, n) => grantRequest(subject.installation, `ws-${n}`));
  await inParallel(GRANTS, 10, (n) => ok(original, 'grant', grants[n]));
  await ok(original, 'revoke', subject.revoke);
  answers = await answersOf(original);
  await original.stop();
});

function overwrite(path: string, change: (bytes: Buffer) => unknown): void {
  const bytes = readFileSync(path);
  change(bytes);
  expect(bytes.equals(readFileSync(path))).toBe(false);
  writeFileSync(path, bytes);
}

/** Overwrites, wherever it lies in the file, a value that SQLite itself cannot check. */
function overwriteValue(sql: string) {
  return (path: string) => {
    const database = openDatabase(path);
    const value = database.prepare(sql).pluck().get() as Buffer;
    database.close();
    overwrite(path, (bytes) => {
      for (let at; (at = bytes.indexOf(value)) >= 0;) bytes.fill(0x2a, at, at + value.length);
    });
  };
}

function zeroTable(table: string) {
  return (path: string) => {
    const database = openDatabase(path);
    const page = database
      .prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?')
      .pluck()
      .get(table) as number;
    const size = database.pragma('page_size', { simple: true }) as number;
    database.close();
    overwrite(path, (bytes) => bytes.fill(0, (page - 1) * size, page * size));
  };
}

test.each<[string, (path: string) => void]>([
  ['deleted', (path) => rmSync(path)],
  ['emptied', (path) => truncateSync(path)],
  ['cut in half', (path) => truncateSync(path, Math.floor(statSync(path).size / 2))],
  ['without its header', (path) => overwrite(path, (bytes) => bytes.fill(0x2a, 0, 100))],
  ['without a table', (path) => openDatabase(path).exec('DROP TABLE progress').close()],
  ['zeroed in its events', zeroTable('events')],
  ["zeroed in its index's directory", zeroTable('terms_idx')],
  ['zeroed in its search index', zeroTable('terms_data')],
  ['zeroed in its position', zeroTable('progress')],
  [
    'overwritten inside a line',
    overwriteValue('SELECT substr(line, 100, 80) FROM events WHERE sequence = 9'),
  ],
  [
    'overwritten inside a hash of the tree',
    overwriteValue('SELECT nodes FROM events WHERE sequence = 4'),
  ],
  [
    'overwritten inside its search index',
    overwriteValue('SELECT substr(block, 5, 2000) FROM terms_data ORDER BY length(block) DESC'),
  ],
])('a projection file that is %s is filled again by itself', async (_, damage) => {
  const ledger = new LedgerProcess({ env: PATIENT });
  cpSync(original.dataDir, ledger.dataDir, { recursive: true });
  damage(join(ledger.dataDir, 'projections', 'history-v1.db'));
  await ledger.start();
  // Damage that is found on use costs a 503, but never a wrong answer.
  expect(await eventually(() => answersOf(ledger), 20_000)).toEqual(answers);
  await ledger.stop();
});
