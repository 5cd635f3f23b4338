import type { Metadata } from '@grpc/grpc-js';
import { WORKSPACE_HEADER } from '#api';
import type { Inbound } from '#ledger';
import { REQUEST_ID_HEADER, requestIdOf } from '../request-id';

export function inboundOf(metadata: Metadata, bytes: number, read: () => unknown): Inbound {
  const header = (name: string): string | undefined => metadata.get(name)[0]?.toString();
  return {
    authorization: header('authorization'),
    workspace: header(WORKSPACE_HEADER),
    requestId: requestIdOf(header(REQUEST_ID_HEADER)),
    traceparent: header('traceparent'),
    bytes,
    read,
  };
}
