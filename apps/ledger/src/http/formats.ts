import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import {
  OPERATIONS,
  type ExportEventsResponse,
  type OperationName,
  type ReadLogResponse,
  type WatchEventsResponse,
} from '#api';
import type { LedgerError } from '#domain';
import { REQUEST_ID_HEADER } from '../request-id';
import { IDLE_TIMEOUT_MS } from '../serve/listeners';
import { toJson } from './serializers';

export const MEDIA_TYPES = {
  json: 'application/json',
  text: 'text/plain',
  csv: 'text/csv',
  lines: 'application/x-ndjson',
  sse: 'text/event-stream',
};

const JSON_TYPE = `${MEDIA_TYPES.json}; charset=utf-8`;
const KEEP_ALIVE = `timeout=${IDLE_TIMEOUT_MS / 1000}`;

export function sendAnswer(
  response: ServerResponse,
  requestId: string,
  name: OperationName,
  answer: object,
): void {
  const { status = 200, format } = OPERATIONS[name];
  const body = format ? String(Object.values(answer)[0]) : toJson(name, answer);
  const bytes = Buffer.byteLength(body);
  const headers: OutgoingHttpHeaders = {
    'content-type': format ? `${MEDIA_TYPES[format]}; charset=utf-8` : JSON_TYPE,
    'content-length': bytes,
    'keep-alive': KEEP_ALIVE,
    [REQUEST_ID_HEADER]: requestId,
  };
  const { next_cursor } = answer as Partial<ExportEventsResponse>;
  if (format && next_cursor !== undefined) headers['next-cursor'] = next_cursor;
  // ASCII is the same in both, and Latin-1 is only copied.
  response.writeHead(status, headers).end(body, bytes === body.length ? 'latin1' : 'utf8');
}

/** Writes at the reader's pace. A log that fails midway is cut off, so it cannot pass for whole. */
export async function sendStream(
  response: ServerResponse,
  requestId: string,
  format: 'sse' | 'lines',
  batches: AsyncIterable<object[]>,
): Promise<void> {
  response.writeHead(200, {
    'content-type': MEDIA_TYPES[format],
    'cache-control': 'no-store',
    // Tells nginx not to hold events back.
    'x-accel-buffering': 'no',
    [REQUEST_ID_HEADER]: requestId,
  });
  response.flushHeaders();
  const text =
    format === 'sse'
      ? serverSentEvents(batches as AsyncIterable<WatchEventsResponse[]>)
      : logLines(batches as AsyncIterable<ReadLogResponse[]>);
  await pipeline(text, response).catch(() => response.destroy());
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
