import { isUtf8 } from 'node:buffer';
import { BrokenLedgerError, isCount, isRecord, quote, type LedgerEvent } from '#domain';
import { isControlEvent, type ControlEvent } from './control-events';
import { EVENT_SCHEMAS, type EventSchema } from './event-schemas';

/**
 * The only way between events and stored lines. Whatever it does not understand is a
 * `BrokenLedgerError` and never skipped, since a skipped revoke is a wrong allow.
 */
export class EventCodec {
  private readonly schemas;

  constructor(schemas: Readonly<Record<string, EventSchema>> = EVENT_SCHEMAS) {
    this.schemas = new Map(
      Object.entries(schemas).map(([type, schema]) => [
        type,
        { ...schema, checks: Object.entries(schema.fields) },
      ]),
    );
  }

  encode(event: LedgerEvent | ControlEvent): string {
    const head = { type: event.type, schema: this.schemaOf(event.type).version };
    return JSON.stringify(Object.assign(head, event));
  }

  decode(line: string): LedgerEvent | ControlEvent {
    const event = this.reread(line);
    const fields = event as unknown as Record<string, unknown>;
    for (const [name, check] of this.schemaOf(event.type).checks) {
      if (!check(fields[name])) throw new BrokenLedgerError(`its ${name} is missing or malformed`);
    }
    return event;
  }

  /** For a numbered line that `decode` has accepted before, so its fields need no checking. */
  reread(line: string): LedgerEvent {
    const stored = parseObject(line);
    const { type, schema: storedVersion } = stored;
    if (typeof type !== 'string' || !isCount(storedVersion)) {
      throw new BrokenLedgerError('it has no type and schema version');
    }
    const { version, upcasters } = this.schemaOf(type);
    const event = storedVersion === version ? stored : upcasters?.[storedVersion]?.(stored);
    if (!event) throw tooNew(`version ${storedVersion} of the event type ${quote(type)}`);
    event.schema = version;
    return event as unknown as LedgerEvent;
  }

  /** For the lines that take a sequence. */
  decodeNumbered(line: string): LedgerEvent {
    const event = this.decode(line);
    if (isControlEvent(event)) throw new BrokenLedgerError('it is a control event');
    return event;
  }

  private schemaOf(type: string) {
    const schema = this.schemas.get(type);
    if (!schema) throw tooNew(`the event type ${quote(type)}`);
    return schema;
  }
}

export const codec = new EventCodec();

/** Stored bytes as a line that encodes back to exactly those bytes. */
export function lineOf(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new BrokenLedgerError('it is not UTF-8');
  const line = bytes.toString();
  if (line.includes('\n')) throw new BrokenLedgerError('it is more than one line');
  return line;
}

/** Adds the place to a fault found in an event. Other errors pass through. */
export function located(error: unknown, place: string): unknown {
  if (!(error instanceof BrokenLedgerError)) return error;
  return new BrokenLedgerError(`${place} cannot be accepted: ${error.message}`);
}

function parseObject(line: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(line);
    if (isRecord(value)) return value;
  } catch {
    // Reported below, without the parser's excerpt of the text.
  }
  throw new BrokenLedgerError('it is not a complete JSON object');
}

function tooNew(what: string): BrokenLedgerError {
  return new BrokenLedgerError(`this release does not know ${what}; upgrade approval-ledger`);
}
