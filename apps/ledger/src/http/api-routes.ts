import type { ServerResponse } from 'node:http';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { OPERATION_NAMES, OPERATIONS, type OperationName } from '#api';
import { LedgerError, LIMITS } from '#domain';
import { Gateway, type Inbound } from '#ledger';
import { inboundOf } from '../inbound';
import { OpenStreams } from '../serve/open-streams';
import { StalledPeers } from '../serve/stalled-peers';
import { sendAnswer, sendStream } from './formats';
import type { HttpAdapter } from './http-adapter';
import { sendProblem } from './problem';
import { readRequest } from './read-request';
import { receiveBody } from './receive-body';
import { watchAnswer, watchBody } from './stalled-requests';

/** Gives each operation its route. There is no other way to add one, so none can lack a scope. */
@Injectable()
export class ApiRoutes implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost<HttpAdapter>,
    private readonly gateway: Gateway,
    private readonly streams: OpenStreams,
    private readonly peers: StalledPeers,
  ) {}

  onModuleInit(): void {
    const { apiRouter } = this.host.httpAdapter;
    for (const name of OPERATION_NAMES) {
      const { method, path } = OPERATIONS[name];
      const pattern = path.replace(/\{(\w+)\}/g, ':$1');
      apiRouter.on(method, pattern, (request, response, params, _store, query) => {
        watchBody(request, this.peers);
        // Any media type will do: `curl -d` sends its own.
        receiveBody(request, (body) => {
          const bytes = Math.min(body.bytes, LIMITS.requestBytes + 1);
          const read = () => readRequest(name, { request, params, query, body });
          void this.answer(name, response, inboundOf(request.headers, bytes, read));
        });
      });
    }
  }

  private async answer(name: OperationName, response: ServerResponse, inbound: Inbound) {
    const { format } = OPERATIONS[name];
    try {
      if (format === 'sse' || format === 'lines') {
        // One that waits behind another on its connection would never learn that the client left.
        if (!response.socket) throw new LedgerError('overloaded', 'a stream cannot be pipelined');
        watchAnswer(response, this.peers);
        const signal = this.streams.until(response, 'close');
        const batches = await this.gateway.open(name, { ...inbound, signal });
        await sendStream(response, inbound.requestId, format, batches);
      } else {
        const answer = await this.gateway.call(name, inbound);
        // Answers pipelined on a closed connection would be kept until the last one is made.
        if (response.req.socket.destroyed) return;
        sendAnswer(response, inbound.requestId, name, answer);
        if (response.writableLength > 0) watchAnswer(response, this.peers);
      }
    } catch (error) {
      sendProblem(response, inbound.requestId, error as LedgerError);
    }
  }
}
