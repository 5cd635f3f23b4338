import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { OPERATION_NAMES } from '#api';
import { LedgerClient, LedgerRefusal, type OperationName } from '#client';
import { grantRequest, manifestText, question, READ_TASKS, why } from '../support/examples';
import { startLedger, temporaryDirectory, type LedgerProcess } from '../support/ledger-process';
import { makeCertificates } from '../support/stores/certificates';
import { eventually } from '../support/stores/processes';
import type { Json } from '../support/transports';
import { all, approvedPlugin, tokenWith } from './fixtures';

const by = { actor: 'operator', reason: 'a test' };

let ledger: LedgerProcess;
let client: LedgerClient;

beforeAll(async () => {
  ledger = await startLedger();
  client = new LedgerClient({ url: ledger.url, token: ledger.token });
});

test('every operation has a method that works', async () => {
  const called = new Set(['watchEvents', 'readLog']);
  const gives = async (name: OperationName, request: Json, expected: Json): Promise<Json> => {
    called.add(name);
    const answer = await (client as Json)[name](request);
    expect({ [name]: answer }).toMatchObject({ [name]: expected });
    return answer;
  };
  const approval = (fields: Json) => ({ approval: fields });
  const status = (status: string) => ({ installation: { status } });
  const id = 'story';
  const workspace_id = 'story-workspace';

  const manifest = manifestText({ id });
  const { installation } = await gives('install', { ...by, manifest }, status('enabled'));
  const { installation_id } = installation;
  const pair = { installation_id, workspace_id };
  const asked = question(installation, workspace_id);
  await gives('grant', grantRequest(installation, workspace_id), approval({ revision: 1 }));
  await gives('authorize', asked, { allowed: true });
  await gives('authorizeBatch', { requests: [asked] }, { decisions: [{ allowed: true }] });
  await gives('explain', asked, { allowed: true, conferred_by: expect.any(Number) });
  const kept = { ...by, ...pair, capability_ids: [READ_TASKS] };
  await gives('narrow', { ...kept, expected_revision: 1 }, approval({ revision: 2 }));
  const next = manifestText({ id, version: '2.0.0', write: [] });
  const own = { ...by, installation_id };
  const upgrade = { ...own, expected_revision: 1, manifest: next };
  const upgraded = await gives('upgrade', upgrade, { changes: { approvals_to_review: 1 } });
  await gives('listApprovals', { ...pair, requires_review: true }, { items: [pair] });
  const review = { ...kept, manifest_digest: upgraded.installation.manifest_digest };
  await gives('upgradeReview', { ...review, expected_revision: 2 }, approval({ revision: 3 }));
  await gives('revoke', { ...by, ...pair }, approval({ revision: 4 }));
  await gives('getApproval', pair, approval({ state: 'revoked' }));
  await gives('disable', own, status('disabled'));
  await gives('enable', { ...own, expected_revision: 3 }, status('enabled'));
  await gives('tombstone', own, status('uninstalled'));
  await gives('getInstallation', { installation_id }, status('uninstalled'));
  await gives('listInstallations', { plugin_id: id }, { items: [{ installation_id }] });

  const release = { plugin_id: id, version: '1.0.0' };
  const workspace = { workspace: { workspace_id, owner_id: 'operator' } };
  await gives('createWorkspace', { ...by, workspace_id }, workspace);
  await gives('getWorkspace', { workspace_id }, workspace);
  const operations = { list: [READ_TASKS] };
  await gives('publishRelease', { ...by, manifest, operations }, { release });
  await gives('listReleases', { plugin_id: id }, { items: [release] });
  const pin = { plugin_id: id, version_constraint: '^1.0.0', capability_ids: [READ_TASKS] };
  await gives('installInWorkspace', { ...by, workspace_id, ...pin }, { installation: release });
  await gives('listWorkspaceInstallations', { workspace_id }, { items: [release] });
  await gives('resolve', { workspace_id, ...release, operation: 'list' }, { release });
  await gives('disableRelease', { ...by, ...release }, { release, replayed: false });

  const minted = { token: expect.any(String) };
  const { key } = await gives('createKey', { ...by, name: 'reader', scopes: ['read'] }, minted);
  const { key_id } = key;
  await gives('revokeKey', { ...by, key_id }, { key: { key_id } });
  await gives('listKeys', undefined, { items: expect.arrayContaining([expect.anything()]) });
  await gives('getCaller', undefined, { key_id: 'root' });

  await gives('listEvents', { ...pair, type: 'narrow' }, { items: [{ after_revision: 2 }] });
  const page = { csv: expect.stringContaining(installation_id), next_cursor: expect.any(String) };
  await gives('exportEvents', { installation_id, limit: 1 }, page);
  await gives('getCheckpoint', undefined, { checkpoint: expect.stringContaining('\n\n— ') });
  await gives('getVerifierKey', undefined, { verifier_key: expect.stringContaining('+') });
  await gives('proveInclusion', { sequence: 1, size: 2 }, { hashes: [expect.any(String)] });
  await gives('proveConsistency', { from: 1, to: 2 }, { hashes: [expect.any(String)] });
  await gives('getMetrics', undefined, { metrics: expect.stringContaining('# TYPE') });
  const history = expect.objectContaining({ name: 'history' });
  await gives('listProjections', undefined, { items: expect.arrayContaining([history]) });
  await gives('rebuildProjection', { name: 'history' }, { projection: history });

  const events = await all(client.events());
  expect((await all(client.readLog())).flat()).toHaveLength(events.length);
  const feed = client.watchEvents();
  expect((await feed.next()).value).toEqual({ event: events[0], sequence: 1 });
  await feed.return(undefined);
  expect([...called].sort()).toEqual([...OPERATION_NAMES].sort());
});

describe('iterators', () => {
  beforeAll(async () => {
    const workspace_id = 'paged';
    await client.createWorkspace({ ...by, workspace_id });
    for (const plugin_id of ['paged-1', 'paged-2', 'paged-3']) {
      await client.publishRelease({ ...by, manifest: manifestText({ id: plugin_id }) });
      const pin = { plugin_id, version_constraint: '*', capability_ids: [] };
      await client.installInWorkspace({ ...by, workspace_id, ...pin });
      await tokenWith(ledger, ['read']);
    }
  });

  test.each([
    ['installations', 'listInstallations', {}],
    ['approvals', 'listApprovals', { workspace_id: 'paged' }],
    ['events', 'listEvents', {}],
    ['workspaceInstallations', 'listWorkspaceInstallations', { workspace_id: 'paged' }],
    ['releases', 'listReleases', {}],
    ['keys', 'listKeys', {}],
  ])('%s goes through every page', async (iterator, list, filter) => {
    const { items } = await (client as Json)[list](filter);
    expect(items.length).toBeGreaterThan(2);
    expect(await all((client as Json)[iterator]({ ...filter, limit: 2 }))).toEqual(items);
  });
});

test.each(['..', '.', 'a/b', '%2e%2e', 'a b+c', '?x=1&y#z', 'é😀', '{workspace_id}', '$&', 'a;b'])(
  'the id %j is the same in a path, a query and a confinement',
  async (workspace_id) => {
    const { installation } = await client.install({ ...by, manifest: manifestText() });
    const { installation_id } = installation;
    await client.grant(grantRequest(installation, workspace_id));
    const confined = new LedgerClient({ ...ledger, token: ledger.token, workspace: workspace_id });
    const pair = { installation_id, workspace_id };
    expect((await client.getApproval(pair)).approval).toMatchObject(pair);
    expect(await all(client.approvals({ workspace_id }))).toMatchObject([pair]);
    expect(await all(confined.approvals())).toMatchObject([pair]);
  },
);

describe('errors', () => {
  test('a refusal has its code, its facts and the audit id', async () => {
    const installation = await approvedPlugin(ledger, 'acme');
    const again = grantRequest(installation, 'acme');
    const error = await client.grant(again).catch((error) => error);
    expect(error).toBeInstanceOf(LedgerRefusal);
    expect(error).toMatchObject({
      code: 'revision_conflict',
      auditId: again.audit_id,
      problem: { status: 409, current_revision: 1 },
    });
  });

  test.each<[string, OperationName, Json, string]>([
    ['an unknown id', 'getInstallation', { installation_id: 'none' }, 'installation_not_found'],
    ['an empty id', 'getInstallation', { installation_id: '' }, 'invalid_request'],
    ['a missing id', 'getInstallation', {}, 'invalid_request'],
    ['a lone surrogate', 'getWorkspace', { workspace_id: '\ud800' }, 'invalid_request'],
    ['a misspelt filter', 'listApprovals', { workspace: 'acme' }, 'invalid_request'],
    ['a huge body', 'install', { ...why(), manifest: 'x'.repeat(3_000_000) }, 'too_large'],
  ])('%s is a refusal', async (_, name, request, code) => {
    await expect((client as Json)[name](request)).rejects.toMatchObject({ code });
  });

  test.each([
    [{ url: 'localhost:7420', token: 'token' }, /url must start with http/],
    [{ token: undefined }, /token is missing/],
    [{ token: 'two\nlines' }, /not visible ASCII/],
  ])('the options %j are refused at once', (options: Json, message) => {
    expect(() => new LedgerClient(options)).toThrow(message);
  });
});

test("the caller's request id reaches the ledger's log", async () => {
  const headers = { 'x-request-id': 'from-the-host' };
  await client.install({ ...by, manifest: manifestText() }, { headers });
  await eventually(() => expect(ledger.output.join('\n')).toContain('from-the-host'), 10_000);
});

test('over TLS it trusts the given authority, and no other', async () => {
  const { caFile, certificateFile, keyFile } = makeCertificates(temporaryDirectory());
  const env = { LEDGER_TLS_CERT_FILE: certificateFile, LEDGER_TLS_KEY_FILE: keyFile };
  const { url, token } = await startLedger({ env });
  const trusting = new LedgerClient({ url, token, ca: readFileSync(caFile) });
  expect(url).toMatch(/^https:/);
  expect(await trusting.getCaller()).toMatchObject({ key_id: 'root' });
  await expect(new LedgerClient({ url, token }).getCaller()).rejects.toMatchObject({
    name: 'LedgerUnreachable',
    transient: false,
  });
});

test('importing it loads no dependency or server code, and using it keeps no process alive', () => {
  const root = resolve(__dirname, '../..');
  const script = `
    const { LedgerClient } = require('approval-ledger/client');
    const [url, token] = process.argv.slice(1);
    new LedgerClient({ url, token }).getCaller()
      .then(() => console.log(JSON.stringify(Object.keys(require.cache))));`;
  const output = execFileSync(process.execPath, ['-e', script, '--', ledger.url, ledger.token], {
    cwd: root,
    // Less than the time for which an idle connection is kept.
    timeout: 25_000,
  });
  const loaded: string[] = JSON.parse(output.toString());
  const packages = loaded.map((file) => relative(root, file).split('/', 3).join('/'));
  expect(new Set(packages)).toEqual(new Set(['dist/libs/client', 'dist/libs/api']));
});
