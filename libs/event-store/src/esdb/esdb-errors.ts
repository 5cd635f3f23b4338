import { StoreUnavailableError } from '../errors';
import { CONNECTION_LOST } from '../socket-errors';

/** How a call ended. With neither status, the server did not end it. */
export interface CallEnd {
  readonly httpStatus?: number;
  readonly grpcStatus?: number;
  readonly details?: string;
}

export const NO_LEADER = 'it has no leader that a majority of its nodes confirm';
const BAD_CREDENTIALS = 'it refused the credentials';
const NO_RIGHTS =
  'the user lacks rights: it must read $all and $mem-gossip, and write the streams of the ledger';
const TIMED_OUT = 'it timed out';
const NOT_READY = 'it is not ready, or too busy';

const CAUSES_BY_HTTP_STATUS: Partial<Record<number, string>> = {
  401: BAD_CREDENTIALS,
  403: NO_RIGHTS,
  503: NOT_READY,
};

const GRPC = {
  ok: 0,
  cancelled: 1,
  deadline: 4,
  denied: 7,
  aborted: 10,
  unavailable: 14,
  unauthenticated: 16,
};

const CAUSES_BY_GRPC_STATUS: Partial<Record<number, string>> = {
  [GRPC.cancelled]: CONNECTION_LOST,
  [GRPC.deadline]: TIMED_OUT,
  [GRPC.denied]: NO_RIGHTS,
  [GRPC.aborted]: TIMED_OUT,
  [GRPC.unavailable]: NOT_READY,
  [GRPC.unauthenticated]: BAD_CREDENTIALS,
};

const CAUSES_BY_REFUSAL: Partial<Record<string, string>> = {
  'event_store.client.AccessDenied': NO_RIGHTS,
  'event_store.client.Timeout': TIMED_OUT,
  'event_store.client.StreamDeleted': 'a stream of the ledger was deleted',
  'event_store.client.MaximumAppendSizeExceeded': 'its MaxAppendSize is too small',
  'event_store.client.MaximumAppendEventSizeExceeded': 'its MaxAppendEventSize is too small',
  'google.protobuf.Empty': NOT_READY,
};

export function failure(cause: string): StoreUnavailableError {
  return new StoreUnavailableError(`the EventStoreDB store failed: ${cause}`);
}

/** Says why a call failed, in none of the server's words. */
export function explainEnd({
  httpStatus = 200,
  grpcStatus,
  details = '',
}: CallEnd): StoreUnavailableError {
  if (httpStatus !== 200) {
    return failure(CAUSES_BY_HTTP_STATUS[httpStatus] ?? `it answered HTTP status ${httpStatus}`);
  }
  if (!grpcStatus) return failure(CONNECTION_LOST);
  // A node that does not lead says so under a status that other failures share.
  if (/leader info/i.test(details)) return failure(NO_LEADER);
  return failure(CAUSES_BY_GRPC_STATUS[grpcStatus] ?? `it answered gRPC status ${grpcStatus}`);
}

/** What the refusal of one append means, from the type of its details. */
export function explainRefusal(typeName: string): 'conflict' | StoreUnavailableError {
  if (typeName === 'event_store.client.WrongExpectedVersion') return 'conflict';
  return failure(CAUSES_BY_REFUSAL[typeName] ?? 'it refused an append');
}

/** For whatever else goes wrong while decoding an answer. */
export function explain(error: unknown): StoreUnavailableError {
  return error instanceof StoreUnavailableError ? error : failure('its answer could not be read');
}

/** Whether a call gave all there is. A read from inside a record gives nothing, or this error. */
export function isComplete({ grpcStatus, details }: CallEnd, gaveMessages: boolean): boolean {
  return (
    grpcStatus === GRPC.ok ||
    (!gaveMessages && details === 'Unexpected ReadAllResult: InvalidPosition')
  );
}
