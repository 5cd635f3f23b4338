import { Injectable } from '@nestjs/common';
import {
  approvalRowOf,
  installationRecordOf,
  isApprovalEvent,
  isInstallationEvent,
  LedgerError,
  type ApprovalFacts,
  type ApprovalRow,
  type Facts,
  type InstallationFacts,
  type InstallationRow,
  type LedgerEvent,
  type Numbered,
  type Standing,
  type Time,
} from '#domain';
import { now } from '../clock';
import { Replica } from '../replica/replica';
import { searchFor, type EventFilter } from './event-filter';
import { DamagedHistoryError } from './history-errors';
import { TERMS, type Search } from './terms';

/** A prefix of the ledger, and the time to judge expiry by. */
export interface Moment {
  readonly sequence: number;
  readonly time: Time;
}

/** Narrows a search for the latest event to one type, or to events about one capability. */
export interface Wanted<Of extends Facts> {
  readonly search: Search;
  readonly test: (event: LedgerEvent<Of>) => boolean;
}

const ANY = { search: [], test: () => true };
const SEARCH_CHUNK = 128;

/** Looks into the past. No cursor stays open between steps, so a caller may pause at any. */
@Injectable()
export class Timeline {
  constructor(private readonly replica: Replica) {}

  /** The moment that a caller asks about: by default the present. */
  momentOf({ at_sequence, at_time }: { at_sequence?: number; at_time?: Time }): Moment {
    const { state, history } = this.replica.live;
    if (at_sequence !== undefined && at_time !== undefined) {
      throw new LedgerError('invalid_request', 'give at_sequence or at_time, not both');
    }
    if (at_time !== undefined)
      return { sequence: history.prefixUntil(Date.parse(at_time)), time: at_time };
    if (at_sequence === undefined) return { sequence: state.sequence, time: now() };
    if (at_sequence > state.sequence) {
      throw new LedgerError('invalid_request', `at_sequence is beyond the head, ${state.sequence}`);
    }
    const time = at_sequence === 0 ? now() : history.numbered(at_sequence).event.observed_at;
    return { sequence: at_sequence, time };
  }

  /** The approval must have existed by then. */
  standingAt(row: ApprovalRow, { sequence, time }: Moment): Standing {
    const { current } = row.installation;
    const installation =
      current.sequence <= sequence
        ? current
        : installationRecordOf(found(this.lastOfInstallation(row.installation, sequence)));
    const approval =
      row.sequence <= sequence
        ? row
        : approvalRowOf(row, found(this.lastOfApproval(row, sequence)));
    const releaseDisabled =
      (this.replica.state.releaseDisabledAt(installation) ?? Infinity) <= sequence;
    return { installation, approval, releaseDisabled, now: time };
  }

  lastOfInstallation(
    { current: { installation_id } }: InstallationRow,
    until: number,
    wanted: Wanted<InstallationFacts> = ANY,
  ): Numbered<InstallationFacts> | undefined {
    return this.last(
      [[TERMS.lifecycle(installation_id)], ...wanted.search],
      until,
      (event): event is LedgerEvent<InstallationFacts> =>
        isInstallationEvent(event) &&
        event.installation_id === installation_id &&
        wanted.test(event),
    );
  }

  lastOfApproval(
    { installation, workspace_id }: ApprovalRow,
    until: number,
    wanted: Wanted<ApprovalFacts> = ANY,
  ): Numbered<ApprovalFacts> | undefined {
    const { installation_id } = installation.current;
    return this.last(
      [[TERMS.approval(installation_id, workspace_id)], ...wanted.search],
      until,
      (event): event is LedgerEvent<ApprovalFacts> =>
        isApprovalEvent(event) &&
        event.installation_id === installation_id &&
        event.workspace_id === workspace_id &&
        wanted.test(event),
    );
  }

  /** The events in (after, until] that may match the filter, oldest first. */
  *candidates(filter: EventFilter, after: number, until: number): Generator<Numbered> {
    const { state, history } = this.replica.live;
    if (filter.workspaces?.size === 0) return;
    const search = searchFor(filter, state);
    let from = after;
    let to = until;
    if (filter.since) from = Math.max(from, history.prefixUntil(Date.parse(filter.since) - 1));
    if (filter.until)
      to = Math.min(to, history.prefixUntil(Date.parse(filter.until) + history.progress.skewMs));
    while (from < to) {
      const sequences =
        search.length === 0
          ? [from + 1]
          : this.replica.history.search(search, from, to, 'oldestFirst', SEARCH_CHUNK);
      for (const sequence of sequences) yield this.replica.history.numbered(sequence);
      from = sequences.at(-1) ?? to;
    }
  }

  private last<Of extends Facts>(
    search: Search,
    until: number,
    isWanted: (event: LedgerEvent) => event is LedgerEvent & Of,
  ): Numbered<Of> | undefined {
    const { history } = this.replica;
    for (let to = until; ;) {
      const [sequence] = history.search(search, 0, to, 'newestFirst', 1);
      if (sequence === undefined) return undefined;
      const { event } = history.numbered(sequence);
      if (isWanted(event)) return { sequence, event };
      to = sequence - 1;
    }
  }
}

function found<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new DamagedHistoryError('its search index lacks an event');
  return value;
}
