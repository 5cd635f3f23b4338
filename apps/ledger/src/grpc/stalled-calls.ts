import { constants, type ServerHttp2Stream } from 'node:http2';
import { IDLE_TIMEOUT_MS, REQUEST_TIMEOUT_MS } from '../serve/listeners';
import type { Exchange } from '../serve/stalled-peers';

/** A health watch needs no key and never ends, so it is counted, though it is never timed out. */
const HEALTH_WATCH = '/grpc.health.v1.Health/Watch';

/** About what an open call costs before it holds any message. */
const CALL_BYTES = 16 * 1024;

/** Node would wait for ever for a request's end, or for a reader. */
export class CallExchange implements Exchange {
  /** Let go of as soon as it closes, though this object lives until the next sweep. */
  private stream: ServerHttp2Stream | undefined;
  private received = 0;

  constructor(
    stream: ServerHttp2Stream,
    private readonly path: string | undefined,
  ) {
    // Paused by name, it does not start to flow at this listener, and so loses nothing.
    this.stream = stream
      .pause()
      .on('data', (chunk: Buffer) => (this.received += chunk.length))
      .on('close', () => (this.stream = undefined));
  }

  heldBytes(): number | undefined {
    if (!this.stream) return undefined;
    // Rounding up keeps the figure steady, so that a trickle of bytes does not pass for progress.
    if (this.isArriving) return 2 ** Math.ceil(Math.log2(Math.max(this.received, CALL_BYTES)));
    const unread = this.stream.writableLength;
    return unread > 0 || this.path === HEALTH_WATCH ? unread + CALL_BYTES : 0;
  }

  patienceMs(): number {
    // Node keeps a call that was reset with no error until all of it has been read and sent.
    if (this.stream?.closed) return 0;
    if (this.isArriving) return REQUEST_TIMEOUT_MS;
    return this.stream?.writableLength ? IDLE_TIMEOUT_MS : Infinity;
  }

  /** Only from a timer: inside one of Node's own callbacks, this can hang nghttp2. */
  drop(): void {
    this.stream?.close(constants.NGHTTP2_CANCEL);
    this.stream?.destroy();
  }

  /** A decision stream may stay open as long as its key holds; the gateway counts those. */
  private get isArriving(): boolean {
    const mayStayOpen = this.path?.endsWith('/AuthorizeStream') && !this.stream?.writableEnded;
    return !this.stream?.state.remoteClose && !mayStayOpen;
  }
}
