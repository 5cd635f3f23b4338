import { resolve } from 'node:path';
import * as grpc from '@grpc/grpc-js';
import { loadSync, type MethodDefinition } from '@grpc/proto-loader';
import * as protobuf from 'protobufjs';
import { ERRORS, OPERATIONS, pathFieldsOf, type ErrorCode, type OperationName } from '#api';
import { loadProtos } from '../../apps/ledger/src/grpc/protos';

/* eslint-disable @typescript-eslint/no-explicit-any -- tests send and inspect any JSON */
export type Json = any;

/** `code` is the error's, or undefined on success. `status` is HTTP's or gRPC's own. */
export interface Answer {
  readonly code: ErrorCode | undefined;
  readonly status: number;
  /** The response, or for an error at least its `detail` and facts such as `current_revision`. */
  readonly body: Json;
}

export interface Endpoint {
  readonly url: string;
  readonly grpcAddress: string;
  readonly token: string;
}

export interface CallOptions {
  /** The root token by default; null for none. */
  readonly token?: string | null;
  readonly headers?: Record<string, string>;
}

/** One call over a stock client, so that tests do not lean on the project's own. */
export type Send = (
  ledger: Endpoint,
  name: OperationName,
  request?: Json,
  options?: CallOptions,
) => Promise<Answer>;

export function headersOf(ledger: Endpoint, { token = ledger.token, headers }: CallOptions = {}) {
  return { ...(token !== null && { authorization: `Bearer ${token}` }), ...headers };
}

export function fetchOperation(
  ledger: Endpoint,
  name: OperationName,
  request: Json = {},
  options?: CallOptions & { signal?: AbortSignal },
): Promise<Response> {
  const operation = OPERATIONS[name];
  const path = operation.path.replace(/\{(\w+)\}/g, (_, field) =>
    encodeURIComponent(request[field]),
  );
  const rest = Object.entries<Json>(request).filter(
    ([field, value]) => !pathFieldsOf(operation).includes(field) && value !== undefined,
  );
  const isGet = operation.method === 'GET';
  return fetch(`${ledger.url}${path}${isGet ? `?${new URLSearchParams(rest)}` : ''}`, {
    method: operation.method,
    headers: { 'content-type': 'application/json', ...headersOf(ledger, options) },
    body: isGet ? undefined : JSON.stringify(Object.fromEntries(rest)),
    signal: options?.signal,
  });
}

export const overHttp: Send = async (ledger, name, request, options) => {
  const response = await fetchOperation(ledger, name, request, options);
  const text = await response.text();
  const isJson = /^application\/(problem\+)?json/.test(response.headers.get('content-type') ?? '');
  const body = isJson ? JSON.parse(text) : text;
  return { code: response.ok ? undefined : body.code, status: response.status, body };
};

const definitions = loadSync(loadProtos().root.files, {
  includeDirs: [resolve(__dirname, '../../proto')],
  keepCase: true,
  longs: Number,
  defaults: true,
});

/** By operation name, and `authorizeStream`. */
export const RPCS: Record<string, MethodDefinition<Json, Json>> = Object.fromEntries(
  Object.values<Json>(definitions)
    .flatMap((definition) => Object.values<Json>(definition))
    .filter((method) => method?.path)
    .map((method) => [method.originalName, method]),
);

const channels = new Map<string, grpc.Client>();

export function grpcClient({ grpcAddress }: Endpoint): grpc.Client {
  const options = { 'grpc.use_local_subchannel_pool': 1, 'grpc.enable_retries': 0 };
  if (!channels.has(grpcAddress)) {
    channels.set(
      grpcAddress,
      new grpc.Client(grpcAddress, grpc.credentials.createInsecure(), options),
    );
  }
  return channels.get(grpcAddress) as grpc.Client;
}

afterAll(() => {
  for (const client of channels.values()) client.close();
});

export function metadataOf(ledger: Endpoint, options?: CallOptions): grpc.Metadata {
  return grpc.Metadata.fromHttp2Headers(headersOf(ledger, options));
}

const errorModel = protobuf.loadSync(
  resolve(__dirname, '../../apps/ledger/src/grpc/error-model.proto'),
);

/** Throws if the error has no `ErrorInfo`, as when the connection failed. */
export function answerOfGrpcError(error: grpc.ServiceError): Answer {
  const [bytes] = error.metadata.get('grpc-status-details-bin');
  if (!bytes) throw error;
  const { details }: Json = errorModel.lookupType('Status').decode(bytes as Buffer);
  const info: Json = errorModel.lookupType('ErrorInfo').decode(details[0].value);
  const { current_revision, ...facts } = info.metadata;
  const body = {
    code: info.reason,
    detail: error.details,
    ...facts,
    ...(current_revision && { current_revision: Number(current_revision) }),
  };
  return { code: info.reason, status: error.code, body };
}

/** For unary calls. `operations` keeps its gRPC shape, and what is null in JSON is absent. */
export const overGrpc: Send = async (ledger, name, request = {}, options) => {
  const { path, requestSerialize, responseDeserialize } = RPCS[name];
  try {
    const body = await new Promise((resolve, reject) =>
      grpcClient(ledger).makeUnaryRequest(
        path,
        requestSerialize,
        responseDeserialize,
        request,
        metadataOf(ledger, options),
        (error, response) => (error ? reject(error) : resolve(response)),
      ),
    );
    return { code: undefined, status: grpc.status.OK, body };
  } catch (error) {
    return answerOfGrpcError(error as grpc.ServiceError);
  }
};

export const TRANSPORTS = [
  { name: 'HTTP', send: overHttp, statusOf: (code: ErrorCode) => ERRORS[code].http },
  { name: 'gRPC', send: overGrpc, statusOf: (code: ErrorCode) => grpc.status[ERRORS[code].grpc] },
];
