import { RETRYABLE, type ErrorCode, type Problem } from './api';

/** The ledger answered with an error. Unless it is `ledger_unavailable`, nothing was stored. */
export class LedgerRefusal extends Error {
  override readonly name = 'LedgerRefusal';
  readonly code: ErrorCode;
  /** For a command, the audit id to send it again with. */
  auditId?: string;

  constructor(readonly problem: Problem) {
    super(`${problem.code}: ${problem.detail}`);
    this.code = problem.code;
  }
}

/** No answer came, or not the ledger's. A command may or may not have been stored. */
export class LedgerUnreachable extends Error {
  override readonly name = 'LedgerUnreachable';
  /** For a command, the audit id to send it again with. */
  auditId?: string;

  /** @param transient Trying again may help. */
  constructor(
    message: string,
    readonly transient = true,
  ) {
    super(message);
  }
}

export function isRetryable(error: unknown): boolean {
  if (error instanceof LedgerRefusal) return RETRYABLE.includes(error.code);
  return error instanceof LedgerUnreachable && error.transient;
}
