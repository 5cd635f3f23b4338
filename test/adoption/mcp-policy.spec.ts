import { OPERATION_NAMES, OPERATIONS, SCOPES } from '#api';
import { ok, question, READ_TASKS, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { runCli } from '../support/run-cli';
import { freePort } from '../support/stores/processes';
import type { Json } from '../support/transports';
import { connectAgent, type Agent } from './agent';
import { approvedPlugin, httpServer, tokenWith } from './fixtures';

const HOST = ['--host', '--allow-admin'];

let ledger: LedgerProcess;
let token: string;
let bound: Agent;
let widest: Agent;

const documentOf = async (): Promise<Json> => (await fetch(`${ledger.url}/openapi.json`)).json();

beforeAll(async () => {
  ledger = await startLedger();
  token = await tokenWith(ledger, SCOPES);
  [bound, widest] = await Promise.all([
    connectAgent(ledger.url, token, '--workspace', 'acme', '--allow-write'),
    connectAgent(ledger.url, token, ...HOST, '--allow-write'),
  ]);
});

test.each<[string, string[], () => Json, RegExp]>([
  ['the root token', HOST, () => ({ LEDGER_TOKEN: ledger.token }), /root token/],
  ['only a token file', HOST, () => ({ LEDGER_TOKEN: '' }), /token file is never used/],
  ['a wrong token', HOST, () => ({ LEDGER_TOKEN: 'wrong' }), /token/],
  ['no boundary', [], () => ({}), /--workspace/],
  ['--host alone', ['--host'], () => ({}), /both --host and --allow-admin/],
  ['two boundaries', [...HOST, '--workspace', 'acme'], () => ({}), /cannot be used with/],
  [
    'no ledger to ask',
    HOST,
    async () => ({ LEDGER_URL: `http://127.0.0.1:${await freePort()}` }),
    /cannot reach/,
  ],
])('it does not start with %s', async (_, flags, changes, message) => {
  const env = { LEDGER_URL: ledger.url, LEDGER_DATA_DIR: ledger.dataDir, LEDGER_TOKEN: token };
  const result = await runCli(['mcp', ...flags], { env: { ...env, ...(await changes()) } });
  expect(result).toMatchObject({ stdout: '', stderr: expect.stringMatching(message) });
  expect(result.code).not.toBe(0);
});

test('with every scope and flag, its only writes take authority away', async () => {
  expect(widest.writes).toEqual(['disable', 'disableRelease', 'narrow', 'revoke']);
  const withheld = OPERATION_NAMES.filter((name) => !widest.names.includes(name));
  expect(withheld).toEqual(expect.arrayContaining(['grant', 'enable', 'createKey', 'readLog']));
  for (const name of withheld) {
    const { error } = await widest.call(name, OPERATIONS[name].example);
    expect(error).toMatchObject({ code: 'not_offered', detail: expect.stringMatching(/never/) });
  }
  expect((await widest.call('constructor')).error.code).toBe('not_offered');
});

test("a tool has the document's schema, and annotations", async () => {
  const { post } = (await documentOf()).paths[OPERATIONS.narrow.path];
  const { properties, required } = post.requestBody.content['application/json'].schema;
  expect(bound.tools.find(({ name }) => name === 'narrow')).toMatchObject({
    inputSchema: {
      properties: { ...properties, installation_id: post.parameters[0].schema },
      required: ['installation_id', 'workspace_id', ...required],
      additionalProperties: false,
    },
    annotations: { readOnlyHint: false, destructiveHint: true },
  });
});

test('it only reads without --allow-write', async () => {
  const reader = await connectAgent(ledger.url, token, '--workspace', 'acme');
  const { installation_id } = await approvedPlugin(ledger, 'acme');
  const pair = { installation_id, workspace_id: 'acme' };
  expect(reader.writes).toEqual([]);
  expect((await reader.call('revoke', { ...why(), ...pair })).error.detail).toMatch(/allow-write/);
  expect((await reader.call('getApproval', pair)).data.approval.state).toBe('active');
});

test("flags replace neither a key's scopes nor its confinement", async () => {
  const narrow = await tokenWith(ledger, ['audit'], { workspace_id: 'acme' });
  const agent = await connectAgent(ledger.url, narrow, ...HOST, '--allow-write');
  expect(agent.writes).toEqual([]);
  expect(agent.names).toContain('explain');
  for (const name of ['getCheckpoint', 'authorize']) expect(agent.names).not.toContain(name);
});

test('a bound connection narrows and revokes in its workspace, with review fields', async () => {
  const { installation_id } = await approvedPlugin(ledger, 'acme');
  const pair = { installation_id, workspace_id: 'acme' };
  const narrow = { ...why(), ...pair, expected_revision: 1, capability_ids: [READ_TASKS] };
  expect((await bound.call('narrow', { ...narrow, audit_id: null })).error.detail).toMatch(/audit/);
  expect((await bound.call('narrow', narrow)).data.approval.revision).toBe(2);
  expect((await bound.call('narrow', narrow)).data.replayed).toBe(true);
  const stale = await bound.call('revoke', { ...why(), ...pair, expected_revision: 1 });
  expect(stale.error).toMatchObject({ code: 'revision_conflict', current_revision: 2 });
  await bound.call('revoke', { ...why(), ...pair });
  const { data } = await bound.call('authorize', question(pair, 'acme'));
  expect(data.reason).toBe('capability_revoked');
});

test('a bound connection reaches neither another workspace nor the host', async () => {
  const { installation_id } = await approvedPlugin(ledger, 'other');
  const pair = { installation_id, workspace_id: 'other' };
  const disable = { ...why(), installation_id };
  expect((await bound.call('listApprovals', { installation_id })).data.items).toEqual([]);
  expect((await bound.call('revoke', { ...why(), ...pair })).error.code).toMatch(/not_found/);
  expect((await bound.call('disable', disable)).error.code).toBe('forbidden');
  expect((await bound.call('listKeys')).error.code).toBe('not_offered');
  expect((await ok(ledger, 'authorize', question(pair, 'other'))).allowed).toBe(true);
  expect((await widest.call('disable', disable)).data.installation.status).toBe('disabled');
});

test('a document cannot offer what is unknown, unclassified or misclassified', async () => {
  const document = await documentOf();
  const post = (name: keyof typeof OPERATIONS) => document.paths[OPERATIONS[name].path].post;
  post('grant')['x-agent'].excluded = null;
  Object.assign(post('createKey')['x-agent'], { excluded: null, writes: false });
  delete post('narrow')['x-agent'];
  document.paths['/v1/new'] = { post: { ...post('revoke'), operationId: 'somethingNew' } };
  const caller = await ok(ledger, 'getCaller', {}, { token });
  const asked: unknown[] = [];
  const url = await httpServer((request, response) => {
    asked.push(request.url);
    response.end(JSON.stringify(request.url === '/v1/caller' ? caller : document));
  });
  const agent = await connectAgent(url, token, ...HOST, '--allow-write');
  expect(agent.names).toEqual(widest.names.filter((name) => name !== 'narrow'));
  for (const name of ['grant', 'createKey', 'narrow', 'somethingNew'])
    expect((await agent.call(name)).error.code).toBe('not_offered');
  expect(asked).toEqual(['/v1/caller', '/openapi.json']);
});

test("every read is answered in its tool's output schema", async () => {
  const { installation_id } = await approvedPlugin(ledger, 'acme');
  for (const name of ['createWorkspace', 'publishRelease', 'installInWorkspace'] as const)
    await ok(ledger, name, OPERATIONS[name].example);
  const reads = OPERATION_NAMES.filter((name) => widest.names.includes(name)).filter(
    (name) => !widest.writes.includes(name) && name !== 'watchEvents',
  );
  expect(reads.length).toBeGreaterThan(15);
  for (const name of reads) {
    const { example } = OPERATIONS[name];
    const request = 'installation_id' in example ? { ...example, installation_id } : example;
    expect([name, await widest.call(name, request)]).toMatchObject([name, { data: {} }]);
  }
});
