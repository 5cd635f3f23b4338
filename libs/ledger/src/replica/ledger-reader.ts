import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { BrokenLedgerError, type Numbered } from '#domain';
import type { Cursor, EventStore, Page, StoredRecord } from '#event-store';
import { Frontier, leafHash } from '#merkle-log';
import {
  CONTROL_STREAM,
  isControlEvent,
  type ControlEvent,
  type ControlFacts,
} from '../codec/control-events';
import { codec, lineOf, located } from '../codec/event-codec';

/** An event with its sequence, its stored line and the tree's nodes that it completes. */
export interface Entry extends Numbered {
  readonly line: Buffer;
  /** End to end, by level. */
  readonly nodes: Buffer;
}

/** All that a reader needs to go on from, beside the tree's frontier. */
export interface Position {
  cursor?: Cursor;
  controlVersion: number;
  origin?: string;
  /** The root of a backup whose restore has begun and not finished. */
  restoring?: string;
}

/** Reads the store in order, numbering its events and hashing them into the tree. */
export class LedgerReader {
  constructor(
    private readonly store: EventStore,
    readonly position: Position = { controlVersion: 0 },
    readonly frontier = new Frontier(),
  ) {}

  /**
   * Reads up to the end that the store has at some moment after this call.
   *
   * @param consume Must take every entry of the page. They are decoded as it goes, so it can pause.
   * @param afterPage Called whenever `position` matches what has been consumed.
   */
  async readToEnd(
    consume: (entries: Iterable<Entry>) => Promise<void> | undefined,
    afterPage?: () => void,
  ): Promise<void> {
    let reading: Promise<Page> | undefined = this.store.read(this.position.cursor);
    while (reading) {
      const page: Page = await reading;
      // The server prepares the next page while this one is consumed.
      reading = page.atEnd ? undefined : this.store.read(page.cursor);
      reading?.catch(() => undefined);
      const consuming = consume(this.entriesOf(page));
      if (consuming) await consuming;
      this.position.cursor = page.cursor;
      afterPage?.();
      // An embedded store answers without waiting, and would keep the thread to the end.
      if (reading) await setImmediate();
    }
  }

  /** Reads to the end only for the position and the tree. */
  skipToEnd(): Promise<void> {
    return this.readToEnd((entries) => void Array.from(entries));
  }

  /** Appends to the control stream, unless it has moved on since it was read. */
  async appendControl(facts: ControlFacts): Promise<boolean> {
    const expectedVersion = this.position.controlVersion;
    const line = codec.encode({
      stream: CONTROL_STREAM,
      stream_version: expectedVersion + 1,
      ...facts,
    });
    const append = { stream: CONTROL_STREAM, expectedVersion, entries: [Buffer.from(line)] };
    return (await this.store.append(append)) === 'appended';
  }

  private *entriesOf(page: Page): Generator<Entry> {
    for (const record of page.records) {
      const entry = this.take(record);
      if (entry) yield entry;
    }
  }

  private take(record: StoredRecord): Entry | undefined {
    const sequence = this.frontier.size + 1;
    try {
      const line = record.bytes;
      const event = codec.decode(lineOf(line));
      if (event.stream !== record.stream || event.stream_version !== record.version) {
        throw new BrokenLedgerError('it names another place than the one where it is stored');
      }
      if (isControlEvent(event)) {
        this.follow(event);
        return undefined;
      }
      if (event.type === 'accept_restore') this.position.origin = event.origin;
      const leaf = leafHash(line);
      const nodes = this.frontier.append(leaf);
      return { sequence, event, line, nodes: nodes.length > 1 ? Buffer.concat(nodes) : leaf };
    } catch (error) {
      throw located(error, `event ${sequence} (${record.stream}, version ${record.version})`);
    }
  }

  private follow(event: ControlEvent): void {
    if (event.stream_version !== ++this.position.controlVersion) {
      throw new BrokenLedgerError('a control event before it is missing');
    }
    if (event.type !== 'finish_restore') this.position.origin = event.origin;
    this.position.restoring = event.type === 'start_restore' ? event.root : undefined;
  }
}

/** A name for a ledger's checkpoints that no other ledger has. */
export function newOrigin(): string {
  return `approval-ledger/${randomUUID()}`;
}
