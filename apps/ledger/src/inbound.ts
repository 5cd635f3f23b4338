import type { IncomingHttpHeaders } from 'node:http';
import { WORKSPACE_HEADER } from '#api';
import type { Inbound } from '#ledger';
import { REQUEST_ID_HEADER, requestIdOf } from './request-id';

/** A call on either transport. Its request stays bytes until the key is checked. */
export function inboundOf(
  headers: IncomingHttpHeaders,
  bytes: number,
  read: () => unknown,
): Inbound {
  return {
    authorization: headers.authorization,
    workspace: headers[WORKSPACE_HEADER] as string | undefined,
    requestId: requestIdOf(headers[REQUEST_ID_HEADER]),
    traceparent: headers.traceparent as string | undefined,
    bytes,
    read,
  };
}
