import type { OperationName } from '#api';
import { installPlugin, ok, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { RPCS, type CallOptions, type Json } from '../support/transports';
import { OpenApi } from './support/openapi';
import { openOverGrpc, openOverHttp } from './support/streams';
import { mintKey, PATIENT } from './support/test-ledger';

const SCOPES = ['authorize', 'read', 'audit', 'restrict', 'approve', 'install', 'admin'];
const ACTORS_AND_READERS = ['read', 'audit', 'restrict', 'approve', 'install'];

const anywhere = (...scopes: string[]) => ({ scopes, confined: true });
const hostOnly = (...scopes: string[]) => ({ scopes, confined: false });

/** Who is admitted to each call. Lifecycle commands are aimed at a host-wide installation. */
const ADMITTED: Record<string, { scopes: string[]; confined: boolean }> = {
  authorize: anywhere('authorize'),
  authorizeBatch: anywhere('authorize'),
  authorizeStream: anywhere('authorize'),
  resolve: anywhere('authorize'),
  install: hostOnly('install'),
  upgrade: hostOnly('install'),
  tombstone: hostOnly('install'),
  disable: hostOnly('restrict'),
  enable: hostOnly('approve'),
  grant: anywhere('approve'),
  upgradeReview: anywhere('approve'),
  narrow: anywhere('restrict'),
  revoke: anywhere('restrict'),
  getInstallation: anywhere(...ACTORS_AND_READERS),
  listInstallations: anywhere(...ACTORS_AND_READERS),
  listWorkspaceInstallations: anywhere(...ACTORS_AND_READERS),
  getApproval: anywhere(...ACTORS_AND_READERS),
  listApprovals: anywhere(...ACTORS_AND_READERS),
  listEvents: anywhere('read', 'audit'),
  watchEvents: anywhere('audit'),
  exportEvents: anywhere('audit'),
  explain: anywhere('audit'),
  readLog: hostOnly('audit'),
  getCheckpoint: hostOnly('audit'),
  getVerifierKey: hostOnly('audit'),
  proveInclusion: hostOnly('audit'),
  proveConsistency: hostOnly('audit'),
  createWorkspace: anywhere('approve'),
  installInWorkspace: anywhere('approve'),
  getWorkspace: anywhere('read', 'audit', 'approve'),
  publishRelease: hostOnly('install'),
  disableRelease: hostOnly('install', 'restrict'),
  listReleases: anywhere('read', 'audit', 'approve', 'install'),
  createKey: hostOnly('admin'),
  revokeKey: hostOnly('admin'),
  listKeys: hostOnly('admin'),
  listProjections: hostOnly('admin'),
  rebuildProjection: hostOnly('admin'),
  getMetrics: hostOnly('admin'),
  getCaller: anywhere(...SCOPES),
};

interface Caller extends CallOptions {
  readonly label: string;
  /** None if its token is not valid. */
  readonly scopes?: string[];
  readonly confined?: boolean;
}

let ledger: LedgerProcess;
let openApi: OpenApi;
let overrides: Json;
const callers: Caller[] = [];

beforeAll(async () => {
  ledger = await startLedger({ env: PATIENT });
  openApi = await OpenApi.of(ledger);
  const workspace_id = 'walked';
  await ok(ledger, 'createWorkspace', { ...why(), workspace_id, actor: 'owner-1' });
  const { installation_id } = await installPlugin(ledger);
  overrides = { installation_id, workspace_id };
  const revoked = await mintKey(ledger, SCOPES);
  await ok(ledger, 'revokeKey', { ...why(), key_id: revoked.key.key_id });
  const headers = { 'ledger-workspace': workspace_id };
  callers.push(
    { label: 'no token', token: null },
    { label: 'an unknown token', token: `${revoked.token}x` },
    { label: 'the root token, cut short', token: ledger.token.slice(0, -1) },
    { label: 'a revoked key', token: revoked.token },
    { label: 'root', scopes: SCOPES },
    { label: 'root with the header', scopes: SCOPES, headers, confined: true },
  );
  for (const scope of SCOPES) {
    const scopes = [scope];
    const { token } = await mintKey(ledger, scopes);
    const bound = await mintKey(ledger, scopes, { workspace_id });
    const person = await mintKey(ledger, scopes, { principal: 'owner-1' });
    callers.push(
      { label: scope, scopes, token },
      { label: `${scope} with the header`, scopes, token, headers, confined: true },
      { label: `${scope}, bound`, scopes, token: bound.token, confined: true },
      { label: `${scope}, a person's`, scopes, token: person.token, confined: true },
    );
  }
});

function requestOf(name: string): Json {
  const example = openApi.exampleOf(name === 'authorizeStream' ? 'authorize' : name);
  const fields = Object.entries(example).map(([field, value]) => [
    field,
    overrides[field] ?? value,
  ]);
  const own = { createKey: { scopes: ['admin'] }, publishRelease: { operations: {} } }[name];
  return { ...Object.fromEntries(fields), ...own };
}

function dueTo({ scopes, confined }: Caller, name: string): string {
  if (!scopes) return 'unauthenticated';
  const rule = ADMITTED[name];
  const hasScope = rule.scopes.some((scope) => scopes.includes(scope));
  return hasScope && (rule.confined || !confined) ? 'admitted' : 'forbidden';
}

it('has a stated scope for every route and every RPC', () => {
  const stated = Object.keys(ADMITTED).sort();
  expect([...Object.keys(openApi.operations), 'authorizeStream'].sort()).toEqual(stated);
  expect(Object.keys(RPCS).sort()).toEqual(stated);
  for (const [name, operation] of Object.entries(openApi.operations)) {
    expect([name, operation['x-agent'].scopes.toSorted()]).toEqual([
      name,
      ADMITTED[name].scopes.toSorted(),
    ]);
  }
});

describe.each([
  ['HTTP', openOverHttp, Object.keys(ADMITTED).filter((name) => name !== 'authorizeStream')],
  ['gRPC', openOverGrpc, Object.keys(ADMITTED)],
])('over %s', (_, send, names) => {
  it.each(names)('%s admits exactly the keys that it should', async (name) => {
    const outcomes = callers.map(async (caller) => {
      const { code } = await send(ledger, name as OperationName, requestOf(name), caller);
      expect(['internal', 'invalid_request', 'not_found']).not.toContain(code);
      const isTurnedAway = code === 'unauthenticated' || code === 'forbidden';
      return `${caller.label}: ${isTurnedAway ? code : 'admitted'}`;
    });
    expect(await Promise.all(outcomes)).toEqual(
      callers.map((caller) => `${caller.label}: ${dueTo(caller, name)}`),
    );
  });
});

it.each(['/healthz', '/readyz', '/openapi.json', '/docs'])('leaves %s open', async (path) => {
  const response = await fetch(ledger.url + path);
  await response.arrayBuffer();
  expect(response.status).toBe(200);
});
