import { crc32 } from 'node:zlib';
import { BrokenLedgerError, LedgerState, type Numbered } from '#domain';
import type { EventStore } from '#event-store';
import type { Checkpoint } from '#merkle-log';
import { codec, located } from '../codec/event-codec';
import { DamagedHistoryError } from '../history/history-errors';
import type { HistoryFile } from '../history/history-file';
import { SeenAuditIds } from '../history/retries';
import { Pacer } from '../pacer';
import { LedgerReader, type Position } from './ledger-reader';

/** Until the load ends there is nothing to answer but probes and denials. */
const LOAD_SLICE_MS = 10;

/** Feeds every event, in order, to both projections, which are therefore always level. */
export class Follower {
  readonly reader: LedgerReader;
  /** Some of its events came from the local history, and not from the store. */
  readonly loadedFromHistory: boolean;

  private constructor(
    store: EventStore,
    public state: LedgerState,
    public history: HistoryFile,
    readonly auditIds: SeenAuditIds,
  ) {
    this.reader = readerAfter(store, history);
    this.loadedFromHistory = state.sequence > 0;
  }

  /** Loads the state from the history's lines, which is far quicker than reading the store. */
  static async resume(
    store: EventStore,
    history: HistoryFile,
    signal: AbortSignal,
  ): Promise<Follower> {
    const state = new LedgerState();
    const auditIds = new SeenAuditIds();
    const pacer = new Pacer(LOAD_SLICE_MS);
    let checksum = 0;
    history.checkIndex();
    while (state.sequence < history.progress.sequence) {
      const { bytes } = history.lines(state.sequence, history.progress.sequence);
      checksum = crc32(bytes, checksum);
      for (const line of bytes.toString().slice(0, -1).split('\n')) {
        try {
          const event = codec.reread(line);
          state.evolve(event);
          auditIds.add(event.audit_id);
        } catch {
          throw new DamagedHistoryError(`event ${state.sequence + 1} is unreadable`);
        }
      }
      if (pacer.due) await pacer.pause();
      signal.throwIfAborted();
    }
    if (checksum !== history.progress.checksum)
      throw new DamagedHistoryError('its lines have changed');
    return new Follower(store, state, history, auditIds);
  }

  /** Each page is applied in one synchronous step, so no query sees the projections differ. */
  async readToEnd(afterPage?: () => void): Promise<void> {
    await this.reader.readToEnd((entries) => {
      for (const entry of entries) {
        evolve(this.state, entry);
        this.history.apply(entry);
        this.auditIds.add(entry.event.audit_id);
      }
      return undefined;
    }, afterPage);
    requireWhole(this.reader.position);
  }

  get checkpoint(): Checkpoint {
    const { position, frontier } = this.reader;
    if (position.origin === undefined)
      throw new BrokenLedgerError("the ledger's control stream is missing");
    return { origin: position.origin, size: frontier.size, root: frontier.root() };
  }
}

export function readerAfter(store: EventStore, history: HistoryFile): LedgerReader {
  const { position, sequence } = history.progress;
  return new LedgerReader(store, { ...position }, history.frontierAt(sequence));
}

export function evolve(state: LedgerState, { sequence, event }: Numbered): void {
  try {
    state.evolve(event);
  } catch (error) {
    throw located(error, `event ${sequence}`);
  }
}

export function requireWhole(position: Position): void {
  if (position.restoring !== undefined) {
    throw new BrokenLedgerError(
      'a restore into this store has not finished; run "approval-ledger restore" again to resume it',
    );
  }
}
