import { setTimeout } from 'node:timers/promises';

const LISTEN_INTERVAL_MS = 500;

/** A store's change listeners, and the loop that keeps a server calling them while there are any. */
export class WakeUps {
  private readonly listeners = new Set<() => void>();
  private isListening = false;
  private stopped = false;

  /** @param listen Asks the server for wake-ups. Called again whenever it ends, however it ends. */
  constructor(private readonly listen?: () => Promise<unknown>) {}

  /** Gives the function that removes it. */
  add(listener: () => void): () => void {
    this.listeners.add(listener);
    if (this.listen && !this.isListening) void this.keepListening(this.listen);
    return () => this.listeners.delete(listener);
  }

  /** Says whether anyone still listens. */
  wake(): boolean {
    for (const listener of this.listeners) listener();
    return this.listeners.size > 0;
  }

  stop(): void {
    this.stopped = true;
  }

  private async keepListening(listen: () => Promise<unknown>): Promise<void> {
    this.isListening = true;
    while (!this.stopped && this.listeners.size > 0) {
      // Wake-ups are only hints, and the next read reports whatever is wrong.
      await listen().catch(() => undefined);
      await setTimeout(LISTEN_INTERVAL_MS, undefined, { ref: false });
    }
    this.isListening = false;
  }
}
