import { promisify } from 'node:util';
import {
  Server,
  ServerCredentials,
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
import { IDLE_TIMEOUT_MS, REQUEST_TIMEOUT_MS, type Tls } from '../serve/listeners';
import { OpenStreams } from '../serve/open-streams';
import { inboundOf } from './inbound';
import { loadProtos, type Rpc } from './protos';
import { reflectionService } from './reflection';
import { statusOf } from './status';
import { decisionsOf, pump } from './streams';
import { decode, encode, unwrapCapabilityLists } from './wire';

/** Serves every RPC in the protos by handing it to the gateway. */
@Injectable()
export class GrpcServer implements BeforeApplicationShutdown {
  private readonly server = new Server({
    // Above the request limit, so that a request just past it gets our own error.
    'grpc.max_receive_message_length': 4 * 1024 * 1024,
    'grpc.max_concurrent_streams': 1024,
    'grpc.max_connection_idle_ms': IDLE_TIMEOUT_MS,
    'grpc.keepalive_time_ms': IDLE_TIMEOUT_MS,
    'grpc.keepalive_timeout_ms': REQUEST_TIMEOUT_MS,
    'grpc.enable_channelz': 0,
  });
  private readonly health = new HealthImplementation();

  constructor(
    private readonly gateway: Gateway,
    private readonly streams: OpenStreams,
    lifecycle: Lifecycle,
  ) {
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
  listen(address: string, tls: Tls | undefined): Promise<number> {
    const credentials = tls
      ? ServerCredentials.createSsl(null, [
          { cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) },
        ])
      : ServerCredentials.createInsecure();
    return promisify(this.server.bindAsync.bind(this.server))(address, credentials);
  }

  async beforeApplicationShutdown(): Promise<void> {
    await new Promise((resolve) => this.server.tryShutdown(resolve));
  }

  abort(): void {
    this.server.forceShutdown();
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
