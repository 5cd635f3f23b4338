import { once } from 'node:events';
import type { IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import { LedgerError, LIMITS } from '#domain';
import { frame, Unframer } from '#grpc-frames';
import { COMPRESSED, OK, statusOf, type Status } from './status';

/** Serves the calls to one path. It must end each, and never throw. */
export type Method = (call: GrpcCall) => void;

/** Past the size limit there are no messages, and `bytes` only says so. */
export interface Arrival {
  readonly messages: readonly Buffer[];
  readonly bytes: number;
}

const TOO_LARGE: Arrival = { messages: [], bytes: LIMITS.requestBytes + 1 };

const HEADERS = { ':status': 200, 'content-type': 'application/grpc' };
const WITH_TRAILERS = { waitForTrailers: true, sendDate: false };

/** One gRPC call: its messages in both directions, and its status. */
export class GrpcCall {
  private readonly unframer = new Unframer();
  private readonly waiting: Buffer[] = [];
  private waitingBytes = 0;
  /** Nothing more is read: whatever still comes is dropped. */
  private isDeaf = false;

  constructor(
    readonly stream: ServerHttp2Stream,
    readonly headers: IncomingHttpHeaders,
  ) {}

  /** For a call with one request. Calls back at most once, and not if the call ends first. */
  receive(received: (arrival: Arrival) => void): void {
    this.listen(() => {
      if (this.isTooLarge) received(TOO_LARGE);
      else if (this.waiting.length > 1) this.refuse('this call takes only one message');
      else if (!this.stream.readableEnded) return;
      else if (this.waiting.length === 0) this.refuse('the call has no message');
      else received({ messages: this.waiting, bytes: this.waitingBytes });
    });
  }

  /**
   * For a stream of requests: whatever has arrived, within the limits of a batch. It reads ahead by
   * about one batch, which leaves the rest to HTTP/2's flow control.
   */
  async *arrivals(signal: AbortSignal): AsyncGenerator<Arrival> {
    const { stream, waiting } = this;
    let wake = (): void => undefined;
    this.listen(() => {
      if (this.isBatchFull) stream.pause();
      wake();
    });
    signal.addEventListener('abort', () => wake(), { once: true });
    while (!signal.aborted && this.isOpen) {
      if (waiting.length > 0) yield this.takeBatch();
      else if (this.isTooLarge) {
        yield TOO_LARGE;
        return;
      } else if (stream.readableEnded) return;
      else {
        await new Promise<void>((resolve) => (wake = resolve));
        // The rest of what this turn of the event loop has read can share the batch.
        await new Promise(setImmediate);
      }
    }
  }

  send(messages: readonly Uint8Array[]): void {
    if (!this.isOpen) return;
    if (!this.stream.headersSent) this.stream.respond(HEADERS, WITH_TRAILERS);
    this.stream.write(frame(messages));
  }

  /** Resolves once the client has room for more. */
  async drained(signal: AbortSignal): Promise<void> {
    if (this.stream.writableNeedDrain) await once(this.stream, 'drain', { signal });
  }

  end(status: Status = OK): void {
    if (!this.isOpen) return;
    const { stream } = this;
    this.isDeaf = true;
    stream.resume();
    if (stream.headersSent) stream.on('wantTrailers', () => stream.sendTrailers(status)).end();
    else stream.respond({ ...HEADERS, ...status }, { endStream: true });
  }

  private get isOpen(): boolean {
    return !this.stream.destroyed && !this.stream.closed && !this.stream.writableEnded;
  }

  private get isTooLarge(): boolean {
    return this.unframer.awaitedBytes > LIMITS.requestBytes;
  }

  private get isBatchFull(): boolean {
    return this.waiting.length >= LIMITS.batchRequests || this.waitingBytes >= LIMITS.requestBytes;
  }

  private listen(changed: () => void): void {
    this.stream.on('data', (chunk: Buffer) => {
      if (this.isDeaf) return;
      try {
        for (const message of this.unframer.take(chunk)) {
          this.waiting.push(message);
          this.waitingBytes += message.length;
        }
      } catch {
        // A few kilobytes could inflate to megabytes, before any key or limit is looked at.
        this.end(COMPRESSED);
        return;
      }
      this.isDeaf = this.isTooLarge;
      changed();
    });
    this.stream.on('end', () => {
      // Node ends the stream of a cancelled call too, and that request must not be carried out.
      if (this.isDeaf || !this.isOpen) return;
      if (this.unframer.isMidway) this.refuse('the message is cut short');
      else changed();
    });
    this.stream.resume();
  }

  private takeBatch(): Arrival {
    let count = 0;
    let bytes = 0;
    for (const { length } of this.waiting) {
      if (count === LIMITS.batchRequests || (count > 0 && bytes + length > LIMITS.requestBytes))
        break;
      count++;
      bytes += length;
    }
    const messages = this.waiting.splice(0, count);
    this.waitingBytes -= bytes;
    if (!this.isBatchFull) this.stream.resume();
    return { messages, bytes };
  }

  private refuse(cause: string): void {
    this.end(statusOf(new LedgerError('invalid_request', cause)));
  }
}
