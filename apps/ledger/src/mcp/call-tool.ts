import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { LedgerRefusal, LedgerUnreachable, type LedgerClient, type UnaryName } from '#client';
import { answer, DATA_BYTES, failure, sizeOf } from './answers';
import type { Discovered } from './discover';
import { sampleEvents } from './sample-events';

const DEFAULT_PAGE_ITEMS = 100;

/** Calls an operation that the policy offers. The ledger itself checks the fields' values. */
export async function callTool(
  client: LedgerClient,
  operation: Discovered,
  request: Record<string, unknown>,
  signal: AbortSignal,
): Promise<CallToolResult> {
  // The client would make up a missing audit id, and the agent's retry would then not be one.
  const missing = operation.input.required?.find((field) => (request[field] ?? null) === null);
  if (missing !== undefined) return failure('invalid_request', `${missing} is required`);
  try {
    return answer(
      operation.name === 'watchEvents'
        ? await sampleEvents(client, request, signal)
        : await callToFit(client, operation, request, signal),
    );
  } catch (error) {
    if (error instanceof LedgerUnreachable) return failure('ledger_unavailable', error.message);
    if (!(error instanceof LedgerRefusal)) throw error;
    const { code, detail, current_revision } = error.problem;
    return failure(code, detail, { current_revision });
  }
}

/** A page that is too large is asked for again with fewer items, so its cursor stays exact. */
async function callToFit(
  client: LedgerClient,
  operation: Discovered,
  request: Record<string, unknown>,
  signal: AbortSignal,
): Promise<object> {
  const data = await client.call(operation.name as UnaryName, request, { signal });
  const limit = Number(request.limit ?? DEFAULT_PAGE_ITEMS);
  const isPaged = operation.input.properties?.limit !== undefined;
  if (!isPaged || limit === 1 || sizeOf(data) <= DATA_BYTES) return data;
  return callToFit(client, operation, { ...request, limit: Math.ceil(limit / 4) }, signal);
}
