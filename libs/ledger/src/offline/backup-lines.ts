import { BrokenLedgerError, LIMITS, type LedgerEvent } from '#domain';
import { codec, located } from '../codec/event-codec';

/** Opens a backup from its start. A restore reads it twice. */
export type BackupSource = () => AsyncIterable<Buffer>;

export interface BackupLine {
  /** Its line in the file, for messages. */
  readonly number: number;
  readonly line: string;
  readonly event: LedgerEvent;
}

/**
 * A backup's events, several at a time. A stored line never has space around it, so a byte order
 * mark, CRLF, blank lines and a missing last newline can be dropped without changing any.
 */
export async function* backupLines(source: BackupSource): AsyncGenerator<Iterable<BackupLine>> {
  const utf8 = new TextDecoder('utf-8', { fatal: true });
  let count = 0;
  let rest = '';
  const decode = (chunk?: Buffer): string => {
    try {
      return utf8.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw new BrokenLedgerError(
        `the backup is not UTF-8 text, at or soon after line ${count + 1}`,
      );
    }
  };
  for await (const chunk of source()) {
    const texts = (rest + decode(chunk)).split('\n');
    rest = texts.pop() ?? '';
    yield eventsOf(texts, count);
    count += texts.length;
    if (rest.length > LIMITS.requestBytes)
      throw new BrokenLedgerError(`line ${count + 1} is longer than any event`);
  }
  yield eventsOf([rest + decode()], count);
}

function* eventsOf(texts: string[], linesBefore: number): Generator<BackupLine> {
  let number = linesBefore;
  for (const text of texts) {
    number++;
    const line = text.trim();
    if (line === '') continue;
    let event: LedgerEvent;
    try {
      event = codec.decodeNumbered(line);
    } catch (error) {
      throw located(error, `line ${number}`);
    }
    yield { number, line, event };
  }
}
