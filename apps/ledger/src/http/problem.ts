import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { problemOf, RETRYABLE } from '#api';
import { LedgerError } from '#domain';
import { REQUEST_ID_HEADER } from '../request-id';

export function sendProblem(reply: FastifyReply, { code, message, facts }: LedgerError): void {
  const problem = problemOf(code, message, facts);
  reply.header(REQUEST_ID_HEADER, reply.request.id);
  if (RETRYABLE.includes(code)) reply.header('retry-after', '1');
  if (code === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
  // As a buffer, the body keeps its media type without an added charset.
  reply
    .code(problem.status)
    .type('application/problem+json')
    .send(Buffer.from(JSON.stringify(problem)));
}

/** For requests outside the API's routes, which handle their own errors. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    const refusal =
      error instanceof LedgerError
        ? error
        : new LedgerError('not_found', 'no route has this method and path; /docs lists them');
    sendProblem(http.getResponse(), refusal);
  }
}
