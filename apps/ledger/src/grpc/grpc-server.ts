import { once } from 'node:events';
import {
  createSecureServer,
  createServer,
  type IncomingHttpHeaders,
  type ServerHttp2Session,
  type ServerHttp2Stream,
} from 'node:http2';
import type { AddressInfo, Server, Socket } from 'node:net';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { HealthImplementation } from 'grpc-health-check';
import { LedgerError } from '#domain';
import { Gateway, Lifecycle } from '#ledger';
import { MAX_CONNECTIONS, REQUEST_TIMEOUT_MS, type Address, type Tls } from '../serve/listeners';
import { OpenStreams } from '../serve/open-streams';
import { StalledPeers } from '../serve/stalled-peers';
import { apiMethod } from './api-methods';
import { GrpcCall, type Method } from './call';
import { closeWhenIdle } from './idle-sessions';
import { loadProtos } from './protos';
import { reflectionService } from './reflection';
import { CallExchange } from './stalled-calls';
import { statusOf } from './status';
import { stockMethods } from './stock-methods';
import { unwrapCapabilityLists } from './wire';

const SERVER_OPTIONS = {
  noDelay: true,
  settings: { maxConcurrentStreams: 1024 },
  // Past this, in megabytes, Node refuses a connection's new calls. `StalledPeers` is the bound.
  maxSessionMemory: 4096,
};

const NO_SUCH_METHOD = statusOf(
  new LedgerError('not_found', 'there is no such method; reflection lists them'),
);

/** gRPC straight on Node's HTTP/2 server. A call through grpc-js's own costs half as much again. */
@Injectable()
export class GrpcServer implements BeforeApplicationShutdown {
  private readonly methods: ReadonlyMap<string | undefined, Method>;
  private readonly sockets = new Set<Socket>();
  private readonly sessions = new Set<ServerHttp2Session>();
  private server?: Server;

  constructor(
    private readonly peers: StalledPeers,
    gateway: Gateway,
    streams: OpenStreams,
    lifecycle: Lifecycle,
  ) {
    const { root, services } = loadProtos();
    unwrapCapabilityLists(root);
    const health = new HealthImplementation();
    lifecycle.ready$.subscribe((ready) => {
      for (const name of ['', ...services.map((service) => service.name)]) {
        health.setStatus(name, ready ? 'SERVING' : 'NOT_SERVING');
      }
    });
    this.methods = new Map([
      ...services
        .flatMap(({ rpcs }) => rpcs)
        .map((rpc) => [rpc.path, apiMethod(rpc, gateway, streams)] as const),
      ...[health, reflectionService()].flatMap((service) => stockMethods(service, streams)),
    ]);
  }

  /** Resolves to the port. */
  async listen(address: Address, tls: Tls | undefined): Promise<number> {
    const server: Server = (this.server = tls
      ? createSecureServer({ ...SERVER_OPTIONS, ...tls, handshakeTimeout: REQUEST_TIMEOUT_MS })
      : createServer(SERVER_OPTIONS));
    server.maxConnections = MAX_CONNECTIONS;
    server.on('connection', (socket) => {
      this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    });
    server.on('session', (session: ServerHttp2Session) => {
      this.sessions.add(session.once('close', () => this.sessions.delete(session)));
      closeWhenIdle(session);
      session.on('stream', (stream, headers) => this.route(stream, headers));
      // Its TLS handshake may have ended after the stop began.
      if (!server.listening) session.close();
    });
    await once(server.listen(address), 'listening');
    return (server.address() as AddressInfo).port;
  }

  /** Takes no more calls, and waits for those in flight. */
  async beforeApplicationShutdown(): Promise<void> {
    const { server } = this;
    if (!server) return;
    for (const session of this.sessions) session.close();
    await new Promise((resolve) => server.close(resolve));
  }

  abort(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private route(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void {
    const path = headers[':path'];
    // A reset is the client's affair, and 'close' follows it.
    stream.on('error', () => undefined);
    if (stream.destroyed) return;
    this.peers.watch(new CallExchange(stream, path));
    if (stream.closed) return;
    if (headers[':method'] !== 'POST' || !headers['content-type']?.startsWith('application/grpc')) {
      stream.resume().respond({ ':status': 415 }, { endStream: true });
      return;
    }
    const call = new GrpcCall(stream, headers);
    const method = this.methods.get(path);
    if (method) method(call);
    else call.end(NO_SUCH_METHOD);
  }
}
