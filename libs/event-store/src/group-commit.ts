import { setImmediate } from 'node:timers/promises';
import type { Append, AppendOutcome } from './event-store';

interface Waiting {
  readonly append: Append;
  readonly resolve: (outcome: AppendOutcome) => void;
  readonly reject: (error: unknown) => void;
}

/** Lets the appends that arrive together, or during a commit, share the next commit. */
export class GroupCommit {
  private waiting: Waiting[] = [];
  private running = false;

  /** @param commit Stores a group in one transaction and gives each append's outcome, in order. */
  constructor(private readonly commit: (appends: Append[]) => Promise<AppendOutcome[]>) {}

  add(append: Append): Promise<AppendOutcome> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ append, resolve, reject });
      if (!this.running) void this.run();
    });
  }

  private async run(): Promise<void> {
    this.running = true;
    while (this.waiting.length > 0) {
      await setImmediate();
      const group = this.waiting.splice(0);
      try {
        const outcomes = await this.commit(group.map(({ append }) => append));
        outcomes.forEach((outcome, index) => group[index]?.resolve(outcome));
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.running = false;
  }
}
