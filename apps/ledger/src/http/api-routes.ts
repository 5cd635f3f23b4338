import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { OPERATION_NAMES, OPERATIONS, WORKSPACE_HEADER, type OperationName } from '#api';
import { LedgerError, LIMITS } from '#domain';
import { Gateway, type Inbound } from '#ledger';
import { OpenStreams } from '../serve/open-streams';
import { StalledPeers } from '../serve/stalled-peers';
import { sendResponse, sendStream } from './formats';
import { sendProblem } from './problem';
import { readRequest } from './read-request';
import { receiveBody, type Body } from './receive-body';
import { watchAnswer, watchBody } from './stalled-requests';

/** Gives each operation its route. There is no other way to add one, so none can lack a scope. */
@Injectable()
export class ApiRoutes implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly gateway: Gateway,
    private readonly streams: OpenStreams,
    private readonly peers: StalledPeers,
  ) {}

  onModuleInit(): void {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    // Bodies stay bytes until the key is checked, and any media type will do, as `curl -d` sends its
    // own. Fastify's parser is also costly: it ties each request to a long-lived object, which
    // halves the rate of decisions.
    fastify.addHttpMethod('POST', { hasBody: false, overrideExisting: true });
    for (const name of OPERATION_NAMES) {
      const { method, path } = OPERATIONS[name];
      fastify.route({
        method,
        url: path.replace(/\{(\w+)\}/g, ':$1'),
        handler: (request, reply) => {
          watchBody(request.raw, this.peers);
          receiveBody(
            request.raw,
            (body) => void this.answer(name, reply, inboundOf(name, request, body)),
          );
        },
      });
    }
  }

  private async answer(name: OperationName, reply: FastifyReply, inbound: Inbound): Promise<void> {
    const { format } = OPERATIONS[name];
    try {
      if (format === 'sse' || format === 'lines') {
        // One that waits behind another on its connection would never learn that the client left.
        if (!reply.raw.socket) throw new LedgerError('overloaded', 'a stream cannot be pipelined');
        watchAnswer(reply.raw, this.peers);
        const signal = this.streams.until(reply.raw, 'close');
        await sendStream(reply, format, await this.gateway.open(name, { ...inbound, signal }));
      } else {
        const response = await this.gateway.call(name, inbound);
        // Answers pipelined on a closed connection would be kept until the last one is made.
        if (reply.request.socket.destroyed) return;
        sendResponse(reply, name, response);
        if (reply.raw.writableLength > 0) watchAnswer(reply.raw, this.peers);
      }
    } catch (error) {
      sendProblem(reply, error as LedgerError);
    }
  }
}

function inboundOf(name: OperationName, request: FastifyRequest, body: Body): Inbound {
  const { headers } = request.raw;
  return {
    authorization: headers.authorization,
    workspace: headers[WORKSPACE_HEADER] as string | undefined,
    requestId: request.id,
    traceparent: headers.traceparent as string | undefined,
    bytes: Math.min(body.bytes, LIMITS.requestBytes + 1),
    read: () => readRequest(name, request, body),
  };
}
