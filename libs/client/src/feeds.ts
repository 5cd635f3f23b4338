import type { Event, ReadLogRequest, WatchEventsRequest, WatchEventsResponse } from './api';
import type { Connection, Exchange } from './connection';
import { LedgerUnreachable } from './errors';
import { backOff } from './retry';

type Options = Omit<Exchange, 'name' | 'request'> & { readonly retries: number };

/** The ledger sends a heartbeat every five seconds. */
const SILENCE_MS = 20_000;

/** Once it has been answered, it reconnects for as long as it takes, from where it was. */
export async function* watchFeed(
  connection: Connection,
  filter: WatchEventsRequest,
  options: Options,
): AsyncGenerator<WatchEventsResponse> {
  let { after } = filter;
  let { retries } = options;
  let failures = 0;
  for (;;) {
    try {
      const exchange = {
        ...options,
        name: 'watchEvents',
        request: { ...filter, after },
        timeoutMs: SILENCE_MS,
      } as const;
      for await (const text of connection.lines(exchange)) {
        for (const message of text.split('\n').flatMap(messageOf)) {
          [after, retries, failures] = [message.sequence, Infinity, 0];
          yield message;
        }
      }
      throw new LedgerUnreachable('the feed ended');
    } catch (error) {
      await backOff(error, ++failures, retries, options.signal);
    }
  }
}

function messageOf(line: string): WatchEventsResponse[] {
  if (line.startsWith('data: ')) {
    const event = JSON.parse(line.slice('data: '.length)) as Event;
    return [{ event, sequence: event.sequence }];
  }
  const sequence = /^: heartbeat (\d+)$/.exec(line)?.[1];
  return sequence === undefined ? [] : [{ sequence: Number(sequence) }];
}

/** Goes on after a broken connection from the last whole line. */
export async function* logFeed(
  connection: Connection,
  range: ReadLogRequest,
  options: Options,
): AsyncGenerator<string[]> {
  let { after = 0 } = range;
  for (let failures = 0; ;) {
    try {
      for await (const text of connection.lines({
        ...options,
        name: 'readLog',
        request: { ...range, after },
      })) {
        const lines = text.slice(0, -1).split('\n');
        after += lines.length;
        failures = 0;
        yield lines;
      }
      return;
    } catch (error) {
      await backOff(error, ++failures, options.retries, options.signal);
    }
  }
}
