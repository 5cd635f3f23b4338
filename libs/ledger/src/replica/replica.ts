import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { BehaviorSubject, merge, Observable, share, Subject, timer } from 'rxjs';
import { BrokenLedgerError, LedgerError, type LedgerState } from '#domain';
import { StoreChangedError, StoreUnavailableError } from '#event-store';
import { HistoryDirectory } from '../history/history-directory';
import { isDamage } from '../history/history-errors';
import type { HistoryFile } from '../history/history-file';
import { LedgerOptions } from '../ledger-options';
import { causeOf } from './cause-of';
import type { Follower } from './follower';
import { DivergedError, KeptCheckpoint } from './kept-checkpoint';
import { Loader } from './loader';
import { SharedRounds } from './shared-rounds';

/** How often an idle replica looks at the store, and a busy one saves its progress. */
const TICK_MS = 500;
/** A watcher stops observing while it sends what it found. */
const WAKE_UPS_LINGER_MS = 1000;

export function unavailable(cause: string): LedgerError {
  return new LedgerError('ledger_unavailable', cause);
}

/** This process's copy of the ledger, and the proof that it is current. */
@Injectable()
export class Replica {
  private readonly sequences$ = new Subject<number>();
  /**
   * The sequence after each catch-up that found something. The store sends wake-ups only while this
   * is observed, since every answer catches up for itself, and they can cost as much as the events.
   */
  readonly advanced$ = merge(
    this.sequences$,
    new Observable<never>(() => this.options.store.onChange(() => this.wake())),
  ).pipe(share({ resetOnRefCountZero: () => timer(WAKE_UPS_LINGER_MS) }));
  /** Why the replica cannot answer, as last seen; nothing while it can. */
  readonly outage$ = new BehaviorSubject<string | undefined>('the replica is loading the ledger');
  /** Each time that a loaded ledger begins to be served. */
  readonly loaded$ = new Subject<void>();
  caughtUpAt = Date.now();

  private follower?: Follower;
  private halted?: BrokenLedgerError;
  private savedSequence = -1;
  private ticker?: NodeJS.Timeout;
  private readonly stopping = new AbortController();
  private readonly rounds: SharedRounds;

  constructor(
    private readonly options: LedgerOptions,
    private readonly loader: Loader,
    private readonly directory: HistoryDirectory,
    private readonly kept: KeptCheckpoint,
  ) {
    const { deadlineMs } = options;
    const late = (): Error => this.failed(`the store did not answer within ${deadlineMs} ms`);
    this.rounds = new SharedRounds(() => this.readTail(), deadlineMs, late);
  }

  /** Resolves once the ledger is loaded, and rejects if it must not be served. */
  async start(): Promise<void> {
    await this.load();
    this.ticker = setInterval(() => {
      this.save();
      this.wake();
    }, TICK_MS);
  }

  stop(): void {
    this.stopping.abort();
    clearInterval(this.ticker);
    this.save();
    this.retire('the service is stopping');
  }

  /** Resolves once the projections hold every command that was answered, anywhere, before now. */
  catchUp(): Promise<void> {
    return this.rounds.join();
  }

  /** Throws `ledger_unavailable` unless a ledger is loaded. Ask again after every `await`. */
  get live(): Follower {
    if (this.follower) return this.follower;
    throw unavailable(this.outage$.value ?? 'the replica is loading the ledger');
  }

  get isLoaded(): boolean {
    return this.follower !== undefined;
  }

  get state(): LedgerState {
    return this.live.state;
  }

  get history(): HistoryFile {
    return this.live.history;
  }

  /** Set once the replica has stopped answering for good. */
  get haltedBy(): BrokenLedgerError | undefined {
    return this.halted;
  }

  /** Stops answering until the process is started again. */
  halt(error: BrokenLedgerError): LedgerError {
    this.halted ??= error;
    const { follower } = this;
    // The next start must notice the loss of anything that this one has answered from.
    if (follower && error instanceof DivergedError) this.keepCheckpoint(follower);
    this.retire(this.halted.message);
    return unavailable(this.halted.message);
  }

  /** After the history file fails: stops answering, and loads the ledger again. */
  recover(error: unknown): LedgerError {
    if (this.follower) {
      this.retire(`the projections failed (${causeOf(error)}), and are being loaded again`);
      void this.reload(isDamage(error));
    }
    return unavailable(this.outage$.value ?? causeOf(error));
  }

  private wake(): void {
    this.catchUp().catch(() => undefined);
  }

  private async readTail(): Promise<void> {
    const follower = this.live;
    const before = follower.state.sequence;
    try {
      await follower.readToEnd();
    } catch (error) {
      if (this.follower !== follower) throw unavailable(this.outage$.value ?? causeOf(error));
      if (error instanceof StoreUnavailableError) throw this.failed(error.message);
      if (error instanceof StoreChangedError) {
        throw this.halt(new DivergedError('the store no longer holds the last event read from it'));
      }
      throw error instanceof BrokenLedgerError ? this.halt(error) : this.recover(error);
    }
    if (this.live !== follower) throw unavailable('the ledger was loaded again meanwhile');
    this.caughtUpAt = Date.now();
    this.report(undefined);
    if (follower.state.sequence > before) this.sequences$.next(follower.state.sequence);
  }

  private async load(): Promise<void> {
    const follower = await this.loader.load(this.stopping.signal, ({ message }) =>
      this.report(message),
    );
    try {
      this.stopping.signal.throwIfAborted();
      if (this.halted) throw this.halted;
      this.kept.keep(follower.checkpoint);
    } catch (error) {
      follower.history.close();
      throw error;
    }
    this.follower = follower;
    this.savedSequence = -1;
    this.report(undefined);
    this.loaded$.next();
  }

  private async reload(discardFirst: boolean): Promise<void> {
    try {
      if (discardFirst) this.directory.discardAll();
      await this.load();
    } catch (error) {
      if (this.stopping.signal.aborted) return;
      if (error instanceof BrokenLedgerError) return void this.halt(error);
      this.report(`the projections cannot be loaded: ${causeOf(error)}`);
      await setTimeout(TICK_MS);
      void this.reload(false);
    }
  }

  private save(): void {
    const { follower } = this;
    if (!follower || follower.state.sequence === this.savedSequence) return;
    // The checkpoint goes first, so that it covers whatever the history holds.
    if (!this.keepCheckpoint(follower)) return;
    try {
      follower.history.save(follower.reader.position);
      follower.history.markFilled();
      this.savedSequence = follower.state.sequence;
    } catch (error) {
      this.recover(error);
    }
  }

  private keepCheckpoint(follower: Follower): boolean {
    try {
      this.kept.keep(follower.checkpoint);
      return true;
    } catch (error) {
      this.options.logger.error({ cause: causeOf(error) }, 'the checkpoint cannot be saved');
      return false;
    }
  }

  private retire(cause: string): void {
    this.follower?.history.close();
    this.follower = undefined;
    this.report(cause);
  }

  private failed(cause: string): LedgerError {
    if (this.follower) this.report(cause);
    return unavailable(cause);
  }

  private report(cause: string | undefined): void {
    if (cause === this.outage$.value) return;
    this.outage$.next(cause);
    if (cause === undefined)
      this.options.logger.info({ sequence: this.state.sequence }, 'caught up');
    else if (!this.stopping.signal.aborted) this.options.logger.error({ cause }, 'not answering');
  }
}
