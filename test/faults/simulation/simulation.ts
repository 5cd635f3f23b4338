import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { OperationName } from '#api';
import { verifyBackup } from '#ledger';
import { openCheckpoint } from '#merkle-log';
import type { Json } from '../../support/transports';
import { Random } from '../random';
import { Checker, isOpen, type Command } from './checker';
import { Cluster, MAX_CLOCK_ERROR_MS } from './cluster';
import { FaultyStore } from './faulty-store';
import { Patches } from './patches';
import { Scheduler } from './scheduler';
import type { Reply, SimulatedReplica } from './simulated-replica';
import { virtualize } from './virtual-runtime';
import { Workload } from './workload';

export const OPERATIONS_PER_RUN = 2500;
const CALLERS = 12;
const RECOVERY_MS = 10_000;
/** Every checkpoint is synced, which on a real disk would be most of a run's time. */
const SCRATCH = existsSync('/dev/shm') ? '/dev/shm' : tmpdir();

export interface Run {
  readonly violations: string[];
  readonly counts: Record<string, number>;
  /** A digest of every answer with its time, and of the final log. */
  readonly trace: string;
}

export async function simulate(seed: number, plant?: (patches: Patches) => void): Promise<Run> {
  const directory = mkdtempSync(join(SCRATCH, 'ledger-simulation-'));
  const patches = new Patches();
  const simulation = new Simulation(new Random(seed), directory);
  try {
    plant?.(patches);
    const copies = await simulation.run(patches);
    patches.undo();
    return await simulation.conclude(copies);
  } catch (cause) {
    throw new Error(`the run with LEDGER_SEED=${seed} did not end`, { cause });
  } finally {
    patches.undo();
    for (const replica of simulation.cluster.replicas) replica.dispose();
    rmSync(directory, { recursive: true });
  }
}

/** What one replica serves once the faults are over. */
type Copy = [log: Reply, checkpoint: Reply, key: Reply];

class Simulation {
  readonly cluster: Cluster;
  private readonly scheduler = new Scheduler();
  private readonly clock = () => this.scheduler.wallClock(this.scheduler.world);
  private readonly checker = new Checker(() => this.clock() + MAX_CLOCK_ERROR_MS);
  private readonly store: FaultyStore;
  private readonly workload: Workload;
  private readonly trace = createHash('sha256');
  private readonly counts: Record<string, number> = { operations: 0 };

  constructor(
    private readonly random: Random,
    directory: string,
  ) {
    this.store = new FaultyStore(this.scheduler, random, (append) =>
      this.checker.onDurable(append),
    );
    this.cluster = new Cluster(this.scheduler, random, this.store, directory);
    this.workload = new Workload(random, this.checker.model, this.clock);
  }

  async run(patches: Patches): Promise<Copy[]> {
    const { scheduler, cluster } = this;
    virtualize(patches, scheduler, this.random);
    const work = async () => {
      void cluster.misbehave(patches);
      await Promise.all(Array.from({ length: CALLERS }, () => this.keepCalling()));
      cluster.heal();
      await scheduler.sleep(RECOVERY_MS / 2);
      cluster.restartFailed();
      await scheduler.sleep(RECOVERY_MS / 2);
      return Promise.all(cluster.replicas.map(copyOf));
    };
    return scheduler.runUntil(work());
  }

  async conclude(copies: Copy[]): Promise<Run> {
    const { checker, cluster, store } = this;
    checker.finish();
    for (const cause of cluster.failedStarts) checker.violated('failed to start', cause);
    // The first record names the ledger, and takes no sequence.
    const stored = store.records.slice(1).map(({ bytes }) => `${bytes}\n`);
    const text = stored.join('');
    for (const copy of copies) {
      const [log, { body: note }, { body: key }] = copy;
      const refusal = copy.find(({ code }) => code);
      if (refusal) checker.violated('never recovered', refusal);
      else if (log.body !== text) checker.violated('serves another log', log.body.length);
      else {
        const checkpoint = openCheckpoint(note.checkpoint, key.verifier_key);
        await verifyBackup(() => Readable.from([Buffer.from(text)]), checkpoint).catch((error) =>
          checker.violated('fails verification', error.message),
        );
      }
    }
    return {
      violations: checker.violations,
      counts: { ...this.counts, events: stored.length, ...cluster.counts, ...store.counts },
      trace: this.trace.update(text).digest('hex'),
    };
  }

  private async keepCalling(): Promise<void> {
    const { random, checker, workload } = this;
    while (!this.isSpent) {
      if (checker.model.installations.size > 0 && random.chance(0.7)) {
        const question = workload.question();
        await this.pauseAfter(
          await checker.decision(question, () => this.send('authorize', question)),
        );
      } else {
        const command: Command = { ...workload.command(), isHedged: random.chance(0.2), codes: [] };
        const hedge = () => this.scheduler.sleep(random.upTo(10)).then(() => this.insist(command));
        await Promise.all([this.insist(command), command.isHedged && hedge()]);
      }
    }
  }

  /** Sends the command until it is answered, and now and then once more after that. */
  private async insist(command: Command): Promise<void> {
    for (let isWanted = true; isWanted && !this.isSpent;) {
      const send = () => this.send(command.name, command.request);
      const reply = await this.checker.command(command, send);
      await this.pauseAfter(reply);
      isWanted = isOpen(reply.code) || (!reply.code && this.random.chance(0.1));
    }
  }

  private async send(name: OperationName, request: Json): Promise<Reply> {
    this.counts.operations++;
    const reply = await this.random.pick(this.cluster.replicas).call(name, request);
    const { code, body } = reply;
    const stored = body?.replayed ? 'replayed' : 'stored';
    const outcome = code ?? (name === 'authorize' ? body.reason || 'allowed' : stored);
    this.counts[outcome] = (this.counts[outcome] ?? 0) + 1;
    this.trace.update(`${this.scheduler.now} ${name} ${outcome} ${body?.sequence}\n`);
    return reply;
  }

  /** Callers back off, or an outage would use up the run. */
  private pauseAfter({ code, body }: Reply): Promise<void> {
    return this.scheduler.sleep(this.random.upTo(isOpen(code ?? body.reason) ? 100 : 5));
  }

  private get isSpent(): boolean {
    return this.counts.operations >= OPERATIONS_PER_RUN;
  }
}

function copyOf(replica: SimulatedReplica): Promise<Copy> {
  return Promise.all([
    replica.call('readLog', {}),
    replica.call('getCheckpoint', {}),
    replica.call('getVerifierKey', {}),
  ]);
}
