import http2, { type ClientHttp2Session, type OutgoingHttpHeaders } from 'node:http2';
import net, { type Socket } from 'node:net';
import tls from 'node:tls';
import { frame, Unframer } from '#grpc-frames';
import type { StoreUnavailableError } from '../errors';
import { CONNECTION_LOST, socketCause } from '../socket-errors';
import type { Access } from './access';
import { explain, explainEnd, failure, isComplete, type CallEnd } from './esdb-errors';

/** Large enough for a page to arrive without waiting for permission. */
const WINDOW_BYTES = 4 * 1024 * 1024;

export interface Call {
  send(message: Uint8Array): void;
  sendLast(message: Uint8Array): void;
  readonly done: Promise<void>;
}

/**
 * gRPC calls over one socket, and so to one server process. It never reconnects, since what answers
 * at the address next may be another node. Any failed call closes it and fails all the others.
 *
 * The usual channels will not do: they reconnect unasked, and closing one leaves its socket open
 * for as long as the server stays silent, so that an outage leaks a socket at every attempt.
 */
export class GrpcConnection {
  private readonly socket: Socket;
  private readonly session: ClientHttp2Session;
  private readonly calls = new Set<(reason: StoreUnavailableError) => void>();
  private closedBy: StoreUnavailableError | undefined;

  /** @param address `host:port`, with an IPv6 host in brackets. */
  constructor(
    address: string,
    private readonly access: Access,
  ) {
    const url = new URL(`${access.tls ? 'https' : 'http'}://${address}`);
    const broken = (error: unknown): void => this.close(failure(socketCause(error)));
    this.socket = connect(address, access).on('error', broken);
    this.session = http2
      .connect(url, {
        createConnection: () => this.socket,
        settings: { initialWindowSize: WINDOW_BYTES },
      })
      .on('connect', () => {
        if (this.isOpen()) this.session.setLocalWindowSize(WINDOW_BYTES);
      })
      .on('error', broken)
      .on('goaway', broken)
      .on('close', broken);
  }

  isOpen(): boolean {
    if (this.session.destroyed || this.session.closed) this.close();
    return this.closedBy === undefined;
  }

  /** Hands over each answer until `take` returns false or the server ends the call. */
  call(path: string, headers: OutgoingHttpHeaders, take: (message: Buffer) => boolean): Call {
    if (!this.isOpen()) throw explain(this.closedBy);
    const stream = this.session.request({
      ':method': 'POST',
      ':path': path,
      'content-type': 'application/grpc',
      te: 'trailers',
      ...this.access.headers,
      ...headers,
    });
    const done = new Promise<void>((resolve, reject) => {
      let end: CallEnd = {};
      let gaveMessages = false;
      const finish = (): void => {
        this.calls.delete(reject);
        resolve();
        const isOver = stream.readableEnded && stream.writableEnded;
        if (!isOver) stream.close(http2.constants.NGHTTP2_CANCEL);
      };
      const unframer = new Unframer();
      const receive = (message: Buffer): void => {
        gaveMessages = true;
        if (this.calls.has(reject) && !take(message)) finish();
      };
      this.calls.add(reject);
      stream
        .on('response', (head) => (end = { httpStatus: head[':status'], ...statusIn(head) }))
        .on('trailers', (trailers: http2.IncomingHttpHeaders) => (end = statusIn(trailers)))
        .on('data', (chunk: Buffer) => {
          try {
            unframer.take(chunk).forEach(receive);
          } catch (error) {
            this.close(explain(error));
          }
        })
        .on('error', () => undefined);
      const ended = (): void => {
        if (this.calls.has(reject)) this.close(explainEnd(end));
      };
      // Only 'end' promises that every message was handed over.
      stream.on('end', () => (isComplete(end, gaveMessages) ? finish() : ended()));
      stream.on('close', () => {
        ended();
        // Only a full collection frees a stream, and its listeners would keep a page alive until then.
        stream.removeAllListeners();
      });
    });
    return {
      send: (message) => stream.write(frame([message])),
      sendLast: (message) => stream.end(frame([message])),
      done,
    };
  }

  close(reason?: StoreUnavailableError): void {
    if (this.closedBy) return;
    this.closedBy = reason ?? failure(CONNECTION_LOST);
    for (const reject of this.calls) reject(this.closedBy);
    this.calls.clear();
    this.socket.destroy();
  }
}

function connect(address: string, access: Access): Socket {
  const colon = address.lastIndexOf(':');
  const host = address.slice(0, colon).replace(/^\[|\]$/g, '');
  const port = Number(address.slice(colon + 1));
  const socket = access.tls
    ? tls.connect({
        host,
        port,
        servername: net.isIP(host) ? undefined : host,
        secureContext: access.tls,
        ALPNProtocols: ['h2'],
      })
    : net.connect({ host, port });
  return socket.setKeepAlive(true, 10_000);
}

function statusIn(headers: http2.IncomingHttpHeaders): CallEnd {
  const { 'grpc-status': status, 'grpc-message': details } = headers;
  return status === undefined ? {} : { grpcStatus: Number(status), details: details?.toString() };
}
