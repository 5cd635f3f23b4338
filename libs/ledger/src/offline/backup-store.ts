import {
  StoreUnavailableError,
  type Cursor,
  type EventStore,
  type Page,
  type StoredRecord,
} from '#event-store';
import { CONTROL_STREAM } from '../codec/control-events';
import { codec } from '../codec/event-codec';
import { backupLines, type BackupLine, type BackupSource } from './backup-lines';

/** A backup as a store that can be read once through, so the ordinary queries can answer from it. */
export class BackupStore implements EventStore {
  private readonly chunks: AsyncGenerator<Iterable<BackupLine>>;

  constructor(source: BackupSource) {
    this.chunks = backupLines(source);
  }

  async read(after: Cursor | undefined): Promise<Page> {
    const cursor = 'onward';
    if (after === undefined) {
      const event = {
        type: 'create_ledger',
        stream: CONTROL_STREAM,
        stream_version: 1,
        origin: 'backup',
      } as const;
      return { records: [recordOf({ event, line: codec.encode(event) })], cursor, atEnd: false };
    }
    const chunk = await this.chunks.next();
    return {
      records: chunk.done ? [] : [...chunk.value].map(recordOf),
      cursor,
      atEnd: chunk.done === true,
    };
  }

  append(): Promise<never> {
    return Promise.reject(new StoreUnavailableError('a backup cannot be written to'));
  }

  appendInOrder(): Promise<never> {
    return this.append();
  }

  /** A backup never changes. */
  onChange(): () => void {
    return () => undefined;
  }

  async close(): Promise<void> {
    await this.chunks.return(undefined);
  }
}

function recordOf({
  event,
  line,
}: {
  event: { stream: string; stream_version: number };
  line: string;
}): StoredRecord {
  return { stream: event.stream, version: event.stream_version, bytes: Buffer.from(line) };
}
