import type { Caller } from '../access/caller';

/** A use case: its fields are the request's, and it is the message on the bus. */
export abstract class Call {
  caller!: Caller;
  /** For a call that streams: aborts when the client leaves or the service stops. */
  signal?: AbortSignal;
  /** A command that only takes authority away, and so goes ahead of those waiting on its stream. */
  isUrgent?: boolean;
}

/** A decision is never refused for its content or for an outage; it is denied. */
export abstract class DecisionCall extends Call {
  request!: Record<string, unknown>;
  /** The replica caught up after the request arrived. */
  isCurrent!: boolean;
}
