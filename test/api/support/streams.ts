import type { OperationName } from '#api';
import {
  answerOfGrpcError,
  fetchOperation,
  grpcClient,
  metadataOf,
  overGrpc,
  overHttp,
  RPCS,
  type CallOptions,
  type Endpoint,
  type Json,
  type Send,
} from '../../support/transports';

export function openDecisionStream(ledger: Endpoint, options?: CallOptions) {
  const { path, requestSerialize, responseDeserialize } = RPCS.authorizeStream;
  return grpcClient(ledger).makeBidiStreamRequest(
    path,
    requestSerialize,
    responseDeserialize,
    metadataOf(ledger, options),
  );
}

export function openServerStream(
  ledger: Endpoint,
  name: string,
  request: Json,
  options?: CallOptions,
) {
  const { path, requestSerialize, responseDeserialize } = RPCS[name];
  return grpcClient(ledger).makeServerStreamRequest(
    path,
    requestSerialize,
    responseDeserialize,
    request,
    metadataOf(ledger, options),
  );
}

/** For any RPC. A stream is read as far as its first message. */
export const openOverGrpc: Send = (ledger, name, request, options) => {
  const { requestStream, responseStream } = RPCS[name];
  if (!responseStream) return overGrpc(ledger, name, request, options);
  const stream = requestStream
    ? openDecisionStream(ledger, options).end(request)
    : openServerStream(ledger, name, request, options);
  return new Promise<Json>((resolve, reject) => stream.once('data', resolve).on('error', reject))
    .then((body) => ({ code: undefined, status: 0, body }), answerOfGrpcError)
    .finally(() => stream.cancel());
};

/** For any route. A feed is left as soon as it is admitted. */
export const openOverHttp: Send = async (ledger, name: OperationName, request, options) => {
  if (name !== 'watchEvents') return overHttp(ledger, name, request, options);
  const response = await fetchOperation(ledger, name, request, options);
  const body: Json = response.ok ? await response.body?.cancel() : await response.json();
  return { code: body?.code, status: response.status, body };
};
