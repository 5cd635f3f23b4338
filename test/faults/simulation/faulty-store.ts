import {
  StoreUnavailableError,
  type Append,
  type AppendOutcome,
  type Cursor,
  type EventStore,
  type Page,
  type StoredRecord,
} from '#event-store';
import type { Random } from '../random';
import type { Actor, Scheduler } from './scheduler';

export const STORE_TIMEOUT_MS = 200;

/** One store in memory, behind a network that does all that the store's interface allows. */
export class FaultyStore {
  readonly records: StoredRecord[] = [];
  readonly counts = { lostRequests: 0, lostAnswers: 0, lateCommits: 0 };
  /** The chance of each fault, for each request. */
  faultRate = 0;
  downUntil = 0;
  private readonly versions = new Map<string, number>();
  private readonly pageRecords: number;
  private readonly latencyMs: number;
  private flushedAt = 0;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly random: Random,
    private readonly onDurable: (append: Append) => void,
  ) {
    // Small pages end anywhere, inside an append too, as full ones do in a large ledger.
    this.pageRecords = random.pick([2, 20, 1000]);
    this.latencyMs = random.pick([0.2, 2, 6]);
  }

  connect(actor: Actor): EventStore {
    return {
      append: (append) => this.request(actor, (answer) => this.append(append, answer)),
      read: (after) => this.request(actor, (answer) => answer(this.read(after))),
      appendInOrder: () => Promise.reject(new Error('only a restore appends in order')),
      // Wake-ups may be missed, so no answer may depend on one.
      onChange: () => () => undefined,
      close: () => Promise.resolve(),
    };
  }

  private request<Result>(
    actor: Actor,
    serve: (answer: (result: Result) => void) => void,
  ): Promise<Result> {
    const { scheduler, random, counts } = this;
    return new Promise((resolve, reject) => {
      if (!actor.isAlive) return;
      const fail = () => reject(new StoreUnavailableError('the store gave no answer'));
      const isBroken = random.chance(this.faultRate);
      const timeout = scheduler.after(isBroken ? this.latency() : STORE_TIMEOUT_MS, fail, actor);
      const answer = (result: Result) => {
        if (this.isLost()) return void counts.lostAnswers++;
        const deliver = () => {
          timeout.run = undefined;
          resolve(result);
        };
        scheduler.after(this.latency(), deliver, actor);
      };
      const arrive = () => {
        if (this.isLost()) return void counts.lostRequests++;
        const before = this.flushedAt;
        serve(answer);
        if (this.flushedAt !== before && this.flushedAt > timeout.at) counts.lateCommits++;
      };
      scheduler.after(this.latency(), arrive, scheduler.world);
    });
  }

  /** As in EventStoreDB, an append wins its version a moment before it can be read. */
  private append(append: Append, answer: (outcome: AppendOutcome) => void): void {
    const { stream, expectedVersion, entries } = append;
    if ((this.versions.get(stream) ?? 0) !== expectedVersion) return answer('conflict');
    this.versions.set(stream, expectedVersion + entries.length);
    const { now } = this.scheduler;
    this.flushedAt = Math.max(this.flushedAt, now) + 0.01 + this.random.upTo(this.latencyMs);
    this.scheduler.after(this.flushedAt - now, () => {
      let version = expectedVersion;
      for (const bytes of entries) this.records.push({ stream, version: ++version, bytes });
      this.onDurable(append);
      answer('appended');
    });
  }

  private read(after: Cursor | undefined): Page {
    const start = Number(after ?? 0);
    const records = this.records.slice(start, start + 1 + this.random.below(this.pageRecords));
    const end = start + records.length;
    return { records, cursor: end ? String(end) : undefined, atEnd: end === this.records.length };
  }

  private isLost(): boolean {
    return this.scheduler.now < this.downUntil || this.random.chance(this.faultRate);
  }

  private latency(): number {
    const { random } = this;
    return random.upTo(random.chance(this.faultRate) ? 8 * STORE_TIMEOUT_MS : this.latencyMs);
  }
}
