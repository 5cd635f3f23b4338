import { setTimeout } from 'node:timers/promises';
import { IDLE_TIMEOUT_MS, REQUEST_TIMEOUT_MS } from '../../apps/ledger/src/serve/listeners';
import { ok, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { eventually } from '../support/stores/processes';
import { headersOf, RPCS } from '../support/transports';
import { describeLongForm } from './support/effort';
import { storeLongEvents } from './support/long-events';
import { eventCount, laneUse } from './support/observe';
import {
  closing,
  framedRequest,
  grpcSession,
  grpcStream,
  rawSocket,
  requestHead,
} from './support/raw-clients';

const MARGIN_MS = 25_000;
const REFLECTION = '/grpc.reflection.v1.ServerReflection/ServerReflectionInfo';

/** Each opens a connection or a call, stalls, and resolves when the server has let go of it. */
type Stalls = Record<string, (ledger: LedgerProcess) => Promise<unknown>>;

const workspace = JSON.stringify({ ...why(), workspace_id: 'never-finished' });
const workspaceMessage = framedRequest('createWorkspace', JSON.parse(workspace));

const SLOW: Stalls = {
  'HTTP headers that trickle in': (ledger) => trickle(ledger, 'GET /healthz HTTP/1.1\r\nx: '),
  'an HTTP body that trickles in': (ledger) =>
    trickle(ledger, post(ledger, { 'content-length': '100000' }) + workspace),
  'a chunked HTTP body that never ends': (ledger) =>
    trickle(ledger, `${post(ledger, { 'transfer-encoding': 'chunked' })}ffff\r\n${workspace}`),
  'a gRPC call with no token that sends no message': (ledger) =>
    closing(grpcStream(grpcSession(ledger), RPCS.authorize.path, {})),
  'a gRPC feed that sends no message': (ledger) => stallCall(ledger, 'watchEvents', Buffer.of()),
  'a gRPC call that sends half its message': (ledger) =>
    stallCall(ledger, 'createWorkspace', workspaceMessage.subarray(0, 20)),
  'a gRPC call that never closes its side': (ledger) =>
    stallCall(ledger, 'listKeys', framedRequest('listKeys', {})),
  'a refused decision stream that the client keeps open': (ledger) =>
    closing(grpcStream(grpcSession(ledger), RPCS.authorizeStream.path, {})),
};

const IDLE: Stalls = {
  'an HTTP connection that says nothing': (ledger) => rawSocket(ledger, 'HTTP').then(closing),
  'an HTTP connection after its last answer': async (ledger) => {
    const socket = await rawSocket(ledger, 'HTTP');
    socket.write(requestHead(ledger, 'GET /healthz'));
    await closing(socket);
  },
  'a gRPC connection that says nothing': (ledger) => rawSocket(ledger, 'gRPC').then(closing),
  'a gRPC connection that makes no call': (ledger) =>
    new Promise((resolve) => grpcSession(ledger).on('close', resolve)),
  'a reflection stream that asks nothing': (ledger) =>
    closing(grpcStream(grpcSession(ledger), REFLECTION, {})),
  'an HTTP feed that is not read': () =>
    unreadFeed(async (ledger) => {
      (await rawSocket(ledger, 'HTTP')).write(requestHead(ledger, 'GET /v1/events/watch'));
    }),
  'a gRPC feed that is not read': () =>
    unreadFeed((ledger) =>
      grpcStream(grpcSession(ledger), RPCS.watchEvents.path, headersOf(ledger)).end(
        framedRequest('watchEvents', {}),
      ),
    ),
};

describe('a slow request', () => endsEach(SLOW, REQUEST_TIMEOUT_MS));
// Node gives a socket that has written anything since its last check one more period.
describeLongForm('an idle client', () => endsEach(IDLE, 2 * IDLE_TIMEOUT_MS));

/** All stall at once, so that the timeout is waited for only once. */
function endsEach(stalls: Stalls, timeoutMs: number): void {
  let ledger: LedgerProcess;
  const fates = new Map<string, Promise<string>>();

  beforeAll(async () => {
    ledger = await startLedger();
    const patience = setTimeout(timeoutMs + MARGIN_MS, 'still held', { ref: false });
    for (const [name, stall] of Object.entries(stalls)) {
      fates.set(name, Promise.race([stall(ledger).then(() => 'ended', String), patience]));
    }
  });

  it.each(Object.keys(stalls))('is ended: %s', async (name) => {
    expect(await fates.get(name)).toBe('ended');
  });

  it('stores nothing, and leaves the service answering', async () => {
    expect(await eventCount(ledger)).toBe(0);
    expect(await ok(ledger, 'createWorkspace', JSON.parse(workspace))).toMatchObject({
      replayed: false,
    });
  });
}

function post(ledger: LedgerProcess, headers: Record<string, string>): string {
  return requestHead(ledger, 'POST /v1/workspaces', { headers });
}

async function trickle(ledger: LedgerProcess, start: string): Promise<void> {
  const socket = await rawSocket(ledger, 'HTTP');
  socket.write(start);
  const drip = setInterval(() => socket.write(' '), 500).unref();
  await closing(socket);
  clearInterval(drip);
}

function stallCall(ledger: LedgerProcess, name: string, bytes: Buffer): Promise<void> {
  const stream = grpcStream(grpcSession(ledger), RPCS[name].path, headersOf(ledger));
  stream.write(bytes);
  return closing(stream);
}

/** Reading would end the stall, so this watches the lane, on a ledger of its own. */
async function unreadFeed(open: (ledger: LedgerProcess) => unknown): Promise<void> {
  const ledger = await startLedger();
  await storeLongEvents(ledger, 100);
  await open(ledger);
  await eventually(async () => expect(await laneUse(ledger, 'streams')).toBe(1));
  while ((await laneUse(ledger, 'streams')) > 0) await setTimeout(1000);
}
