interface Group {
  readonly done: Promise<void>;
  readonly settle: (error?: Error) => void;
}

/**
 * Lets callers share rounds of one job, where each caller needs a round that began after it asked.
 * Raft calls this ReadIndex. One round runs at a time, and whoever asks meanwhile shares the next.
 */
export class SharedRounds {
  private next?: Group;
  private running = false;

  /** @param late Makes the error for a group whose round has not ended `deadlineMs` after it formed. */
  constructor(
    private readonly round: () => Promise<void>,
    private readonly deadlineMs: number,
    private readonly late: () => Error,
  ) {}

  join(): Promise<void> {
    this.next ??= this.newGroup();
    this.schedule();
    return this.next.done;
  }

  // Waiting for the end of this turn of the event loop gathers every request that it has read.
  private schedule(): void {
    if (this.running || !this.next) return;
    this.running = true;
    setImmediate(() => void this.run());
  }

  private async run(): Promise<void> {
    const group = this.next;
    this.next = undefined;
    try {
      await this.round();
      group?.settle();
    } catch (error) {
      group?.settle(error as Error);
    }
    this.running = false;
    this.schedule();
  }

  private newGroup(): Group {
    let settle: Group['settle'] = () => undefined;
    const timer = setTimeout(() => {
      if (this.next?.done === done) this.next = undefined;
      settle(this.late());
    }, this.deadlineMs);
    const done = new Promise<void>((resolve, reject) => {
      settle = (error) => {
        clearTimeout(timer);
        if (error) reject(error);
        else resolve();
      };
    });
    return { done, settle };
  }
}
