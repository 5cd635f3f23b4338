import { setImmediate } from 'node:timers/promises';
import type { Append, AppendOutcome } from './event-store';

/** Whether the appends that follow a conflict in their group are still tried. */
export type OnConflict = 'skip' | 'stop';

/** Stores a group in one transaction and gives the outcome of each append it tried, in order. */
type Commit = (appends: readonly Append[], onConflict: OnConflict) => Promise<AppendOutcome[]>;

interface Waiting extends Append {
  readonly resolve: (outcome: AppendOutcome) => void;
  readonly reject: (error: unknown) => void;
}

// A group ends once past either limit, so that one commit fits well within a timeout.
const GROUP_ENTRIES = 1000;
const GROUP_BYTES = 2 * 1024 * 1024;

/** An idle turn costs microseconds, and a commit hundreds. */
const GATHER_TURNS = 3;

/** Lets the appends that arrive together, or during a commit, share the next commit. */
export class GroupCommit {
  private readonly waiting: Waiting[] = [];
  private running = false;

  constructor(private readonly commit: Commit) {}

  add({ stream, expectedVersion, entries }: Append): Promise<AppendOutcome> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ stream, expectedVersion, entries, resolve, reject });
      if (!this.running) void this.run();
    });
  }

  async addInOrder(appends: readonly Append[]): Promise<AppendOutcome> {
    const remaining = [...appends];
    while (remaining.length > 0) {
      const outcomes = await this.commit(takeGroup(remaining), 'stop');
      if (outcomes.includes('conflict')) return 'conflict';
    }
    return 'appended';
  }

  /** Commands that arrived moments apart are turns of the event loop apart here. */
  private async gather(): Promise<void> {
    for (let turn = 0; turn < GATHER_TURNS; turn++) await setImmediate();
  }

  private async run(): Promise<void> {
    this.running = true;
    while (this.waiting.length > 0) {
      await this.gather();
      const group = takeGroup(this.waiting);
      try {
        const outcomes = await this.commit(group, 'skip');
        outcomes.forEach((outcome, index) => group[index]?.resolve(outcome));
      } catch (error) {
        // Failing the queue too keeps it from growing for as long as an outage lasts.
        for (const { reject } of [...group, ...this.waiting.splice(0)]) reject(error);
      }
    }
    this.running = false;
  }
}

function takeGroup<T extends Append>(queue: T[]): T[] {
  let appends = 0;
  let entryCount = 0;
  let size = 0;
  for (const { entries } of queue) {
    if (entryCount >= GROUP_ENTRIES || size >= GROUP_BYTES) break;
    appends += 1;
    entryCount += entries.length;
    for (const bytes of entries) size += bytes.length;
  }
  return queue.splice(0, appends);
}
