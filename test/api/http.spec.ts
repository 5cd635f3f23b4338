import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { json } from 'node:stream/consumers';
import { grantRequest, installPlugin, manifestText, ok, question, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { fetchOperation, headersOf, overHttp, type Json } from '../support/transports';
import { headOf, PATIENT } from './support/test-ledger';

const MIB = 1024 * 1024;

let ledger: LedgerProcess;
let installation: Json;

beforeAll(async () => {
  ledger = await startLedger({ env: PATIENT });
  installation = await installPlugin(ledger);
  await ok(ledger, 'grant', grantRequest(installation, 'ws'));
});

/** Sends the path and the bytes as they are, which `fetch` would not. */
async function raw(path: string, body?: string | Buffer, headers = headersOf(ledger)) {
  const method = body === undefined ? 'GET' : 'POST';
  const [response] = await once(
    httpRequest(ledger.url, { path, method, headers, agent: false }).end(body),
    'response',
  );
  return { status: response.statusCode, body: (await json(response)) as Json };
}

describe('an error', () => {
  it('is an RFC 9457 problem document', async () => {
    const response = await fetchOperation(ledger, 'grant', grantRequest(installation, 'ws'));
    expect(response.headers.get('content-type')).toBe('application/problem+json');
    expect(await response.json()).toEqual({
      type: expect.stringMatching(/^\w+:/),
      title: expect.any(String),
      status: 409,
      code: 'revision_conflict',
      detail: expect.stringContaining('expected_revision'),
      current_revision: 1,
    });
  });

  it('asks for a bearer token, and never repeats the one that it got', async () => {
    const token = 'not-the-token-'.repeat(4);
    const response = await fetchOperation(ledger, 'listKeys', {}, { token });
    expect([response.status, response.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
    expect(await response.text()).not.toContain(token);
  });

  it('is given for a token under another scheme, or in the query', async () => {
    expect(
      (await raw('/v1/keys', undefined, { authorization: `Basic ${ledger.token}` })).status,
    ).toBe(401);
    expect((await raw(`/v1/keys?access_token=${ledger.token}`, undefined, {})).status).toBe(401);
  });

  it('is a problem document for an unknown route too', async () => {
    expect(await raw('/v1/nothing')).toMatchObject({ status: 404, body: { code: 'not_found' } });
  });
});

describe('a command', () => {
  it.each([
    ['an unknown field', 'expires', '2999-01-01T00:00:00Z'],
    ['a name from the prototype', 'constructor', 'x'],
    ['a revision as text', 'expected_revision', '0'],
    ['a fractional revision', 'expected_revision', 0.5],
    ['a null revision', 'expected_revision', null],
    ['one capability in place of a list', 'capability_ids', 'host.v2.read:tasks'],
    ['no list', 'capability_ids', undefined],
    ['a number as the actor', 'actor', 7],
    ['a lone surrogate in an id', 'audit_id', 'a\ud800'],
    ['a lone surrogate in the reason', 'reason', 'a\udc00'],
  ])('with %s is refused by its name, and stores nothing', async (_, field, value) => {
    const head = await headOf(ledger);
    expect(
      await overHttp(ledger, 'grant', grantRequest(installation, 'new', { [field]: value })),
    ).toMatchObject({
      status: 400,
      code: 'invalid_request',
      body: { detail: expect.stringContaining(field) },
    });
    expect(await headOf(ledger)).toBe(head);
  });

  it('may not choose its installation id', async () => {
    const request = { ...why(), manifest: manifestText(), installation_id: 'chosen' };
    expect(await overHttp(ledger, 'install', request)).toMatchObject({ code: 'invalid_request' });
  });

  it('may have a body of 1 MiB, and not a byte more', async () => {
    const body = JSON.stringify({ ...why(), manifest: manifestText() });
    const post = async (bytes: number) =>
      (
        await fetch(`${ledger.url}/v1/installations`, {
          method: 'POST',
          headers: headersOf(ledger),
          body: body.padEnd(bytes),
        })
      ).status;
    expect([await post(MIB + 1), await post(MIB)]).toEqual([413, 201]);
  });

  it.each(['.', '..'])('reaches the workspace %s when it is percent-encoded', async (id) => {
    const { installation_id, workspace_id, ...fields } = grantRequest(installation, id);
    const path = `/v1/installations/${installation_id}/approvals/${id.replaceAll('.', '%2E')}`;
    expect((await raw(`${path}/grant`, JSON.stringify(fields))).status).toBe(200);
    expect((await raw(path)).body.approval).toMatchObject({ workspace_id });
  });
});

it.each([
  'workspace=ws',
  'limit=ten',
  'limit=1&limit=2',
  'requires_review=yes',
  'workspace_id=',
  'workspace_id=%FF',
])('refuses a list with the query %s, and does not ignore it', async (query) => {
  expect(await raw(`/v1/approvals?${query}`)).toMatchObject({
    status: 400,
    body: { code: 'invalid_request' },
  });
});

describe('a decision', () => {
  it.each([
    ['revision', '1'],
    ['revision', 1.5],
    ['revision', null],
    ['revision', 1e300],
    ['revision', true],
    ['workspace_id', ['ws']],
    ['workspace_id', 'ws\ud800'],
    ['installation_id', 7],
    ['capability_id', {}],
    ['request_digest', 1],
    ['method_digest', false],
  ])('with the %s %j is denied as malformed, with a 200', async (field, value) => {
    expect(
      await overHttp(ledger, 'authorize', question(installation, 'ws', { [field]: value })),
    ).toMatchObject({
      status: 200,
      body: {
        allowed: false,
        reason: 'malformed_request',
        receipt: { [field]: field === 'revision' ? 0 : '' },
      },
    });
  });

  it('is made for any JSON object, whatever else it holds', async () => {
    expect(await ok(ledger, 'authorize', {})).toMatchObject({ reason: 'malformed_request' });
    expect(await ok(ledger, 'authorize', question(installation, 'ws', { note: 1 }))).toMatchObject({
      allowed: true,
    });
  });

  it.each(['[]', 'null', '"text"', '{', Buffer.from('{"a":"\xff"}', 'latin1')])(
    'is refused for the body %s, which is no JSON object',
    async (body) => {
      expect(await raw('/v1/authorize', body)).toMatchObject({
        status: 400,
        body: { code: 'invalid_request' },
      });
    },
  );

  it('in a batch is denied alone if it is no object', async () => {
    const { decisions } = await ok(ledger, 'authorizeBatch', {
      requests: [null, 1, [], question(installation, 'ws')],
    });
    expect(decisions.map(({ reason }: Json) => reason)).toEqual([
      ...Array(3).fill('malformed_request'),
      '',
    ]);
  });
});
