import { createServer, type RequestListener, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyServerOptions } from 'fastify';
import createRouter, { type HTTPMethod, type HTTPVersion, type Instance } from 'find-my-way';
import { LedgerError } from '#domain';
import { IDLE_TIMEOUT_MS, MAX_CONNECTIONS, REQUEST_TIMEOUT_MS, type Tls } from '../serve/listeners';
import { replyWithProblem } from './problem';

/** Room for every filter at its longest, with each byte percent-encoded. */
const HEADER_BYTES = 32 * 1024;

/**
 * Nest on Fastify, behind a router for the API's own routes. Those use nothing of either, and their
 * hooks would cost a twentieth of a decision.
 */
export class HttpAdapter extends FastifyAdapter {
  readonly apiRouter: Instance<HTTPVersion.V1>;

  constructor(tls: Tls | undefined) {
    const apiRouter = createRouter({ maxParamLength: HEADER_BYTES });
    const options: FastifyServerOptions = {
      serverFactory(toFastify) {
        const server = serverOf(tls, (request, response) => {
          // A request that reaches a stopping service is still answered, and its connection closed.
          if (!server.listening) response.shouldKeepAlive = false;
          const route = apiRouter.find(request.method as HTTPMethod, request.url ?? '');
          if (route) route.handler(request, response, route.params, undefined, route.searchParams);
          else toFastify(request, response);
        });
        return server;
      },
      exposeHeadRoutes: false,
      return503OnClosing: false,
      frameworkErrors: (_error, _request, reply: FastifyReply) =>
        replyWithProblem(
          reply,
          new LedgerError('invalid_request', 'the path is not percent-encoded UTF-8'),
        ),
    };
    super({ ...options, skipMiddie: true } as object);
    this.apiRouter = apiRouter;
  }
}

function serverOf(tls: Tls | undefined, listener: RequestListener): Server {
  const options = {
    maxHeaderSize: HEADER_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    connectionsCheckingInterval: 1000,
    // The timeout below covers idle connections too, without two new timers for each request.
    keepAliveTimeout: 0,
  };
  const server = tls
    ? createTlsServer({ ...options, ...tls, handshakeTimeout: REQUEST_TIMEOUT_MS }, listener)
    : createServer(options, listener);
  server.maxConnections = MAX_CONNECTIONS;
  return server.setTimeout(IDLE_TIMEOUT_MS);
}
