import { setTimeout } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { BehaviorSubject, combineLatest, type Observable } from 'rxjs';
import { BrokenLedgerError } from '#domain';
import { causeOf } from './replica/cause-of';
import { Rebuilds } from './replica/rebuilds';
import { Replica } from './replica/replica';

/** A small ledger is compared with its store before the start ends; a large one while it serves. */
const VERIFY_WAIT_MS = 100;
const SMALL_LEDGER_EVENTS = 20_000;

@Injectable()
export class Lifecycle implements OnApplicationShutdown {
  /** Readiness as it was last seen, for a health check that cannot wait for a proof. */
  readonly ready$: Observable<boolean>;
  private readonly started$ = new BehaviorSubject(false);

  constructor(
    private readonly replica: Replica,
    private readonly rebuilds: Rebuilds,
  ) {
    this.ready$ = combineLatest(
      [this.started$, replica.outage$],
      (started, outage) => started && outage === undefined,
    );
  }

  /** Waits for a store that is unreachable, and rejects if the ledger must not be served. */
  async start(): Promise<void> {
    await this.replica.start().catch((error: unknown) => {
      throw error instanceof BrokenLedgerError
        ? error
        : new Error(`cannot use the data directory: ${causeOf(error)}`, { cause: error });
    });
    if (this.replica.isLoaded && this.replica.state.sequence <= SMALL_LEDGER_EVENTS) {
      await Promise.race([
        this.rebuilds.settled(),
        setTimeout(VERIFY_WAIT_MS, undefined, { ref: false }),
      ]);
    }
    if (this.replica.haltedBy) throw this.replica.haltedBy;
    this.started$.next(true);
  }

  /** Ready means caught up: it is proved in the same way as for any call. */
  async isReady(): Promise<boolean> {
    if (!this.started$.value) return false;
    return this.replica.catchUp().then(
      () => true,
      () => false,
    );
  }

  async onApplicationShutdown(): Promise<void> {
    this.started$.next(false);
    await this.rebuilds.stop();
    this.replica.stop();
  }
}
