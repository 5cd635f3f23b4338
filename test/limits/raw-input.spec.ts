import * as fc from 'fast-check';
import { OPERATION_NAMES, OPERATIONS, WORKSPACE_HEADER, type OperationName } from '#api';
import { LIMITS } from '#domain';
import { ok, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { headersOf, RPCS, type Json } from '../support/transports';
import { decisionsIn, overWire, pathOf, postBytes, sendProtobuf } from './support/any-call';
import { damaged, JSON_PIECES, pieces } from './support/damage';
import { forAll } from './support/effort';
import { eventCount } from './support/observe';
import {
  compressedFrame,
  exchange,
  frame,
  framedRequest,
  grpcSession,
  grpcStream,
  GZIP,
  outcomeOf,
  requestHead,
} from './support/raw-clients';
import { validRequest } from './support/valid-requests';

const POSTS = OPERATION_NAMES.filter((name) => OPERATIONS[name].method === 'POST');
const CALLER_HEADERS = ['authorization', WORKSPACE_HEADER, 'x-request-id', 'traceparent'];
const FAILURE = /^(internal|ledger_unavailable|reset|grpc|http)/;

let ledger: LedgerProcess;

beforeAll(async () => {
  ledger = await startLedger({ env: { LEDGER_DEADLINE_MS: '30000', LEDGER_LOG_LEVEL: 'debug' } });
  await validRequest(ledger, 'authorize');
});

afterEach(() => {
  expect(ledger.child.exitCode).toBeNull();
  const lines = ledger.output.splice(0);
  expect(lines.filter((line) => !/^\{"level":"(debug|info|warn)"/.test(line))).toEqual([]);
});

describe('HTTP', () => {
  const overLimit = `{"reason":"${'x'.repeat(LIMITS.requestBytes)}"}`;

  it.each<[string, string | Buffer, string]>([
    ['a list', '[]', 'invalid_request'],
    ['null', 'null', 'invalid_request'],
    ['cut-off JSON', '{"actor":', 'invalid_request'],
    ['not UTF-8', Buffer.from('{"actor":"\xff"}', 'latin1'), 'invalid_request'],
    ['UTF-16', Buffer.from('\ufeff{}', 'utf16le'), 'invalid_request'],
    ['lists 50,000 deep', '['.repeat(50_000) + ']'.repeat(50_000), 'invalid_request'],
    ['over 1 MiB', overLimit, 'too_large'],
  ])('refuses, on every route, a body that is %s', async (_, body, code) => {
    const before = await eventCount(ledger);
    for (const name of POSTS)
      expect([name, (await postBytes(ledger, name, body)).code]).toEqual([name, code]);
    expect(await eventCount(ledger)).toBe(before);
  });

  it.each(POSTS)('%s does not fail on a damaged body', async (name) => {
    const body = JSON.stringify(OPERATIONS[name].example);
    await checkDamaged(damaged(body, JSON_PIECES), (bytes) => postBytes(ledger, name, bytes));
  });

  it('does not fail on any header', async () => {
    const names = [...CALLER_HEADERS, 'content-type', 'content-encoding', 'last-event-id', 'host'];
    const value = fc.oneof(
      fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('latin1')),
      fc.constantFrom('', '%', '%00', 'Bearer ', 'Bearer alk_', ';', 'a/b;;', 'x'.repeat(40_000)),
    );
    const line = fc.constantFrom('POST /v1/authorize', 'GET /v1/events/watch?after=999999');
    await forAll(120, fc.tuple(line, fc.constantFrom(...names), value), ([start, name, text]) =>
      expectNoFailure(start, { [name]: text }),
    );
  });

  it('does not fail on any method, path or query', async () => {
    const syntax = pieces(...'%/?&=#;+ \\', '%00', '%ff', '%2f', '..', '//', '[]', '&limit=1', '');
    const paths = [
      ...OPERATION_NAMES.filter((name) => name !== 'watchEvents').map((name) => pathOf(name)),
      ...['/docs', '/docs/swagger-ui.css', '/openapi.json', '/readyz'],
    ];
    const target = fc.constantFrom(...paths).chain((path) => damaged(`${path}?limit=1`, syntax));
    const method = fc.constantFrom('GET', 'GET', 'POST', 'HEAD', 'PUT', 'OPTIONS', 'TRACE', 'X');
    const before = await eventCount(ledger);
    await forAll(200, fc.tuple(method, target), ([verb, path]) =>
      expectNoFailure(`${verb} ${path.toString('latin1')}`),
    );
    expect(await eventCount(ledger)).toBe(before);
  });
});

describe('gRPC', () => {
  it.each(Object.keys(RPCS))('%s does not fail on damaged protobuf', async (name) => {
    const { example } = OPERATIONS[name as OperationName] ?? OPERATIONS.authorize;
    const message = RPCS[name].requestSerialize(overWire(example));
    await checkDamaged(damaged(message), (bytes) => sendProtobuf(ledger, name, bytes));
  });

  const request = { ...why(), workspace_id: 'framed' };
  const whole = framedRequest('createWorkspace', request);

  it.each<[string, Buffer, Record<string, string>?]>([
    ['no message', Buffer.of()],
    ['a message cut short', whole.subarray(0, -1)],
    ['a frame that claims 4 GiB', Buffer.from('00ffffffff', 'hex')],
    ['a message over 1 MiB', frame(Buffer.alloc(LIMITS.requestBytes + 1))],
    ['text that is not UTF-8', Buffer.concat([whole.subarray(0, -1), Buffer.of(0xff)])],
    ['a field that runs past the message', frame(whole.subarray(5, -1))],
    ['groups 100,000 deep', frame(Buffer.alloc(100_000, 0x7b))],
    ['bad gzip', Buffer.concat([Buffer.of(1), whole.subarray(1)]), GZIP],
    ['gzip that inflates to 64 MiB', compressedFrame(Buffer.alloc(2 ** 26)), GZIP],
    ['two messages', Buffer.concat([whole, whole])],
  ])('refuses a call with %s', async (_, bytes, headers = {}) => {
    const before = await eventCount(ledger);
    const { path } = RPCS.createWorkspace;
    const stream = grpcStream(grpcSession(ledger), path, headersOf(ledger, { headers }));
    const { code } = await outcomeOf(stream.end(bytes));
    expect(code).toMatch(/^(invalid_request|too_large|grpc \d+)$/);
    expect(await eventCount(ledger)).toBe(before);
  });

  it('does not fail on any metadata', async () => {
    const session = grpcSession(ledger);
    const name = fc.constantFrom(...CALLER_HEADERS, 'x-bin', 'user-agent');
    const value = fc.oneof(fc.string(), fc.constantFrom('%', '%00', 'é', 'Bearer alk_'));
    await forAll(60, fc.dictionary(name, value), async (headers) => {
      const stream = grpcStream(session, RPCS.authorize.path, headersOf(ledger, { headers }));
      const { code } = await outcomeOf(stream.end(frame(Buffer.of())));
      expect(['ok', 'unauthenticated', 'invalid_request']).toContain(code);
    });
  });
});

it('refuses any cursor but the one that it gave', async () => {
  await validRequest(ledger, 'authorize');
  const { next_cursor } = await ok(ledger, 'listEvents', { limit: 1 });
  const cursors = damaged(next_cursor, pieces(...'019az.-_ ', '')).filter(
    ({ length }) => length > 0,
  );
  await forAll(60, cursors, async (cursor) => {
    const refusal = ok(ledger, 'listEvents', { limit: 1, cursor: String(cursor) });
    await expect(refusal).rejects.toThrow('invalid_cursor');
  });
  expect((await ok(ledger, 'listEvents', { cursor: next_cursor })).items[0].sequence).toBe(2);
});

/** Damage can leave a request valid, and then it may be stored. No example names a real approval. */
async function checkDamaged(
  requests: fc.Arbitrary<Buffer>,
  send: (bytes: Buffer) => Promise<{ code: string; body?: Json }>,
): Promise<void> {
  let stored = await eventCount(ledger);
  await forAll(8, requests, async (bytes) => {
    const outcome = await send(bytes);
    expect(outcome.code).not.toMatch(FAILURE);
    expect(decisionsIn(outcome).filter(({ allowed }) => allowed)).toEqual([]);
    if (outcome.body?.replayed === false) stored = Math.max(stored, outcome.body.sequence);
  });
  expect(await eventCount(ledger)).toBe(stored);
}

async function expectNoFailure(line: string, headers: Record<string, string> = {}): Promise<void> {
  const head = requestHead(ledger, line, { headers: { connection: 'close', ...headers } });
  const answer = await exchange(ledger, Buffer.from(head, 'latin1'));
  expect(answer).toMatch(/^HTTP\/1\.1 [234]\d\d /);
  expect(answer).not.toContain('"allowed":true,"');
}
