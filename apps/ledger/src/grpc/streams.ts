import { once } from 'node:events';
import type { Writable } from 'node:stream';
import type { ServerDuplexStream } from '@grpc/grpc-js';
import type { AuthorizeBatchResponse } from '#api';
import { LedgerError, LIMITS } from '#domain';
import type { Gateway } from '#ledger';
import { inboundOf } from './inbound';
import type { Rpc } from './protos';
import { statusOf } from './status';
import { decode } from './wire';

/** Writes at the reader's pace, and ends the call with the right status. */
export async function pump(
  call: Writable,
  batches: () => Promise<AsyncIterable<readonly object[]>> | AsyncIterable<readonly object[]>,
  signal: AbortSignal,
): Promise<void> {
  try {
    for await (const batch of await batches()) {
      for (const response of batch) call.write(response);
      if (call.writableNeedDrain) await once(call, 'drain', { signal });
    }
    signal.throwIfAborted();
    call.end();
  } catch (error) {
    const stopping = new LedgerError('ledger_unavailable', 'the service is stopping');
    call.emit('error', statusOf(error instanceof LedgerError ? error : stopping));
  }
}

/**
 * Answers whatever has arrived as one batch, so each request is as fresh, and its key as freshly
 * checked, as in a call of its own.
 */
export async function* decisionsOf(
  call: ServerDuplexStream<Buffer, object>,
  rpc: Rpc,
  gateway: Gateway,
  signal: AbortSignal,
): AsyncGenerator<readonly object[]> {
  const decide = async (messages: Buffer[], bytes: number) => {
    const read = () => ({ requests: messages.map((message) => decode(rpc.request, message)) });
    const answer = await gateway.call('authorizeBatch', inboundOf(call.metadata, bytes, read));
    return (answer as AuthorizeBatchResponse).decisions;
  };
  // A bad key is refused at once, and not only when it first asks something.
  await decide([], 0);
  gateway.hold(signal);
  for await (const { messages, bytes } of arrivals(call, signal))
    yield await decide(messages, bytes);
}

/** Reads ahead by at most one batch, which leaves the rest to HTTP/2's flow control. */
async function* arrivals(call: ServerDuplexStream<Buffer, object>, signal: AbortSignal) {
  const waiting: Buffer[] = [];
  let waitingBytes = 0;
  let wake = (): void => undefined;
  call.on('data', (message: Buffer) => {
    waiting.push(message);
    waitingBytes += message.length;
    if (waiting.length >= LIMITS.batchRequests || waitingBytes >= LIMITS.requestBytes) call.pause();
    wake();
  });
  call.once('end', () => wake());
  signal.addEventListener('abort', () => wake(), { once: true });

  while (!signal.aborted && (waiting.length > 0 || !call.readableEnded)) {
    if (waiting.length === 0) {
      await new Promise<void>((resolve) => (wake = resolve));
      // The rest of what this turn of the event loop has read can share the batch.
      await new Promise(setImmediate);
      continue;
    }
    // Only the last can have crossed the limit. Left alone, it is refused if it is too large itself.
    const count =
      waitingBytes > LIMITS.requestBytes ? Math.max(1, waiting.length - 1) : waiting.length;
    const messages = waiting.splice(0, count);
    const bytes = messages.reduce((sum, message) => sum + message.length, 0);
    waitingBytes -= bytes;
    call.resume();
    yield { messages, bytes };
  }
}
