import { binaryEvent, EventStoreDBClient } from '@eventstore/db-client';

/** The makers' own client, for playing another application. */
export function bareClient(url: string): EventStoreDBClient {
  return EventStoreDBClient.connectionString(url);
}

export async function appendForeign(
  url: string,
  stream: string,
  count: number,
  size = 10,
): Promise<void> {
  const client = bareClient(url);
  const events = Array.from({ length: count }, () =>
    binaryEvent({ type: 'Foreign', data: Buffer.alloc(size) }),
  );
  // Credentials select a call of its own for each append, which leaves nothing open.
  await client.appendToStream(stream, events, {
    credentials: { username: 'admin', password: 'changeit' },
  });
}

export async function readBare(url: string, stream: string) {
  const events = [];
  for await (const { event } of bareClient(url).readStream(stream, { requiresLeader: true })) {
    events.push(event);
  }
  return events;
}
