import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Projection } from '#api';
import { BrokenLedgerError, LedgerError, LedgerState } from '#domain';
import { StoreChangedError } from '#event-store';
import { beginDraft, endDraft, isIntactDraft } from '../history/draft';
import { HistoryDirectory } from '../history/history-directory';
import { DamagedHistoryError, isHistoryFailure } from '../history/history-errors';
import type { HistoryFile } from '../history/history-file';
import { flushSoon } from '../history/off-thread';
import { LedgerOptions } from '../ledger-options';
import { Pacer } from '../pacer';
import { causeOf } from './cause-of';
import { evolve, readerAfter, type Follower } from './follower';
import { DivergedError } from './kept-checkpoint';
import { LedgerReader, type Entry } from './ledger-reader';
import { patiently } from './patiently';
import { Replica } from './replica';

const NAMES = ['state', 'history'] as const;
type Name = (typeof NAMES)[number];

/** The state lives in memory alone, so it has no stored form to change. */
const STATE_VERSION = 1;
const SAVE_EVERY_EVENTS = 10_000;
const RETRY_MS = 100;

/** A pass over the whole store with a cursor of its own, while the live projections answer. */
interface Pass {
  readonly reader: LedgerReader;
  apply(entry: Entry): void;
  afterPage?(): void;
  /** Called when the pass is exactly level with the live projections. */
  takeOver?(live: Follower): void;
}

interface Job {
  readonly state: 'rebuilding' | 'verifying';
  readonly cancel: AbortController;
  reader?: LedgerReader;
  done?: Promise<void>;
}

@Injectable()
export class Rebuilds {
  private readonly jobs = new Map<Name, Job>();
  private readonly failures = new Map<Name, string>();

  constructor(
    private readonly options: LedgerOptions,
    private readonly replica: Replica,
    private readonly directory: HistoryDirectory,
  ) {
    replica.loaded$.subscribe(() => this.afterLoad());
  }

  list(): Projection[] {
    return NAMES.map((name) => this.statusOf(name));
  }

  /** Starts a rebuild, unless one is running already. */
  rebuild(requested: string): Projection {
    const name = NAMES.find((known) => known === requested);
    if (!name) throw new LedgerError('projection_not_found', `name must be ${NAMES.join(' or ')}`);
    if (this.jobs.get(name)?.state !== 'rebuilding') {
      this.launch(name, 'rebuilding', (job) =>
        name === 'state' ? this.rebuildState(job) : this.rebuildHistory(job),
      );
    }
    return this.statusOf(name);
  }

  /** Resolves when no job is running. */
  async settled(): Promise<void> {
    for (const job of this.jobs.values()) await job.done;
  }

  async stop(): Promise<void> {
    for (const job of this.jobs.values()) job.cancel.abort();
    await this.settled();
  }

  private afterLoad(): void {
    const { history, loadedFromHistory } = this.replica.live;
    if (this.directory.needsRebuild(history)) this.rebuild('history');
    else if (loadedFromHistory && !this.jobs.has('history')) {
      // The start read only the store's tail, so an edit before it is still to be noticed.
      const reader = new LedgerReader(this.options.store);
      this.launch('history', 'verifying', (job) =>
        this.run(job, { reader, apply: (entry) => this.replica.history.compare(entry) }),
      );
    }
  }

  private launch(name: Name, state: Job['state'], work: (job: Job) => Promise<void>): void {
    const { logger } = this.options;
    const job: Job = { state, cancel: new AbortController() };
    this.jobs.get(name)?.cancel.abort();
    this.jobs.set(name, job);
    this.failures.delete(name);
    job.done = work(job)
      .then(() => logger.info({ projection: name }, `finished ${state}`))
      .catch((error: unknown) => {
        if (job.cancel.signal.aborted) return;
        this.failures.set(name, causeOf(error));
        logger.error({ projection: name, cause: causeOf(error) }, `gave up ${state}`);
        if (error instanceof BrokenLedgerError) this.condemn(error);
        else if (state === 'verifying' && isHistoryFailure(error)) this.replica.recover(error);
      })
      .finally(() => {
        if (this.jobs.get(name) === job) this.jobs.delete(name);
      });
  }

  /** Without the local copy, the next start reads the whole store and refuses it too. */
  private condemn(error: BrokenLedgerError): void {
    this.replica.halt(error);
    try {
      this.directory.discardAll();
    } catch (cause) {
      this.options.logger.error({ cause: causeOf(cause) }, 'the projections cannot be removed');
    }
  }

  private rebuildState(job: Job): Promise<void> {
    const state = new LedgerState();
    return this.run(job, {
      reader: new LedgerReader(this.options.store),
      apply: (entry) => evolve(state, entry),
      takeOver: (live) => (live.state = state),
    });
  }

  private async rebuildHistory(job: Job): Promise<void> {
    const isResuming = this.directory.hasNext;
    let next: HistoryFile | undefined;
    try {
      next = this.directory.openNext();
      if (isResuming && !isIntactDraft(next)) throw new DamagedHistoryError('it may be torn');
      beginDraft(next);
      await this.run(job, this.historyPass(next));
    } catch (error) {
      next?.close();
      if (job.cancel.signal.aborted) throw error;
      this.directory.discardNext();
      if (!isResuming) throw error;
      // The fault may lie in what the earlier attempt left, so it is not held against the store.
      await this.rebuildHistory(job);
    }
  }

  private historyPass(next: HistoryFile): Pass {
    const reader = readerAfter(this.options.store, next);
    let saved = next.progress.sequence;
    return {
      reader,
      apply: (entry) => next.apply(entry),
      afterPage: () => {
        if (next.progress.sequence - saved < SAVE_EVERY_EVENTS) return;
        next.save(reader.position);
        flushSoon(next.path);
        saved = next.progress.sequence;
      },
      takeOver: (live) => {
        endDraft(next, live.reader.position);
        try {
          live.history = this.directory.promote(next, live.history);
        } catch (error) {
          throw this.replica.recover(error);
        }
      },
    };
  }

  private async run(job: Job, pass: Pass): Promise<void> {
    const { signal } = job.cancel;
    const { reader } = pass;
    const pacer = new Pacer();
    job.reader = reader;
    const consume = async (entries: Iterable<Entry>): Promise<void> => {
      for (const entry of entries) {
        pass.apply(entry);
        if (pacer.due) await pacer.pause();
      }
      signal.throwIfAborted();
    };
    try {
      await patiently(() => reader.readToEnd(consume, () => pass.afterPage?.()), signal);
    } catch (error) {
      throw error instanceof StoreChangedError
        ? new DivergedError('the store changed while it was read')
        : error;
    }
    await this.untilCurrent(signal);

    // Nothing awaits from here on, so the live projections stand still until the swap.
    const { live } = this.replica;
    const { size } = reader.frontier;
    if (
      size > live.state.sequence ||
      !live.history.frontierAt(size).root().equals(reader.frontier.root())
    ) {
      throw new DivergedError(`the store's first ${size} events are not those read from it before`);
    }
    for (let sequence = size + 1; sequence <= live.state.sequence; sequence++) {
      pass.apply(live.history.entry(sequence));
    }
    pass.takeOver?.(live);
  }

  private async untilCurrent(signal: AbortSignal): Promise<void> {
    for (;;) {
      try {
        await this.replica.catchUp();
        signal.throwIfAborted();
        return;
      } catch (error) {
        if (this.replica.haltedBy) throw error;
        await setTimeout(RETRY_MS, undefined, { signal });
      }
    }
  }

  private statusOf(name: Name): Projection {
    const { state, history } = this.replica.live;
    const job = this.jobs.get(name);
    return {
      name,
      version: name === 'state' ? STATE_VERSION : history.version,
      sequence: state.sequence,
      state: job?.state ?? 'live',
      rebuilt_sequence: job?.reader?.frontier.size,
      failure: this.failures.get(name),
    };
  }
}
