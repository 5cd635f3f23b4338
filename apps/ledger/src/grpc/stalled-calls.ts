import { constants, type ServerHttp2Stream } from 'node:http2';
import { status, type ServerInterceptingCall, type ServerInterceptor } from '@grpc/grpc-js';
import { LIMITS } from '#domain';
import { IDLE_TIMEOUT_MS, REQUEST_TIMEOUT_MS } from '../serve/listeners';
import type { Exchange, StalledPeers } from '../serve/stalled-peers';

/** Above the request limit, so that a request past it still gets the ledger's own error. */
export const MAX_MESSAGE_BYTES = 4 * LIMITS.requestBytes;

/** A health watch needs no key and never ends, so it is counted, though it is never timed out. */
const HEALTH_WATCH = '/grpc.health.v1.Health/Watch';

/** About what an open call costs before it holds any message. */
const CALL_BYTES = 16 * 1024;

/**
 * grpc-js waits for ever for a request's end or for a reader, and offers no way to reset a call, so
 * this watches the HTTP/2 stream beneath it.
 */
export function watchingCalls(peers: StalledPeers): ServerInterceptor {
  return ({ path }, call) => {
    const { stream, incomingEncoding } = call as unknown as {
      stream: ServerHttp2Stream;
      incomingEncoding: string;
    };
    peers.watch(new CallExchange(stream, path));
    if (incomingEncoding !== 'identity') {
      // A few kilobytes would inflate to megabytes, before any key or limit is looked at.
      call.sendStatus({ code: status.UNIMPLEMENTED, details: 'send requests uncompressed' });
    }
    return call as ServerInterceptingCall;
  };
}

class CallExchange implements Exchange {
  /** Let go of as soon as it closes, though this object lives until the next sweep. */
  private stream: ServerHttp2Stream | undefined;
  private received = 0;

  constructor(
    stream: ServerHttp2Stream,
    private readonly path: string,
  ) {
    // grpc-js has paused the stream by name, so listening does not make it flow.
    this.stream = stream
      .on('data', (chunk: Buffer) => (this.received += chunk.length))
      .on('close', () => (this.stream = undefined));
  }

  heldBytes(): number | undefined {
    if (!this.stream) return undefined;
    // Rounding up keeps the figure steady, so that a trickle of bytes does not pass for progress.
    if (this.isArriving) return 2 ** Math.ceil(Math.log2(Math.max(this.received, CALL_BYTES)));
    return this.stream.writableLength + (this.path === HEALTH_WATCH ? CALL_BYTES : 0);
  }

  patienceMs(): number {
    if (this.isArriving) return REQUEST_TIMEOUT_MS;
    return this.stream?.writableLength ? IDLE_TIMEOUT_MS : Infinity;
  }

  drop(): void {
    this.stream?.close(constants.NGHTTP2_CANCEL);
    this.stream?.destroy();
  }

  /** A decision stream may stay open as long as its key holds; the gateway counts those. */
  private get isArriving(): boolean {
    const mayStayOpen = this.path.endsWith('/AuthorizeStream') && !this.stream?.writableEnded;
    return !this.stream?.state.remoteClose && !mayStayOpen;
  }
}
