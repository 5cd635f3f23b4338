import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyServerOptions } from 'fastify';
import { LedgerError } from '#domain';
import { REQUEST_ID_HEADER, requestIdOf } from '../request-id';
import { IDLE_TIMEOUT_MS, MAX_CONNECTIONS, REQUEST_TIMEOUT_MS, type Tls } from '../serve/listeners';
import { sendProblem } from './problem';

/** Room for every filter at its longest, with each byte percent-encoded. */
const HEADER_BYTES = 32 * 1024;

export function httpAdapter(tls: Tls | undefined): FastifyAdapter {
  const server = {
    maxHeaderSize: HEADER_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    connectionsCheckingInterval: 1000,
  };
  const options: FastifyServerOptions = {
    requestTimeout: REQUEST_TIMEOUT_MS,
    connectionTimeout: IDLE_TIMEOUT_MS,
    routerOptions: { maxParamLength: HEADER_BYTES },
    exposeHeadRoutes: false,
    // A request that reaches a stopping service is still answered, and its connection closed.
    return503OnClosing: false,
    genReqId: ({ headers }) => requestIdOf(headers[REQUEST_ID_HEADER]),
    frameworkErrors: (_error, _request, reply: FastifyReply) =>
      sendProblem(
        reply,
        new LedgerError('invalid_request', 'the path is not percent-encoded UTF-8'),
      ),
  };
  const transport = tls
    ? { https: { ...server, ...tls, handshakeTimeout: REQUEST_TIMEOUT_MS } }
    : { http: server };
  const adapter = new FastifyAdapter({ ...options, ...transport, skipMiddie: true } as object);
  // `connectionTimeout` covers idle connections too, without two new timers for each request.
  Object.assign(adapter.getInstance().server, {
    keepAliveTimeout: 0,
    maxConnections: MAX_CONNECTIONS,
  });
  return adapter;
}
