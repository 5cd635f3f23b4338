import { HttpException, HttpStatus } from '@nestjs/common';
import type { Verdict } from '../decision-batcher';

/** Answered with 403, or 503 if the ledger gave no decision. The message is the reason. */
export class CapabilityDenied extends HttpException {
  /** A host with its own copy of Nest does not know this `HttpException`, but does read this. */
  readonly statusCode: number;

  constructor(
    readonly capabilityId: string,
    readonly verdict: Verdict,
  ) {
    const { reason } = verdict;
    super(
      reason,
      reason === 'ledger_unavailable' ? HttpStatus.SERVICE_UNAVAILABLE : HttpStatus.FORBIDDEN,
    );
    this.statusCode = this.getStatus();
  }
}
