import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BrokenLedgerError } from '#domain';
import { codec, EventCodec, lineOf } from './event-codec';
import { EVENT_SCHEMAS, type EventSchema } from './event-schemas';

const frozen = ['events-v1.jsonl', 'control-events-v1.jsonl'].flatMap((name) =>
  readFileSync(join(__dirname, '../../../../test/fixtures', name), 'utf8')
    .trimEnd()
    .split('\n'),
);

describe('the frozen events', () => {
  test('cover the version of every type that is written today', () => {
    const versions = frozen
      .map((line) => JSON.parse(line))
      .map(({ type, schema }) => `${type} ${schema}`);
    const written = Object.entries(EVENT_SCHEMAS).map(
      ([type, { version }]) => `${type} ${version}`,
    );
    expect(versions).toEqual(expect.arrayContaining(written));
  });

  test('are read, and written back as the same bytes', () => {
    expect(frozen.map((line) => codec.encode(codec.decode(line)))).toEqual(frozen);
  });

  test('are refused without any field that is not optional', () => {
    for (const line of frozen) {
      const event = JSON.parse(line);
      for (const [name, check] of Object.entries(EVENT_SCHEMAS[event.type].fields)) {
        if (check(undefined)) continue;
        expect(() => codec.decode(JSON.stringify({ ...event, [name]: undefined }))).toThrow(
          `its ${name} is missing`,
        );
      }
    }
  });
});

describe('an event type with a second version', () => {
  const first: EventSchema = { version: 1, fields: { minutes: Number.isInteger } };
  const second: EventSchema = {
    version: 2,
    fields: { seconds: Number.isInteger },
    upcasters: { 1: ({ minutes, ...rest }) => ({ ...rest, seconds: Number(minutes) * 60 }) },
  };
  const [older, newer] = [first, second].map(
    (snooze) => new EventCodec({ ...EVENT_SCHEMAS, snooze }),
  );
  const oldLine = older.encode({ type: 'snooze', minutes: 2 } as never);
  const newLine = newer.encode({ type: 'snooze', seconds: 90 } as never);

  test('is read in its new shape from either version', () => {
    expect(newer.decode(oldLine)).toMatchObject({ type: 'snooze', seconds: 120 });
    expect(newer.decode(oldLine)).not.toHaveProperty('minutes');
    expect(newer.decode(newLine)).toEqual({ type: 'snooze', schema: 2, seconds: 90 });
  });

  test('is written as the new version after it was read from the old', () => {
    expect(JSON.parse(newer.encode(newer.decode(oldLine)))).toEqual({
      type: 'snooze',
      schema: 2,
      seconds: 120,
    });
  });

  test('is checked after it is upcast', () => {
    expect(() => newer.decode('{"type":"snooze","schema":1}')).toThrow('its seconds is missing');
  });

  test('is refused by name in releases that came before it', () => {
    expect(() => older.decode(newLine)).toThrow(/version 2 of the event type .?snooze.*upgrade/);
    expect(() => codec.decode(oldLine)).toThrow(/the event type .?snooze.*upgrade/);
  });
});

test.each([
  ['text that is cut off', () => codec.decode(frozen[0].slice(0, -1))],
  ['a list', () => codec.decode('[]')],
  ['an object with no version', () => codec.decode('{"type":"grant"}')],
  [
    "a type named after an object's own method",
    () => codec.decode('{"type":"toString","schema":1}'),
  ],
  [
    'a control event in place of a numbered one',
    () => codec.decodeNumbered(frozen[frozen.length - 1]),
  ],
  ['bytes that are not UTF-8', () => lineOf(Buffer.of(0xff))],
  ['two lines', () => lineOf(Buffer.from('{}\n{}'))],
])('the codec refuses %s', (_, read) => {
  expect(read).toThrow(BrokenLedgerError);
});
