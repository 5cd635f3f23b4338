import type { IncomingMessage, ServerResponse } from 'node:http';
import { LIMITS } from '#domain';
import { IDLE_TIMEOUT_MS, REQUEST_TIMEOUT_MS } from '../serve/listeners';
import type { StalledPeers } from '../serve/stalled-peers';

/** The limit on connections is enough to bound bodies of this size. */
const SMALL_BODY_BYTES = 4096;

export function watchBody(request: IncomingMessage, peers: StalledPeers): void {
  const { headers, socket } = request;
  const declared = headers['transfer-encoding'] ? Infinity : Number(headers['content-length'] ?? 0);
  if (declared <= SMALL_BODY_BYTES) return;
  peers.watch({
    heldBytes: () =>
      request.complete || socket.destroyed ? undefined : Math.min(declared, LIMITS.requestBytes),
    patienceMs: () => 2 * REQUEST_TIMEOUT_MS,
    drop: () => socket.destroy(),
  });
}

/** This counts answers that wait behind others on a pipelined connection too. */
export function watchAnswer(response: ServerResponse, peers: StalledPeers): void {
  const { socket } = response.req;
  peers.watch({
    heldBytes: () =>
      response.writableFinished || socket.destroyed ? undefined : response.writableLength,
    patienceMs: () => IDLE_TIMEOUT_MS,
    drop: () => socket.destroy(),
  });
}
