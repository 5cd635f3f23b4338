import { once } from 'node:events';
import * as http2 from 'node:http2';
import { connect, type Socket } from 'node:net';
import { gzipSync } from 'node:zlib';
import { Metadata, type ServiceError } from '@grpc/grpc-js';
import { answerOfGrpcError, headersOf, RPCS } from '../../support/transports';
import type { CallOptions, Endpoint, Json } from '../../support/transports';

const opened = new Set<{ destroy(): unknown }>();

export function hangUp(): void {
  for (const connection of opened) connection.destroy();
  opened.clear();
}

afterAll(hangUp);

/** A TCP connection that reads nothing until it is resumed. */
export async function rawSocket(ledger: Endpoint, listener: 'HTTP' | 'gRPC'): Promise<Socket> {
  const { hostname, port } = new URL(listener === 'HTTP' ? ledger.url : grpcUrl(ledger));
  const socket = connect(Number(port), hostname).on('error', () => undefined);
  opened.add(socket);
  await once(socket, 'connect');
  return socket;
}

/** Unlike `once`, does not reject if the other side resets it. */
export function closing(connection: Socket | http2.Http2Stream): Promise<void> {
  return new Promise((resolve) => {
    if (connection.destroyed) resolve();
    connection.once('close', () => resolve()).resume();
  });
}

export function requestHead(ledger: Endpoint, line: string, options?: CallOptions): string {
  const headers = Object.entries({ host: 'localhost', ...headersOf(ledger, options) });
  return `${line} HTTP/1.1\r\n${headers.map((pair) => `${pair.join(': ')}\r\n`).join('')}\r\n`;
}

/** Sends bytes that no HTTP client would, and gives all that comes back before the close. */
export async function exchange(ledger: Endpoint, bytes: Buffer): Promise<string> {
  const socket = await rawSocket(ledger, 'HTTP');
  let answer = '';
  socket.on('data', (chunk) => (answer += chunk)).write(bytes);
  await closing(socket);
  return answer;
}

export function grpcSession(ledger: Endpoint): http2.ClientHttp2Session {
  const session = http2.connect(grpcUrl(ledger), { maxSessionMemory: 1024 });
  opened.add(session);
  return session.on('error', () => undefined);
}

/** Starts a call, and sends no message. */
export function grpcStream(
  session: http2.ClientHttp2Session,
  path: string,
  headers: Record<string, string>,
): http2.ClientHttp2Stream {
  const grpc = { ':method': 'POST', 'content-type': 'application/grpc', te: 'trailers' };
  return session.request({ ...grpc, ':path': path, ...headers }).on('error', () => undefined);
}

export function frame(message: Buffer): Buffer {
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

/** For a call whose headers include `GZIP`. */
export function compressedFrame(message: Buffer): Buffer {
  return frame(gzipSync(message, { level: 1 })).fill(1, 0, 1);
}

export const GZIP = { 'grpc-encoding': 'gzip' };

export function framedRequest(name: string, request: Json): Buffer {
  return frame(RPCS[name].requestSerialize(request));
}

export interface GrpcOutcome {
  /** `ok`, the ledger's error code, `grpc <status>` if the library refused it, or `reset`. */
  readonly code: string;
  /** The first response, with its frame's prefix removed. */
  readonly message: Buffer;
}

/** Resolves when the server has ended the call, or has sent its first response if `firstOnly`. */
export function outcomeOf(stream: http2.ClientHttp2Stream, firstOnly = false) {
  return new Promise<GrpcOutcome>((resolve) => {
    let bytes = Buffer.alloc(0);
    let ending: http2.IncomingHttpHeaders = {};
    const finish = (code: string) => resolve({ code, message: bytes.subarray(5) });
    for (const event of ['response', 'trailers']) stream.on(event, (last) => (ending = last));
    for (const event of ['end', 'close']) stream.on(event, () => finish(codeOf(ending)));
    stream.on('data', (chunk) => {
      bytes = Buffer.concat([bytes, chunk]);
      if (!firstOnly) return;
      finish('ok');
      stream.close(http2.constants.NGHTTP2_CANCEL);
    });
  });
}

function codeOf(headers: http2.IncomingHttpHeaders): string {
  const status = headers['grpc-status'];
  if (status === undefined) return 'reset';
  if (status === '0') return 'ok';
  if (!headers['grpc-status-details-bin']) return `grpc ${status}`;
  const metadata = Metadata.fromHttp2Headers(headers);
  return answerOfGrpcError({ metadata } as ServiceError).body.code;
}

function grpcUrl({ grpcAddress }: Endpoint): string {
  return `http://${grpcAddress}`;
}
