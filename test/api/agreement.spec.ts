import { OPERATION_NAMES, OPERATIONS, type OperationName } from '#api';
import { fieldsOf, USE_CASES } from '#ledger';
import { loadProtos, type Rpc } from '../../apps/ledger/src/grpc/protos';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { overHttp, type Json } from '../support/transports';
import { OpenApi } from './support/openapi';
import { openOverHttp } from './support/streams';
import { PATIENT } from './support/test-ledger';

const I = '/v1/installations/{installation_id}';
const A = `${I}/approvals/{workspace_id}`;
const W = '/v1/workspaces/{workspace_id}';

/** Hosts are written against these. */
const FIXED_ROUTES = [
  ...[
    '/v1/installations',
    ...['upgrade', 'tombstone', 'disable', 'enable'].map((verb) => `${I}/${verb}`),
    ...['grant', 'narrow', 'revoke', 'upgrade-review'].map((verb) => `${A}/${verb}`),
    '/v1/authorize',
    '/v1/authorize/batch',
    '/v1/authorize/explain',
    '/v1/resolve',
    '/v1/workspaces',
    `${W}/installations`,
    '/v1/releases',
    '/v1/releases/{plugin_id}/{version}/disable',
    '/v1/keys',
    '/v1/keys/{key_id}/revoke',
    '/v1/projections/{name}/rebuild',
  ].map((path) => `post ${path}`),
  ...[
    I,
    A,
    W,
    `${W}/installations`,
    ...[
      'installations',
      'approvals',
      'events',
      'events/watch',
      'events/export',
      'releases',
      'keys',
      'projections',
    ].map((path) => `/v1/${path}`),
    ...['entries', 'checkpoint', 'key', 'inclusion', 'consistency'].map(
      (path) => `/v1/log/${path}`,
    ),
  ].map((path) => `get ${path}`),
];

const rpcs = loadProtos().services.flatMap((service) => service.rpcs);
let ledger: LedgerProcess;
let openApi: OpenApi;

beforeAll(async () => {
  ledger = await startLedger({ env: PATIENT });
  openApi = await OpenApi.of(ledger);
  // The examples of proofs need a tree of two events.
  for (const name of ['install', 'createKey'] as const)
    await overHttp(ledger, name, openApi.exampleOf(name));
});

/** Each field of the request in the OpenAPI document, and whether it is required. */
function documentedFields(name: string): Record<string, boolean> {
  const { parameters, requestBody } = openApi.operations[name];
  const { properties = {}, required } = requestBody?.content['application/json'].schema ?? {};
  return Object.fromEntries([
    ...parameters.map((parameter: Json) => [parameter.name, parameter.required]),
    ...Object.keys(properties).map((field) => [field, required.includes(field)]),
  ]);
}

it('keeps the routes and the decision RPCs that hosts rely on', () => {
  const routes = Object.values(openApi.operations).map(({ method, path }) => `${method} ${path}`);
  expect(routes).toEqual(expect.arrayContaining(FIXED_ROUTES));
  expect(rpcs.map(({ path }) => path)).toEqual(
    expect.arrayContaining(
      ['Authorize', 'AuthorizeBatch', 'AuthorizeStream'].map(
        (name) => `/approval_ledger.v1.AuthorizerService/${name}`,
      ),
    ),
  );
});

describe.each(OPERATION_NAMES)('%s', (name) => {
  it('has the same fields in its proto, its use case and OpenAPI', () => {
    const { request } = rpcs.find((rpc) => rpc.name === name) as Rpc;
    const documented = documentedFields(name);
    expect(Object.keys(documented).sort()).toEqual(Object.keys(request.fields).sort());
    // A decision has no validated fields: a malformed one is denied, not refused.
    const validated = [...fieldsOf(USE_CASES[name][0])];
    expect(validated.map(([field]) => field).sort()).toEqual(
      OPERATIONS[name].effect === 'decide' ? [] : Object.keys(documented).sort(),
    );
    expect(validated.filter(([field, rule]) => !rule.optional && !documented[field])).toEqual([]);
  });

  it('has a summary, its errors, and an example that OpenAPI and the server both accept', async () => {
    const { summary, responses, parameters, requestBody } = openApi.operations[name];
    expect(summary).toMatch(/^[A-Z].{10,}/);
    expect(Object.keys(responses)).toEqual(expect.arrayContaining(['401', '403', '503']));
    const samples = [
      ...parameters.filter(({ required, example }: Json) => required || example !== undefined),
      ...Object.values<Json>(requestBody?.content ?? {}),
    ];
    expect(samples.flatMap(({ schema, example }) => openApi.faultsOf(schema, example))).toEqual([]);

    const answer = await openOverHttp(ledger, name, openApi.exampleOf(name));
    expect([400, 500]).not.toContain(answer.status);
    if (name !== 'watchEvents') openApi.expectDocumented(name, answer);
  });
});

it('shows, in its examples, the digest that the example manifest really has', async () => {
  const send = (name: OperationName) => overHttp(ledger, name, openApi.exampleOf(name));
  const { installation } = (await send('install')).body;
  expect(openApi.exampleOf('grant').manifest_digest).toBe(installation.manifest_digest);
});
