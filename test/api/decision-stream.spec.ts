import type { ServiceError } from '@grpc/grpc-js';
import { grantRequest, installPlugin, ok, question, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { eventually } from '../support/stores/processes';
import { answerOfGrpcError, fetchOperation, type Json } from '../support/transports';
import { STATUSES } from './support/statuses';
import { openDecisionStream, openOverGrpc } from './support/streams';
import { mintKey, PATIENT } from './support/test-ledger';

let ledger: LedgerProcess;
let installation: Json;

beforeAll(async () => {
  ledger = await startLedger({ env: PATIENT });
  installation = await installPlugin(ledger);
  await ok(ledger, 'grant', grantRequest(installation, 'ws'));
});

function converse(token?: string) {
  const stream = openDecisionStream(ledger, { token });
  const answers = stream[Symbol.asyncIterator]();
  const ask = async (request: Json) => {
    stream.write(request);
    return (await answers.next()).value;
  };
  return { ask, end: () => stream.end() && answers.next() };
}

it('answers in request order, denies a malformed request alone, and ends when the caller does', async () => {
  const stream = openDecisionStream(ledger);
  const revisions = Array.from({ length: 2500 }, (_, index) => index);
  for (const revision of revisions)
    stream.write(question(installation, revision === 7 ? '' : 'ws', { revision }));
  const decisions = await stream.end().toArray();
  expect(decisions.map(({ receipt }) => receipt.revision)).toEqual(revisions);
  expect([1, 7, 8].map((index) => decisions[index].reason)).toEqual([
    '',
    'malformed_request',
    'stale_capability_revision',
  ]);
});

it('reflects each command that was answered before the request was sent', async () => {
  const { ask, end } = converse();
  const { installation_id } = installation;
  for (let revision = 1; revision < 30; revision += 2) {
    const asked = question(installation, 'fresh', { revision });
    const granted = await ok(
      ledger,
      'grant',
      grantRequest(installation, 'fresh', { expected_revision: revision - 1 }),
    );
    expect(await ask(asked)).toMatchObject({ allowed: true, sequence: granted.sequence });
    await ok(ledger, 'revoke', { ...why(), installation_id, workspace_id: 'fresh' });
    expect(await ask(asked)).toMatchObject({ allowed: false, reason: 'capability_revoked' });
  }
  await end();
});

it('ends, with no further decision, once its key is revoked', async () => {
  const { key, token } = await mintKey(ledger, ['authorize']);
  const { ask } = converse(token);
  expect(await ask(question(installation, 'ws'))).toMatchObject({ allowed: true });
  await ok(ledger, 'revokeKey', { ...why(), key_id: key.key_id });
  expect(
    await ask(question(installation, 'ws')).catch((error: ServiceError) =>
      answerOfGrpcError(error),
    ),
  ).toMatchObject({ code: 'unauthenticated', status: 16 });
});

it("keeps to its key's workspace", async () => {
  const { token } = await mintKey(ledger, ['authorize'], { workspace_id: 'elsewhere' });
  const { ask, end } = converse(token);
  expect(await ask(question(installation, 'ws'))).toMatchObject({
    reason: 'missing_capability_approval',
  });
  await end();
});

it('answers overloaded on both transports while 1,024 streams are open, and recovers', async () => {
  // An address spelled otherwise gets a connection of its own, with room for another stream.
  const second = { ...ledger, token: ledger.token, grpcAddress: `ipv4:${ledger.grpcAddress}` };
  const streams = Array.from({ length: 1024 }, () => openDecisionStream(ledger));
  try {
    await Promise.all(
      streams.map(
        (stream) =>
          new Promise((resolve, reject) =>
            stream.once('data', resolve).on('error', reject).write({}),
          ),
      ),
    );
    const response = await fetchOperation(ledger, 'watchEvents');
    expect([response.status, response.headers.get('retry-after')]).toEqual([
      STATUSES.overloaded.HTTP,
      '1',
    ]);
    expect(await response.json()).toMatchObject({ code: 'overloaded' });
    expect(await openOverGrpc(second, 'watchEvents', {})).toMatchObject({
      code: 'overloaded',
      status: STATUSES.overloaded.gRPC,
    });
  } finally {
    for (const stream of streams) stream.end();
  }
  await eventually(async () =>
    expect(await openOverGrpc(second, 'watchEvents', {})).toMatchObject({ code: undefined }),
  );
});
