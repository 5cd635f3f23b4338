import type { IncomingMessage } from 'node:http';
import { OPERATIONS, type OperationName } from '#api';
import { isRecord, LedgerError } from '#domain';
import { fieldsOf, USE_CASES } from '#ledger';
import type { Body } from './receive-body';

interface Received {
  readonly request: IncomingMessage;
  readonly params: Readonly<Record<string, string | undefined>>;
  readonly query: object;
  readonly body: Body;
}

// Replacing bad bytes would let two different ids meet.
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The path, and the query or the body, as one set of fields. */
export function readRequest(name: OperationName, received: Received): unknown {
  const { method, format } = OPERATIONS[name];
  const fields = method === 'GET' ? queryOf(name, received) : bodyOf(received);
  if (!isRecord(fields)) return fields;
  for (const [field, value] of Object.entries(received.params)) {
    if ((fields[field] ?? value) !== value) {
      throw new LedgerError('invalid_request', `${field} differs from the one in the path`);
    }
    fields[field] = value;
  }
  // A browser that reconnects repeats its first URL, so the header must win.
  const lastEventId = received.request.headers['last-event-id'];
  if (format === 'sse' && lastEventId) {
    fields.after = typed(lastEventId, 'integer');
    if (typeof fields.after !== 'number')
      throw new LedgerError('invalid_cursor', 'Last-Event-ID must be a sequence');
  }
  return fields;
}

function bodyOf({ query, body: { chunks } }: Received): unknown {
  // Ignoring "?dry_run=true" would carry out what was meant as a rehearsal.
  if (Object.keys(query).length > 0) {
    throw new LedgerError(
      'invalid_request',
      'this call takes its fields in the JSON body, and no query',
    );
  }
  if (chunks.length === 0) return {};
  try {
    return JSON.parse(utf8.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)));
  } catch (error) {
    throw new LedgerError(
      'invalid_request',
      `the body is not ${error instanceof SyntaxError ? 'JSON' : 'UTF-8'}`,
    );
  }
}

function queryOf(name: OperationName, { request, query }: Received): Record<string, unknown> {
  try {
    decodeURIComponent(request.url ?? '');
  } catch {
    throw new LedgerError('invalid_request', 'the query is not percent-encoded UTF-8');
  }
  const rules = fieldsOf(USE_CASES[name][0]);
  return Object.fromEntries(
    Object.entries(query).map(([field, text]) => [
      field,
      typed(text, rules.get(field)?.schema?.type),
    ]),
  );
}

/** Text that does not fit its type is left as it is, for validation to refuse. */
function typed(text: unknown, type: unknown): unknown {
  if (type === 'integer' && typeof text === 'string' && /^\d+$/.test(text)) return Number(text);
  if (type === 'boolean' && (text === 'true' || text === 'false')) return text === 'true';
  return text;
}
