import { once } from 'node:events';
import { constants } from 'node:http2';
import { setImmediate } from 'node:timers/promises';
import { status } from '@grpc/grpc-js';
import { service as health } from 'grpc-health-check';
import { LIMITS } from '#domain';
import { eventCount } from '../limits/support/observe';
import {
  compressedFrame,
  frame,
  framedRequest,
  grpcSession,
  grpcStream,
  GZIP,
  outcomeOf,
} from '../limits/support/raw-clients';
import { why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import {
  answerOfGrpcError,
  grpcClient,
  headersOf,
  overGrpc,
  overHttp,
  RPCS,
  type CallOptions,
} from '../support/transports';
import { openDecisionStream } from './support/streams';
import { PATIENT } from './support/test-ledger';

let ledger: LedgerProcess;

beforeAll(async () => {
  ledger = await startLedger({ env: PATIENT });
});

const start = (path: string, options?: CallOptions) =>
  grpcStream(grpcSession(ledger), path, headersOf(ledger, options));

const newWorkspace = () =>
  framedRequest('createWorkspace', { ...why(), workspace_id: why().audit_id });

it('answers not_found for a method that does not exist', async () => {
  const { code } = await outcomeOf(start('/approval_ledger.v1.Nothing/At').end(newWorkspace()));
  expect(code).toBe('not_found');
});

it.each([{ 'content-type': 'application/json' }, { ':method': 'PUT' }])(
  'refuses a request that is not gRPC, with %j',
  async (headers) => {
    const stream = start(RPCS.createWorkspace.path, { headers }).end(newWorkspace());
    expect((await once(stream, 'response'))[0][':status']).toBe(415);
  },
);

it('takes a message that comes a byte at a time', async () => {
  const stream = start(RPCS.createWorkspace.path);
  for (const byte of newWorkspace())
    await new Promise((sent) => stream.write(Buffer.of(byte), sent));
  expect((await outcomeOf(stream.end())).code).toBe('ok');
});

it.each(['reset', 'cut off'])('stores nothing of a call that is %s before its end', async (how) => {
  const before = await eventCount(ledger);
  const session = grpcSession(ledger);
  const stream = grpcStream(session, RPCS.createWorkspace.path, headersOf(ledger));
  await new Promise((sent) => stream.write(newWorkspace(), sent));
  await new Promise((answered) => session.ping(answered));
  if (how === 'reset') stream.destroy();
  else session.destroy(undefined, constants.NGHTTP2_CANCEL);
  await setImmediate();
  // A command sent afterwards on the same listener is stored no earlier than that one would be.
  expect((await outcomeOf(start(RPCS.createWorkspace.path).end(newWorkspace()))).code).toBe('ok');
  expect(await eventCount(ledger)).toBe(before + 1);
});

it.each([
  [undefined, 'too_large'],
  ['alk_unknown', 'unauthenticated'],
])('refuses a large message at its prefix, for the token %s with %s', async (token, code) => {
  const stream = start(RPCS.createWorkspace.path, { token });
  stream.write(frame(Buffer.alloc(LIMITS.requestBytes + 1)).subarray(0, 5));
  expect((await outcomeOf(stream)).code).toBe(code);
});

it('refuses a compressed message, and says what it accepts', async () => {
  const stream = start(RPCS.authorize.path, { headers: GZIP }).end(compressedFrame(Buffer.of()));
  expect((await once(stream, 'response'))[0]).toMatchObject({
    'grpc-status': String(status.UNIMPLEMENTED),
    'grpc-accept-encoding': 'identity',
  });
});

it("keeps any text in an error's message", async () => {
  const request = { ...why(), manifest: 'id: "100% \\u00e9\\U0001F600"\n"é%41😀": [' };
  const fields = { ...why(), installation_id: 'none', workspace_id: 'ws', expected_revision: 0 };
  const grant = { ...fields, manifest_digest: 'x', capability_ids: ['é%41😀'] };
  for (const [name, sent] of [['install', request] as const, ['grant', grant] as const]) {
    const { detail } = (await overHttp(ledger, name, sent)).body;
    expect((await overGrpc(ledger, name, sent)).body.detail).toBe(detail);
  }
  expect((await overGrpc(ledger, 'grant', grant)).body.detail).toContain('é%41😀');
});

describe('a decision stream', () => {
  it('answers more requests in one write than a batch may hold', async () => {
    const count = 3 * LIMITS.batchRequests;
    const stream = start(RPCS.authorizeStream.path).end(Buffer.alloc(5 * count));
    const { code, message } = await outcomeOf(stream);
    const one = await outcomeOf(start(RPCS.authorize.path).end(frame(Buffer.of())));
    expect([code, message.length + 5]).toEqual(['ok', count * (one.message.length + 5)]);
  });

  it('answers what came before a request that is too large, and then ends', async () => {
    const stream = openDecisionStream(ledger);
    const reasons: string[] = [];
    stream.on('data', ({ reason }) => reasons.push(reason)).write({});
    stream.write({ request_digest: 'x'.repeat(LIMITS.requestBytes) });
    const [error] = await once(stream, 'error');
    expect([reasons, answerOfGrpcError(error).code]).toEqual([['malformed_request'], 'too_large']);
  });

  it('fails if it ends inside a message', async () => {
    const stream = start(RPCS.authorizeStream.path).end(newWorkspace().subarray(0, -1));
    expect((await outcomeOf(stream)).code).toBe('invalid_request');
  });
});

it('refuses a health check that is not protobuf', async () => {
  const { code } = await outcomeOf(start(health.Check.path).end(frame(Buffer.of(0x1f))));
  expect(code).toBe(`grpc ${status.INVALID_ARGUMENT}`);
});

it('ends a health watch when it stops', async () => {
  const { path, requestSerialize, responseDeserialize } = health.Watch;
  const client = grpcClient(ledger);
  const watch = client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, {});
  expect(await once(watch, 'data')).toEqual([{ status: 'SERVING' }]);
  const [[error], exitCode] = await Promise.all([once(watch, 'error'), ledger.stop()]);
  expect([answerOfGrpcError(error).code, exitCode]).toEqual(['ledger_unavailable', 0]);
});
