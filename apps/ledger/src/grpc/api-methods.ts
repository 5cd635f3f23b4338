import { setImmediate } from 'node:timers/promises';
import type { AuthorizeBatchResponse, OperationName } from '#api';
import { LedgerError } from '#domain';
import type { Gateway } from '#ledger';
import { inboundOf } from '../inbound';
import type { OpenStreams } from '../serve/open-streams';
import type { Arrival, GrpcCall, Method } from './call';
import type { Rpc } from './protos';
import { FAILED, statusOf, STOPPING } from './status';
import { decode, encode } from './wire';

/** Answering this few in two parts would cost more in writes than it saves in waiting. */
const SMALL_BATCH = 24;

type Batches = AsyncIterable<readonly object[]>;

/** Serves an RPC of the protos by handing it to the gateway. */
export function apiMethod(rpc: Rpc, gateway: Gateway, streams: OpenStreams): Method {
  const name = rpc.name as OperationName;
  const inbound = (call: GrpcCall, { messages, bytes }: Arrival) =>
    inboundOf(call.headers, bytes, () => decode(rpc.request, messages[0] ?? Buffer.of()));

  const answer = async (call: GrpcCall, arrival: Arrival): Promise<void> => {
    try {
      call.send([encode(rpc.response, await gateway.call(name, inbound(call, arrival)))]);
      call.end();
    } catch (error) {
      call.end(error instanceof LedgerError ? statusOf(error) : FAILED);
    }
  };
  const unary: Method = (call) => call.receive((arrival) => void answer(call, arrival));

  const streaming: Method = (call) => {
    const signal = streams.until(call.stream, 'close', 'finish');
    call.receive((arrival) => {
      void pump(call, rpc, gateway.open(name, { ...inbound(call, arrival), signal }), signal);
    });
  };

  const twoWay: Method = (call) => {
    const signal = streams.until(call.stream, 'close', 'finish');
    void pump(call, rpc, decisionsOf(call, rpc, gateway, signal), signal);
  };

  if (rpc.streamsRequests) return twoWay;
  return rpc.streamsResponses ? streaming : unary;
}

/** Writes at the reader's pace, and ends the call with the right status. */
async function pump(
  call: GrpcCall,
  rpc: Rpc,
  batches: Promise<Batches> | Batches,
  signal: AbortSignal,
): Promise<void> {
  try {
    for await (const batch of await batches) {
      call.send(batch.map((response) => encode(rpc.response, response)));
      await call.drained(signal);
    }
    signal.throwIfAborted();
    call.end();
  } catch (error) {
    if (error instanceof LedgerError) call.end(statusOf(error));
    else call.end(signal.aborted ? STOPPING : FAILED);
  }
}

/**
 * Answers whatever has arrived as one batch, so each request is as fresh, and its key as freshly
 * checked, as in a call of its own.
 */
async function* decisionsOf(
  call: GrpcCall,
  rpc: Rpc,
  gateway: Gateway,
  signal: AbortSignal,
): Batches {
  const decide = async ({ messages, bytes }: Arrival) => {
    const read = () => ({ requests: messages.map((message) => decode(rpc.request, message)) });
    const answer = await gateway.call('authorizeBatch', inboundOf(call.headers, bytes, read));
    return (answer as AuthorizeBatchResponse).decisions;
  };
  // A bad key is refused at once, and not only when it first asks something.
  await decide({ messages: [], bytes: 0 });
  gateway.hold(signal);
  for await (const arrival of call.arrivals(signal)) {
    const decisions = await decide(arrival);
    // A client that asks anew as answers come would otherwise take turns with the service.
    const ahead = decisions.length > SMALL_BATCH ? decisions.length >> 1 : 0;
    if (ahead > 0) {
      yield decisions.slice(0, ahead);
      await setImmediate();
    }
    yield decisions.slice(ahead);
  }
}
