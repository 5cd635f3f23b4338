import fs from 'node:fs';
import { join } from 'node:path';
import type { SqliteDatabase } from '#event-store';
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
    const { prototype } = HistoryFile;
    // SQLite's cache takes most writes, but any statement can spill it, a read too.
    const writes = [
      { target: fs, method: 'renameSync', code: 'ENOSPC', needsRoom: 1, crashes: 0.01 },
      { target: prototype, method: 'save', code: 'SQLITE_FULL', needsRoom: 1, crashes: 0.01 },
      { target: prototype, method: 'apply', code: 'SQLITE_FULL', needsRoom: 0.02, crashes: 1e-4 },
      {
        target: prototype,
        method: 'commandsNamed',
        code: 'SQLITE_FULL',
        needsRoom: 0.1,
        crashes: 0,
      },
    ];
    for (const { target, method, code, needsRoom, crashes } of writes) {
      const disturb = ({ database }: { database?: SqliteDatabase }) => {
        const { current, now } = this.scheduler;
        if (!(current instanceof SimulatedReplica) || !current.isAlive || this.isHealed) return;
        if (now < current.diskFullUntil && this.random.chance(needsRoom)) {
          if (database?.inTransaction) database.exec('ROLLBACK');
          throw Object.assign(new Error('the disk is full'), { code });
        }
        if (this.random.chance(crashes)) this.crash(current);
      };
      patches.around(target, method, (self, write) => {
        disturb(self ?? {});
        return write();
      });
    }
  }

  private newDirectory(): string {
    return join(this.directory, String(++this.lives));
  }
}
