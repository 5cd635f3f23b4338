import type { KeyObject } from 'node:crypto';
import type { Logger } from 'pino';
import type { EventStore } from '#event-store';

/** What the module is given. A class, so that Nest can inject it by type. */
export abstract class LedgerOptions {
  abstract readonly store: EventStore;
  /** Holds `checkpoint` and `projections/`. One process at a time may use it. */
  abstract readonly dataDirectory: string;
  /** Each is accepted as the root credential. */
  abstract readonly rootTokens: readonly string[];
  abstract readonly signingKey: KeyObject;
  /** How long a call waits for proof that the replica is current. */
  abstract readonly deadlineMs: number;
  abstract readonly logger: Logger;
}
