import type { ClientHttp2Session } from 'node:http2';
import { OPERATIONS, type OperationName } from '#api';
import { fetchOperation, headersOf, overHttp, RPCS } from '../../support/transports';
import type { Endpoint, Json } from '../../support/transports';
import { frame, grpcSession, grpcStream, outcomeOf } from './raw-clients';

/** `code` is `ok` or the error's. A stream is left as soon as it has been accepted or refused. */
export interface Outcome {
  readonly code: string;
  readonly body?: Json;
}

const sessions = new Map<Endpoint, ClientHttp2Session>();

export async function sendProtobuf(
  ledger: Endpoint,
  name: string,
  message: Buffer,
): Promise<Outcome> {
  const session = sessions.get(ledger) ?? grpcSession(ledger);
  sessions.set(ledger, session);
  const stream = grpcStream(session, RPCS[name].path, headersOf(ledger));
  const isFeed = name === 'watchEvents' || name === 'readLog';
  const outcome = await outcomeOf(stream.end(frame(message)), isFeed);
  if (outcome.code !== 'ok' || isFeed) return { code: outcome.code };
  return { code: 'ok', body: RPCS[name].responseDeserialize(outcome.message) };
}

export function pathOf(name: OperationName, fields: Json = OPERATIONS[name].example): string {
  return OPERATIONS[name].path.replace(/\{(\w+)\}/g, (_, field: string) => fields[field]);
}

export async function postBytes(
  ledger: Endpoint,
  name: OperationName,
  body: string | Buffer,
  pathFields?: Json,
): Promise<Outcome> {
  const request = { method: 'POST', headers: headersOf(ledger), body };
  const response = await fetch(ledger.url + pathOf(name, pathFields), request);
  const answer: Json = await response.json();
  return { code: response.ok ? 'ok' : (answer.code ?? `http ${response.status}`), body: answer };
}

async function sendHttp(ledger: Endpoint, name: OperationName, request: Json): Promise<Outcome> {
  if (OPERATIONS[name].format !== 'sse') {
    const { code = 'ok', status, body } = await overHttp(ledger, name, request);
    return { code: status >= 400 && code === 'ok' ? `http ${status}` : code, body };
  }
  const response = await fetchOperation(ledger, name, request);
  if (!response.ok) return { code: ((await response.json()) as Json).code };
  await response.body?.cancel();
  return { code: 'ok' };
}

export const CALLERS = {
  HTTP: sendHttp,
  gRPC: (ledger: Endpoint, name: OperationName, request: Json) =>
    sendProtobuf(ledger, name, RPCS[name].requestSerialize(overWire(request))),
};

/** In protobuf, a map cannot hold bare lists. */
export function overWire({ operations, ...rest }: Json): Json {
  if (operations === undefined) return rest;
  const entries = Object.entries(operations).map(([name, ids]) => [
    name,
    Array.isArray(ids) ? { capability_ids: ids } : ids,
  ]);
  return { ...rest, operations: Object.fromEntries(entries) };
}

/** The decisions in an answer to any call. */
export function decisionsIn({ body }: Outcome): { allowed: boolean; reason: string }[] {
  return body?.decisions ?? (body?.allowed === undefined ? [] : [body]);
}
