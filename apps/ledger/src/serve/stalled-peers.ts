import { Injectable, type OnApplicationShutdown } from '@nestjs/common';

/** A request that is still arriving, or an answer that is still unread. */
export interface Exchange {
  /** What the wait costs in memory: 0 while the client is not waited for, nothing once it is over. */
  heldBytes(): number | undefined;
  /** How long `heldBytes` may stay the same. */
  patienceMs(): number;
  drop(): void;
}

/** What all stalled clients of both listeners may hold together. */
const BUDGET_BYTES = 128 * 1024 * 1024;
const SWEEP_MS = 200;

/**
 * Bounds the time and memory that slow clients can take, before and after the gateway's own limits
 * apply. Past the budget the oldest go first, so stalled clients cannot keep prompt ones out.
 */
@Injectable()
export class StalledPeers implements OnApplicationShutdown {
  // A map that every call enters and leaves would carry them all into the old generation.
  private watched: { readonly exchange: Exchange; bytes: number; since: number }[] = [];
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS);

  watch(exchange: Exchange): void {
    this.watched.push({ exchange, bytes: 0, since: 0 });
  }

  onApplicationShutdown(): void {
    clearInterval(this.sweeper);
  }

  private sweep(): void {
    const now = Math.round(performance.now());
    let held = 0;
    const newestFirst = this.watched.reverse().filter((last) => {
      const bytes = last.exchange.heldBytes();
      if (bytes === undefined) return false;
      if (bytes === 0 || bytes !== last.bytes) {
        [last.bytes, last.since] = [bytes, now];
        return true;
      }
      held += bytes;
      if (held <= BUDGET_BYTES && now - last.since < last.exchange.patienceMs()) return true;
      last.exchange.drop();
      return false;
    });
    this.watched = newestFirst.reverse();
  }
}
