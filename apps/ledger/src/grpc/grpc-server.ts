import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import {
  logVerbosity,
  Server,
  ServerCredentials,
  setLogVerbosity,
  type handleBidiStreamingCall,
  type handleServerStreamingCall,
  type handleUnaryCall,
  type Metadata,
  type MethodDefinition,
  type UntypedHandleCall,
} from '@grpc/grpc-js';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { HealthImplementation } from 'grpc-health-check';
import type { OperationName } from '#api';
import type { LedgerError } from '#domain';
import { Gateway, Lifecycle } from '#ledger';
import {
  IDLE_TIMEOUT_MS,
  MAX_CONNECTIONS,
  REQUEST_TIMEOUT_MS,
  type Address,
  type Tls,
} from '../serve/listeners';
import { OpenStreams } from '../serve/open-streams';
import { StalledPeers } from '../serve/stalled-peers';
import { coalesceWrites } from './coalesce-writes';
import { inboundOf } from './inbound';
import { loadProtos, type Rpc } from './protos';
import { reflectionService } from './reflection';
import { MAX_MESSAGE_BYTES, watchingCalls } from './stalled-calls';
import { statusOf } from './status';
import { decisionsOf, pump } from './streams';
import { decode, encode, unwrapCapabilityLists } from './wire';

const SERVER_OPTIONS = {
  'grpc.max_receive_message_length': MAX_MESSAGE_BYTES,
  'grpc.max_concurrent_streams': 1024,
  'grpc.max_connection_idle_ms': IDLE_TIMEOUT_MS,
  'grpc.keepalive_time_ms': IDLE_TIMEOUT_MS,
  'grpc.keepalive_timeout_ms': REQUEST_TIMEOUT_MS,
  'grpc.enable_channelz': 0,
};

/** Serves every RPC in the protos by handing it to the gateway. */
@Injectable()
export class GrpcServer implements BeforeApplicationShutdown {
  private readonly server: Server;
  private readonly listener = createServer({ noDelay: true });
  private readonly sockets = new Set<Socket>();
  private readonly health = new HealthImplementation();

  constructor(
    private readonly gateway: Gateway,
    private readonly streams: OpenStreams,
    lifecycle: Lifecycle,
    peers: StalledPeers,
  ) {
    // grpc-js would log a header that it cannot parse, token and all.
    setLogVerbosity(logVerbosity.NONE);
    this.server = new Server({
      ...SERVER_OPTIONS,
      interceptors: [watchingCalls(peers), coalesceWrites],
    });
    const { root, services } = loadProtos();
    unwrapCapabilityLists(root);
    for (const { rpcs } of services) {
      this.server.addService(
        Object.fromEntries(rpcs.map((rpc) => [rpc.name, definitionOf(rpc)])),
        Object.fromEntries(rpcs.map((rpc) => [rpc.name, this.handlerOf(rpc)])),
      );
    }
    reflectionService().addToServer(this.server);
    this.health.addToServer(this.server);
    lifecycle.ready$.subscribe((ready) => {
      for (const name of ['', ...services.map((service) => service.name)]) {
        this.health.setStatus(name, ready ? 'SERVING' : 'NOT_SERVING');
      }
    });
  }

  /** Resolves to the port. */
  async listen(address: Address, tls: Tls | undefined): Promise<number> {
    const credentials = tls
      ? ServerCredentials.createSsl(null, [
          { cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) },
        ])
      : ServerCredentials.createInsecure();
    // grpc-js's own listener takes any number of connections.
    const injector = this.server.createConnectionInjector(credentials);
    this.listener.maxConnections = MAX_CONNECTIONS;
    this.listener.on('connection', (socket) => {
      this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
      injector.injectConnection(socket);
    });
    await once(this.listener.listen(address), 'listening');
    return (this.listener.address() as AddressInfo).port;
  }

  async beforeApplicationShutdown(): Promise<void> {
    // On newer Nodes this calls back before the calls in flight end, so the sockets are waited for.
    this.server.tryShutdown(() => undefined);
    await new Promise((resolve) => this.listener.close(resolve));
  }

  /** grpc-js's own `forceShutdown` knows of connections only with channelz on. */
  abort(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private handlerOf(rpc: Rpc): UntypedHandleCall {
    const name = rpc.name as OperationName;
    const inbound = ({ metadata, request }: { metadata: Metadata; request: Buffer }) =>
      inboundOf(metadata, request.length, () => decode(rpc.request, request));

    const twoWay: handleBidiStreamingCall<Buffer, object> = (call) => {
      const signal = this.streams.until(call, 'cancelled', 'finish');
      void pump(call, () => decisionsOf(call, rpc, this.gateway, signal), signal);
    };
    const streaming: handleServerStreamingCall<Buffer, object> = (call) => {
      const signal = this.streams.until(call, 'cancelled', 'finish');
      void pump(call, () => this.gateway.open(name, { ...inbound(call), signal }), signal);
    };
    const unary: handleUnaryCall<Buffer, object> = (call, respond) => {
      this.gateway.call(name, inbound(call)).then(
        (response) => respond(null, response),
        (error: unknown) => respond(statusOf(error as LedgerError)),
      );
    };
    if (rpc.streamsRequests) return twoWay;
    return rpc.streamsResponses ? streaming : unary;
  }
}

/** Requests stay bytes until the key is checked. The client's half of a definition is not used. */
function definitionOf(rpc: Rpc): MethodDefinition<Buffer, object> {
  return {
    path: rpc.path,
    requestStream: rpc.streamsRequests,
    responseStream: rpc.streamsResponses,
    requestDeserialize: (bytes) => bytes,
    requestSerialize: (bytes) => bytes,
    responseSerialize: (response) => encode(rpc.response, response),
    responseDeserialize: (bytes) => decode(rpc.response, bytes),
  };
}
