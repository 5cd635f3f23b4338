import type { AuthorizeBatchResponse, AuthorizeRequest, Decision } from './api';
import type { Connection } from './connection';
import { LedgerUnreachable } from './errors';

/** A denial made by the client, because the ledger gave no decision. It has no receipt. */
export interface LocalDenial {
  readonly allowed: false;
  readonly reason: 'ledger_unavailable' | 'malformed_request';
  readonly error: Error;
}

export type Verdict = Decision | LocalDenial;

interface Check {
  readonly json: string;
  readonly resolve: (verdict: Verdict) => void;
}

const BATCH_REQUESTS = 1000;
/** The ledger takes 1 MiB, and no UTF-16 unit is more than three bytes. */
const BATCH_CHARACTERS = 340_000;

/** Sends the checks made in one turn of the event loop as one batch. Nothing is cached. */
export class DecisionBatcher {
  private waiting: Check[] = [];
  private characters = 0;

  constructor(
    private readonly connection: Connection,
    private readonly timeoutMs: number,
  ) {}

  decide(request: AuthorizeRequest): Promise<Verdict> {
    return new Promise((resolve) => {
      let json: string;
      try {
        // In a list, even `undefined` becomes JSON.
        json = JSON.stringify([request]).slice(1, -1);
        if (json.length > BATCH_CHARACTERS) throw new RangeError('the request is too large');
      } catch (error) {
        resolve({ allowed: false, reason: 'malformed_request', error: error as Error });
        return;
      }
      if (
        this.waiting.length === BATCH_REQUESTS ||
        this.characters + json.length > BATCH_CHARACTERS
      )
        this.flush();
      if (this.waiting.push({ json, resolve }) === 1) setImmediate(() => this.flush());
      this.characters += json.length;
    });
  }

  private flush(): void {
    const checks = this.waiting;
    this.waiting = [];
    this.characters = 0;
    if (checks.length > 0) void this.settle(checks);
  }

  private async settle(checks: Check[]): Promise<void> {
    const timeout = new AbortController();
    const timer = setTimeout(
      () => timeout.abort(new LedgerUnreachable(`no decision in ${this.timeoutMs} ms`)),
      this.timeoutMs,
    );
    try {
      const decisions = await this.ask(checks, timeout.signal);
      decisions.forEach((decision, index) => checks[index]?.resolve(decision));
    } catch (error) {
      for (const { resolve } of checks)
        resolve({ allowed: false, reason: 'ledger_unavailable', error: error as Error });
    } finally {
      clearTimeout(timer);
    }
  }

  private async ask(checks: Check[], signal: AbortSignal): Promise<readonly Decision[]> {
    const request = `{"requests":[${checks.map(({ json }) => json).join(',')}]}`;
    const send = () =>
      this.connection.call({ name: 'authorizeBatch', request, timeoutMs: this.timeoutMs, signal });
    const answer = await send().catch((error: unknown) => {
      // A pooled connection may have been closed by a restart, so one fresh attempt is due.
      if (error instanceof LedgerUnreachable && !signal.aborted) return send();
      throw error;
    });
    const { decisions } = answer as Partial<AuthorizeBatchResponse>;
    if (
      decisions?.length !== checks.length ||
      !decisions.every(({ allowed }) => typeof allowed === 'boolean')
    ) {
      throw new LedgerUnreachable('the answer is not a decision for each request', false);
    }
    return decisions;
  }
}
