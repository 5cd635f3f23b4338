import { problemOf, type Event, type WatchEventsRequest } from '#api';
import { LedgerRefusal, LedgerUnreachable, type LedgerClient } from '#client';
import { DATA_BYTES, sizeOf } from './answers';

const MAX_EVENTS = 100;
const MAX_SECONDS = 10;
/** Leaves room for the sample's other fields. */
const EVENT_BYTES = DATA_BYTES - 256;

interface Sample {
  events: Event[];
  next_after: number;
  stopped_by: 'events' | 'bytes' | 'time';
  omitted_sequence?: number;
}

export const SAMPLING = {
  description:
    `Sample events in order from any sequence, stopping at ${MAX_EVENTS} events, 256 KiB or ` +
    `${MAX_SECONDS} seconds. Give next_after as after to go on with no gap and no repeat.`,
  input: {
    seconds: { type: 'number', minimum: 1, maximum: MAX_SECONDS, description: 'Stop sooner.' },
  },
  output: {
    type: 'object',
    properties: {
      events: { type: 'array', items: { type: 'object' }, description: 'As listEvents gives.' },
      next_after: { type: 'integer' },
      stopped_by: { type: 'string', enum: ['events', 'bytes', 'time'] },
      omitted_sequence: { type: 'integer', description: 'An event too large for any sample.' },
    },
    required: ['events', 'next_after', 'stopped_by'],
  },
};

export async function sampleEvents(
  client: LedgerClient,
  { seconds = MAX_SECONDS, ...filter }: WatchEventsRequest & { seconds?: unknown },
  cancelled: AbortSignal,
): Promise<Sample> {
  if (typeof seconds !== 'number' || seconds < 1 || seconds > MAX_SECONDS) {
    const detail = `seconds must be a number from 1 to ${MAX_SECONDS}`;
    throw new LedgerRefusal(problemOf('invalid_request', detail));
  }
  const timeout = AbortSignal.timeout(Math.floor(seconds * 1000));
  const signal = AbortSignal.any([cancelled, timeout]);
  const events: Event[] = [];
  let reached: number | undefined;
  let bytes = 0;
  try {
    for await (const { event, sequence } of client.watchEvents(filter, { signal })) {
      if (event) bytes += sizeOf(event) + 1;
      if (bytes > EVENT_BYTES) {
        // An event that no sample can hold is named and passed, or it would block all later ones.
        return events.length === 0
          ? { events, next_after: sequence, stopped_by: 'bytes', omitted_sequence: sequence }
          : { events, next_after: sequence - 1, stopped_by: 'bytes' };
      }
      reached = sequence;
      if (event && events.push(event) === MAX_EVENTS)
        return { events, next_after: sequence, stopped_by: 'events' };
    }
  } catch (error) {
    if (!timeout.aborted) throw error;
  }
  // The feed always opens with a message, so silence is an outage and not a quiet ledger.
  if (reached === undefined) throw new LedgerUnreachable(`no answer in ${seconds} s`);
  return { events, next_after: reached, stopped_by: 'time' };
}
