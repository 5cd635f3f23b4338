import { setTimeout } from 'node:timers/promises';

const LISTEN_INTERVAL_MS = 500;

/** A network store's change listeners, and the loop that keeps the server calling them. */
export class WakeUps {
  private readonly listeners: (() => void)[] = [];
  private stopped = false;

  /** @param listen Asks the server for wake-ups. Called again whenever it ends, however it ends. */
  constructor(private readonly listen: () => Promise<unknown>) {}

  add(listener: () => void): void {
    if (this.listeners.push(listener) === 1) void this.keepListening();
  }

  readonly wake = (): void => {
    for (const listener of this.listeners) listener();
  };

  stop(): void {
    this.stopped = true;
  }

  private async keepListening(): Promise<void> {
    while (!this.stopped) {
      // Wake-ups are only hints, and the next read reports whatever is wrong.
      await this.listen().catch(() => undefined);
      await setTimeout(LISTEN_INTERVAL_MS, undefined, { ref: false });
    }
  }
}
