import type { ErrorCode, ProblemFacts } from '#api';

/** A refusal meant for the caller. Its message names the field or cause, and holds no secret. */
export class LedgerError extends Error {
  override readonly name = 'LedgerError';

  constructor(
    readonly code: ErrorCode,
    detail: string,
    readonly facts?: ProblemFacts,
  ) {
    super(detail);
  }
}

/** The stored history cannot be trusted or understood, so nothing may be answered from it. */
export class BrokenLedgerError extends Error {
  override readonly name = 'BrokenLedgerError';
}
