import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import {
  OPERATION_NAMES,
  OPERATIONS,
  WORKSPACE_HEADER,
  type Operation,
  type OperationName,
} from '#api';
import { LedgerError, LIMITS } from '#domain';
import { Gateway, type Inbound } from '#ledger';
import { REQUEST_ID_HEADER } from '../request-id';
import { OpenStreams } from '../serve/open-streams';
import { StalledPeers } from '../serve/stalled-peers';
import { sendResponse, sendStream } from './formats';
import { sendProblem } from './problem';
import { readRequest } from './read-request';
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
    // Bodies stay bytes until the key is checked. Any media type will do, as `curl -d` sends its own.
    fastify.removeAllContentTypeParsers();
    fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) =>
      done(null, body),
    );
    fastify.server.on('request', (request) => watchBody(request, this.peers));
    for (const name of OPERATION_NAMES) {
      const { method, path } = OPERATIONS[name];
      fastify.route({
        method,
        url: path.replace(/\{(\w+)\}/g, ':$1'),
        handler: (request, reply) => {
          const bytes = (request.body as Buffer | undefined)?.length ?? 0;
          void this.answer(
            name,
            reply,
            inboundOf(request, bytes, () => readRequest(name, request)),
          );
        },
        errorHandler: (error, request, reply) => {
          // Closing now would reset a client that is still sending, before it reads the answer.
          reply.removeHeader('connection');
          void this.answer(name, reply, unreadable(request, error));
        },
      });
    }
  }

  private async answer(name: OperationName, reply: FastifyReply, inbound: Inbound): Promise<void> {
    const operation: Operation = OPERATIONS[name];
    const { format } = operation;
    reply.header(REQUEST_ID_HEADER, inbound.requestId);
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
        sendResponse(reply, operation, response);
        if (reply.raw.writableLength > 0) watchAnswer(reply.raw, this.peers);
      }
    } catch (error) {
      sendProblem(reply, error as LedgerError);
    }
  }
}

function inboundOf({ headers, id }: FastifyRequest, bytes: number, read: () => unknown): Inbound {
  return {
    authorization: headers.authorization,
    workspace: headers[WORKSPACE_HEADER] as string | undefined,
    requestId: id,
    traceparent: headers.traceparent as string | undefined,
    bytes,
    read,
  };
}

/** A body that could not be received still goes to the gateway, where a bad key outranks it. */
function unreadable(request: FastifyRequest, { statusCode }: FastifyError): Inbound {
  return inboundOf(request, statusCode === 413 ? LIMITS.requestBytes + 1 : 0, () => {
    throw new LedgerError(
      'invalid_request',
      'the body is cut short, or its Content-Type is malformed',
    );
  });
}
