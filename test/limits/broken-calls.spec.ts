import { connect, constants, type ClientHttp2Session } from 'node:http2';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { startLedger } from '../support/ledger-process';
import { eventually } from '../support/stores/processes';
import { headersOf, overGrpc, RPCS, type Json } from '../support/transports';
import { forAll } from './support/effort';
import { laneUse } from './support/observe';
import { grpcStream } from './support/raw-clients';

const PATHS = [
  ...['authorize', 'authorizeStream', 'watchEvents', 'readLog'].map((name) => RPCS[name].path),
  '/grpc.health.v1.Health/Watch',
  '/grpc.reflection.v1.ServerReflection/ServerReflectionInfo',
  '/no/such',
];

/** Empty, a thousand empty, cut short, a reflection request, compressed, huge, not protobuf. */
const CHUNKS = [
  '0000000000',
  '00'.repeat(5000),
  '000000',
  '00000000023a00',
  '0100000000',
  '00ffffffff',
  '00000000011f',
].map((hex) => Buffer.from(hex, 'hex'));

const calls = fc.record({
  method: fc.constantFrom('POST', 'POST', 'PUT'),
  path: fc.constantFrom(...PATHS),
  chunks: fc.array(fc.constantFrom(...CHUNKS), { maxLength: 3 }),
  ends: fc.boolean(),
  reads: fc.boolean(),
  lastsMs: fc.nat(8),
  reset: fc.constantFrom(constants.NGHTTP2_NO_ERROR, constants.NGHTTP2_CANCEL),
});

const connections = fc.record({
  initialWindowSize: fc.constantFrom(0, 10, 65_535),
  calls: fc.array(calls, { minLength: 1, maxLength: 10, size: 'max' }),
  saysGoodbye: fc.boolean(),
});

it('keeps nothing of gRPC calls that are broken off at any point', async () => {
  const ledger = await startLedger({ env: { LEDGER_DEADLINE_MS: '30000' } });
  const breakOff = async (session: ClientHttp2Session, call: Json) => {
    const stream = grpcStream(session, call.path, { ...headersOf(ledger), ':method': call.method });
    if (call.reads) stream.resume();
    for (const chunk of call.chunks) stream.write(chunk);
    if (call.ends) stream.end();
    await setTimeout(call.lastsMs);
    stream.close(call.reset);
  };
  await forAll(150, connections, async ({ initialWindowSize, calls, saysGoodbye }) => {
    const session = connect(`http://${ledger.grpcAddress}`, { settings: { initialWindowSize } });
    await new Promise((resolve) => session.on('error', resolve).on('remoteSettings', resolve));
    await Promise.all(calls.map((call) => breakOff(session, call)));
    await new Promise((answered) => session.ping(answered));
    if (saysGoodbye) session.goaway();
    await setTimeout(5);
    session.destroy();
  });

  await eventually(async () => expect(await laneUse(ledger, 'streams')).toBe(0));
  expect((await overGrpc(ledger, 'listKeys')).code).toBeUndefined();
  // A connection that it still held would keep it from stopping.
  expect(await Promise.race([ledger.stop(), setTimeout(5000, 'held', { ref: false })])).toBe(0);
});
