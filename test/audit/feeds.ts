import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { ServiceError } from '@grpc/grpc-js';
import {
  answerOfGrpcError,
  grpcClient,
  headersOf,
  metadataOf,
  RPCS,
  type CallOptions,
  type Endpoint,
  type Json,
} from '../support/transports';

/** An event, a heartbeat (a sequence alone) or the error that ends the feed. */
export interface Message {
  readonly sequence?: number;
  readonly event?: Json;
  readonly code?: string;
}

/** It reads from its connection only while it is asked for a message. */
export type Feed = AsyncGenerator<Message, void>;
type Watch = (ledger: Endpoint, request?: Json, options?: CallOptions) => Feed;

export const watchOverSse: Watch = async function* (ledger, request, options) {
  const url = `${ledger.url}/v1/events/watch?${new URLSearchParams(request)}`;
  const call = get(url, { headers: headersOf(ledger, options), agent: false });
  const [response] = (await once(call, 'response')) as [IncomingMessage];
  if (response.statusCode !== 200) return yield { code: JSON.parse(await text(response)).code };
  expect(response.headers['content-type']).toBe('text/event-stream');
  let rest = '';
  for await (const chunk of response.setEncoding('utf8')) {
    const blocks = (rest + chunk).split('\n\n');
    rest = blocks.pop() ?? '';
    yield* blocks.map(messageOf);
  }
};

function messageOf(block: string): Message {
  const [, id, data] = /^id: (\d+)\ndata: (.*)$/.exec(block) ?? [];
  if (data) return { sequence: Number(id), event: JSON.parse(data) };
  const [, kind, value] = /^: (heartbeat|closed) (\w+)$/.exec(block) ?? [];
  if (!kind) throw new Error(`not a message of the feed: ${block}`);
  return kind === 'closed' ? { code: value } : { sequence: Number(value) };
}

const watchOverGrpc: Watch = async function* (ledger, request = {}, options) {
  const { path, requestSerialize, responseDeserialize } = RPCS.watchEvents;
  const call = grpcClient(ledger).makeServerStreamRequest(
    path,
    requestSerialize,
    responseDeserialize,
    request,
    metadataOf(ledger, options),
  );
  try {
    for await (const { sequence, event } of call) yield { sequence, event };
  } catch (error) {
    yield { code: answerOfGrpcError(error as ServiceError).code };
  } finally {
    call.on('error', () => undefined).cancel();
  }
};

export const FEEDS = [
  { name: 'SSE', watch: watchOverSse },
  { name: 'gRPC', watch: watchOverGrpc },
];

/** The messages up to the first that `isLast` accepts, or to the end. It leaves the feed open. */
export async function take(feed: Feed, isLast: (message: Message) => unknown = () => false) {
  const messages: Message[] = [];
  for (let next = await feed.next(); !next.done; next = await feed.next()) {
    messages.push(next.value);
    if (isLast(next.value)) break;
  }
  return messages;
}

/** The sequences of the events, until the feed has passed `until`. Then closes it. */
export async function sequencesUntil(feed: Feed, until: number): Promise<number[]> {
  const messages = await take(feed, ({ sequence = 0 }) => sequence >= until);
  await feed.return();
  for (const { event, sequence } of messages) if (event) expect(event.sequence).toBe(sequence);
  return messages.flatMap(({ event }) => event?.sequence ?? []);
}

export function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, n) => first + n);
}
