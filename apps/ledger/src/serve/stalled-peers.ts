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
  private readonly exchanges = new Map<Exchange, { bytes: number; since: number } | undefined>();
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS);

  watch(exchange: Exchange): void {
    this.exchanges.set(exchange, undefined);
  }

  forget(exchange: Exchange): void {
    this.exchanges.delete(exchange);
  }

  onApplicationShutdown(): void {
    clearInterval(this.sweeper);
  }

  private sweep(): void {
    const now = performance.now();
    let held = 0;
    for (const [exchange, last] of [...this.exchanges].reverse()) {
      const bytes = exchange.heldBytes();
      if (bytes === undefined) this.forget(exchange);
      else if (bytes !== last?.bytes) this.exchanges.set(exchange, { bytes, since: now });
      else if (bytes > 0) {
        held += bytes;
        if (held > BUDGET_BYTES || now - last.since >= exchange.patienceMs()) {
          this.forget(exchange);
          exchange.drop();
        }
      }
    }
  }
}
