import { Writer } from 'protobufjs';
import type { OperationName } from '#api';
import { headersOf, RPCS, type Endpoint, type Json } from '../../support/transports';
import { postBytes } from './any-call';
import { SOAK } from './effort';
import { times } from './observe';
import { frame, grpcSession, grpcStream, outcomeOf } from './raw-clients';

/**
 * A call takes a place for each 4 KiB. Fewer, padded calls fill a lane, so that a flood ends well
 * inside the longest deadline.
 */
export const PLACES_PER_CALL = SOAK ? 4 : 32;

const PADDING = ' '.repeat((PLACES_PER_CALL - 1) * 4096);
/** Field 1000, which no message has. */
const PADDING_FIELD = Writer.create().uint32(8002).string(PADDING).finish();
const SPARE_CLIENTS = 16;

type Sender = (request: Json) => Promise<{ code: string }>;

export function paddedHttp(ledger: Endpoint, name: OperationName): Sender {
  return (request) => postBytes(ledger, name, JSON.stringify(request) + PADDING, request);
}

export function paddedGrpc(ledger: Endpoint, name: OperationName): Sender {
  const session = grpcSession(ledger);
  return (request) => {
    const message = Buffer.concat([RPCS[name].requestSerialize(request), PADDING_FIELD]);
    return outcomeOf(grpcStream(session, RPCS[name].path, headersOf(ledger)).end(frame(message)));
  };
}

/** Sends `count` calls, from a few more clients than the lane has `room` for. */
export function startFlood(send: Sender, request: () => Json, room: number, count: number) {
  const codes: string[] = [];
  let unsent = count;
  const clients = times(room + SPARE_CLIENTS, async () => {
    while (unsent > 0) {
      unsent--;
      codes.push((await send(request())).code);
    }
  });
  /** Gives how many calls were still to be sent. */
  function stop(): number {
    const left = unsent;
    unsent = 0;
    return left;
  }
  return { codes, stop, done: Promise.all(clients) };
}
