import type { Facts, LedgerState, Numbered, Time } from '#domain';

/** How one command is to be carried out. */
export interface Plan<Last extends Facts = Facts> {
  /** Names the command in its input digest, so it is part of the storage format. */
  readonly name: string;
  readonly stream: string;
  /**
   * The one part of the stream that the command reads and changes. Commands on different parts are
   * decided side by side and share an append; one without a part goes alone.
   */
  readonly part?: string;
  /** The workspace in which a confined key's audit id counts. */
  readonly workspaceId?: string;
  /** Changes nothing, since it runs again after a lost race. */
  readonly decide: (state: LedgerState, observedAt: Time) => Last | [Facts, Last];
}

/** The last event of a command: one that it has just stored, or one that it stored before. */
export interface Outcome<Last extends Facts = Facts> extends Numbered<Last> {
  readonly replayed: boolean;
}
