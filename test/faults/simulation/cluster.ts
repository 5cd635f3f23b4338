import fs from 'node:fs';
import { join } from 'node:path';
import { HistoryFile } from '../../../libs/ledger/src/history/history-file';
import type { Random } from '../random';
import type { FaultyStore } from './faulty-store';
import type { Patches } from './patches';
import type { Scheduler } from './scheduler';
import { SimulatedReplica } from './simulated-replica';

const REPLICAS = 3;
export const MAX_CLOCK_ERROR_MS = 2000;

/** The replicas, and all that goes wrong with them. */
export class Cluster {
  readonly replicas: SimulatedReplica[];
  readonly counts = { crash: 0, freeze: 0, clockJump: 0, outage: 0, rebuild: 0, fullDisk: 0 };
  readonly failedStarts: string[] = [];
  private isHealed = false;
  private lives = 0;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly random: Random,
    private readonly store: FaultyStore,
    private readonly directory: string,
  ) {
    this.replicas = Array.from({ length: REPLICAS }, () =>
      new SimulatedReplica(scheduler, store, this.newDirectory()).startAfter(random.upTo(5)),
    );
  }

  async misbehave(patches: Patches): Promise<void> {
    const { scheduler, random, store } = this;
    const within = (ms: number) => scheduler.now + random.upTo(ms);
    const faults: Record<keyof Cluster['counts'], (replica: SimulatedReplica) => unknown> = {
      crash: (replica) => this.crash(replica),
      freeze: (replica) => (replica.frozenUntil = Math.max(replica.frozenUntil, within(600))),
      clockJump: (replica) => (replica.clockErrorMs = (random.upTo(2) - 1) * MAX_CLOCK_ERROR_MS),
      outage: () => (store.downUntil = within(1500)),
      rebuild: (replica) =>
        replica.call('rebuildProjection', { name: random.pick(['state', 'history']) }),
      fullDisk: (replica) => (replica.diskFullUntil = within(1000)),
    };
    this.disturbFiles(patches);
    store.faultRate = random.pick([0.002, 0.01, 0.04]);
    for (;;) {
      await scheduler.sleep(random.upTo(1200));
      this.restartFailed();
      if (this.isHealed) return;
      const fault = random.pick(Object.keys(faults)) as keyof typeof faults;
      if (fault !== 'crash') this.counts[fault]++;
      faults[fault](random.pick(this.replicas));
    }
  }

  heal(): void {
    this.isHealed = true;
    this.store.faultRate = 0;
  }

  /** As a supervisor would. Only a full disk excuses a start that fails. */
  restartFailed(): void {
    for (const replica of this.replicas) {
      const { failure } = replica;
      if (!failure) continue;
      if (!failure.message.includes('disk is full')) this.failedStarts.push(failure.message);
      this.crash(replica);
    }
  }

  private crash(replica: SimulatedReplica): void {
    const { scheduler, random, store, replicas } = this;
    const directory = this.newDirectory();
    this.counts.crash++;
    replica.crash(directory);
    if (random.chance(0.2))
      fs.rmSync(join(directory, 'projections'), { recursive: true, force: true });
    const next = new SimulatedReplica(scheduler, store, directory);
    replicas[replicas.indexOf(replica)] = next.startAfter(random.upTo(300));
  }

  /** Between two writes of one task, a replica can crash or find its disk full. */
  private disturbFiles(patches: Patches): void {
    const disturbed =
      (code: string, crashRate: number) => (write: (...all: never[]) => unknown) => {
        const before = () => this.beforeWrite(code, crashRate);
        return function (this: unknown, ...values: never[]) {
          before();
          return write.apply(this, values);
        };
      };
    patches.replace(fs, 'renameSync', disturbed('ENOSPC', 0.01));
    patches.replace(HistoryFile.prototype, 'save', disturbed('SQLITE_FULL', 0.01));
    patches.replace(HistoryFile.prototype, 'apply', disturbed('SQLITE_FULL', 0.0001));
  }

  private beforeWrite(code: string, crashRate: number): void {
    const { current, now } = this.scheduler;
    if (!(current instanceof SimulatedReplica) || !current.isAlive || this.isHealed) return;
    if (now < current.diskFullUntil) throw Object.assign(new Error('the disk is full'), { code });
    if (this.random.chance(crashRate)) this.crash(current);
  }

  private newDirectory(): string {
    return join(this.directory, String(++this.lives));
  }
}
