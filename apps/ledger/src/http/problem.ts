import type { ServerResponse } from 'node:http';
import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { problemOf, RETRYABLE } from '#api';
import { LedgerError } from '#domain';
import { REQUEST_ID_HEADER, requestIdOf } from '../request-id';

export function sendProblem(response: ServerResponse, requestId: string, error: LedgerError): void {
  const { code, message, facts } = error;
  const problem = problemOf(code, message, facts);
  const body = JSON.stringify(problem);
  response.writeHead(problem.status, {
    'content-type': 'application/problem+json',
    'content-length': Buffer.byteLength(body),
    [REQUEST_ID_HEADER]: requestId,
    ...(RETRYABLE.includes(code) && { 'retry-after': '1' }),
    ...(code === 'unauthenticated' && { 'www-authenticate': 'Bearer' }),
  });
  response.end(body);
}

export function replyWithProblem(reply: FastifyReply, error: LedgerError): void {
  sendProblem(reply.hijack().raw, requestIdOf(reply.request.headers[REQUEST_ID_HEADER]), error);
}

/** For requests outside the API's routes, which handle their own errors. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const refusal =
      error instanceof LedgerError
        ? error
        : new LedgerError('not_found', 'no route has this method and path; /docs lists them');
    replyWithProblem(host.switchToHttp().getResponse(), refusal);
  }
}
