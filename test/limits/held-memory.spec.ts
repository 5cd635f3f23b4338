import { setTimeout } from 'node:timers/promises';
import { LIMITS } from '#domain';
import { grantRequest, installPlugin, ok, question } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { eventually } from '../support/stores/processes';
import { headersOf, RPCS } from '../support/transports';
import './support/effort';
import { storeLongEvents } from './support/long-events';
import { laneUse, residentMiB, times } from './support/observe';
import {
  compressedFrame,
  frame,
  framedRequest,
  grpcSession,
  grpcStream,
  GZIP,
  hangUp,
  rawSocket,
  requestHead,
} from './support/raw-clients';

/** Each client below would make the service hold about twice this, if nothing limited it. */
const ALLOWED_GROWTH_MiB = 768;
const MiB = 1024 * 1024;
const PAGES = 500;
const BODIES = 1500;

const almostWhole = frame(Buffer.alloc(LIMITS.requestBytes - 5)).subarray(0, -1);

const CLIENTS: Record<string, (ledger: LedgerProcess) => unknown> = {
  'pipelines requests for full pages, and reads none': async (ledger) => {
    const socket = await rawSocket(ledger, 'HTTP');
    socket.write(requestHead(ledger, 'GET /v1/installations').repeat(PAGES));
  },
  'asks for full pages over gRPC, and reads none': (ledger) => {
    const session = grpcSession(ledger);
    const { path } = RPCS.listInstallations;
    times(PAGES, () => grpcStream(session, path, headersOf(ledger)).end(frame(Buffer.of())));
  },
  'has no valid key, and leaves many HTTP bodies unfinished': async (ledger) => {
    const headers = { 'content-length': String(LIMITS.requestBytes) };
    const head = requestHead(ledger, 'POST /v1/authorize', { token: 'alk_unknown', headers });
    for (let left = BODIES; left > 0; left--) {
      const socket = await rawSocket(ledger, 'HTTP');
      socket.write(head);
      socket.write(almostWhole);
    }
  },
  'has no valid key, and leaves many gRPC messages unfinished': (ledger) =>
    leaveCallsOpen(ledger, almostWhole),
  'has no valid key, and leaves many calls open after a message that inflates': (ledger) =>
    leaveCallsOpen(ledger, compressedFrame(Buffer.alloc(LIMITS.requestBytes)), GZIP),
};

let ledger: LedgerProcess;

beforeEach(async () => {
  ledger = await startLedger();
});

afterEach(async () => {
  hangUp();
  await ledger.stop('SIGKILL');
});

it.each(Object.keys(CLIENTS))('keeps its memory bounded when a client %s', async (name) => {
  await storeLongEvents(ledger, 13);
  const before = residentMiB(ledger);
  await CLIENTS[name](ledger);
  const peak = await peakOnceSettled();
  hangUp();

  expect(peak - before).toBeLessThan(ALLOWED_GROWTH_MiB);
  await eventually(() => ok(ledger, 'listInstallations'));
});

it('frees the places of pipelined feeds when their client leaves', async () => {
  const socket = await rawSocket(ledger, 'HTTP');
  socket.write(requestHead(ledger, 'GET /v1/events/watch').repeat(20));
  await eventually(async () => expect(await laneUse(ledger, 'streams')).toBeGreaterThan(0));
  hangUp();
  await eventually(async () => expect(await laneUse(ledger, 'streams')).toBe(0), 15_000);
});

it('stops reading a decision stream whose answers are not read', async () => {
  const installation = await installPlugin(ledger);
  await ok(ledger, 'grant', grantRequest(installation, 'acme'));
  const request = framedRequest('authorizeStream', question(installation, 'acme'));
  const burst = Buffer.concat(times(500, () => request));
  const stream = grpcStream(grpcSession(ledger), RPCS.authorizeStream.path, headersOf(ledger));

  let taken = 0;
  const write = () => new Promise((resolve) => stream.write(burst, () => resolve(true)));
  while (taken < 32 * MiB && (await Promise.race([write(), setTimeout(1000, false)]))) {
    taken += burst.length;
  }
  expect(taken).toBeGreaterThan(0);
  expect(taken).toBeLessThan(16 * MiB);
});

function leaveCallsOpen(ledger: LedgerProcess, bytes: Buffer, headers = {}): void {
  const metadata = headersOf(ledger, { token: 'alk_unknown', headers });
  for (const session of times(10, () => grpcSession(ledger))) {
    times(BODIES / 10, () => grpcStream(session, RPCS.authorize.path, metadata).write(bytes));
  }
}

/** Samples until no read is at work, and memory has not grown for a second. */
async function peakOnceSettled(): Promise<number> {
  let peak = 0;
  for (let calm = 0; calm < 5; await setTimeout(200)) {
    const resident = residentMiB(ledger);
    const isBusy = (await laneUse(ledger, 'reads')) > 1;
    calm = isBusy || resident > peak + 1 ? 0 : calm + 1;
    peak = Math.max(peak, resident);
  }
  return peak;
}
