import type { IncomingMessage } from 'node:http';
import { LIMITS } from '#domain';

export interface Body {
  readonly chunks: readonly Buffer[];
  /** Past the limit, this is all that is kept of it. */
  readonly bytes: number;
}

/**
 * Calls back once: at the body's end, or as soon as it is too large. The rest of such a body is read
 * and dropped, since closing would reset a client that is still sending before it reads the answer.
 */
export function receiveBody(request: IncomingMessage, received: (body: Body) => void): void {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const end = (): void => received({ chunks, bytes });
  const take = (chunk: Buffer): void => {
    chunks.push(chunk);
    if ((bytes += chunk.length) > LIMITS.requestBytes) refuse();
  };
  const refuse = (): void => {
    request.off('data', take).off('end', end).resume();
    chunks.length = 0;
    end();
  };
  const declared = Number(request.headers['content-length'] ?? 0);
  if (declared > LIMITS.requestBytes) {
    bytes = declared;
    refuse();
  } else request.on('data', take).on('end', end);
}
