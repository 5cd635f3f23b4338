import type { OutgoingHttpHeaders } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { FastifyReply } from 'fastify';
import {
  OPERATIONS,
  type ExportEventsResponse,
  type OperationName,
  type ReadLogResponse,
  type WatchEventsResponse,
} from '#api';
import type { LedgerError } from '#domain';
import { REQUEST_ID_HEADER } from '../request-id';
import { toJson } from './serializers';

export const MEDIA_TYPES = {
  json: 'application/json',
  text: 'text/plain',
  csv: 'text/csv',
  lines: 'application/x-ndjson',
  sse: 'text/event-stream',
};

export function sendResponse(reply: FastifyReply, name: OperationName, response: object): void {
  const { status = 200, format } = OPERATIONS[name];
  const body = format ? String(Object.values(response)[0]) : toJson(name, response);
  const type = `${MEDIA_TYPES[format ?? 'json']}; charset=utf-8`;
  const headers: OutgoingHttpHeaders = {
    'content-type': type,
    'content-length': Buffer.byteLength(body),
    [REQUEST_ID_HEADER]: reply.request.id,
  };
  const { next_cursor } = response as Partial<ExportEventsResponse>;
  if (format && next_cursor !== undefined) headers['next-cursor'] = next_cursor;
  reply.raw.writeHead(status, headers).end(body);
}

/** Writes at the reader's pace. A log that fails midway is cut off, so it cannot pass for whole. */
export async function sendStream(
  reply: FastifyReply,
  format: 'sse' | 'lines',
  batches: AsyncIterable<object[]>,
): Promise<void> {
  reply.hijack();
  reply.raw.writeHead(200, {
    'content-type': MEDIA_TYPES[format],
    'cache-control': 'no-store',
    // Tells nginx not to hold events back.
    'x-accel-buffering': 'no',
    [REQUEST_ID_HEADER]: reply.request.id,
  });
  reply.raw.flushHeaders();
  const text =
    format === 'sse'
      ? serverSentEvents(batches as AsyncIterable<WatchEventsResponse[]>)
      : logLines(batches as AsyncIterable<ReadLogResponse[]>);
  await pipeline(text, reply.raw).catch(() => reply.raw.destroy());
}

async function* logLines(batches: AsyncIterable<ReadLogResponse[]>): AsyncGenerator<string> {
  for await (const batch of batches) yield batch.map(({ lines }) => lines).join('');
}

async function* serverSentEvents(
  batches: AsyncIterable<WatchEventsResponse[]>,
): AsyncGenerator<string> {
  try {
    for await (const batch of batches) {
      yield batch
        .map(({ event, sequence }) =>
          event
            ? `id: ${sequence}\ndata: ${JSON.stringify(event)}\n\n`
            : `: heartbeat ${sequence}\n\n`,
        )
        .join('');
    }
  } catch (error) {
    // A client that reconnects gets the error in full.
    yield `: closed ${(error as LedgerError).code}\n\n`;
  }
}
