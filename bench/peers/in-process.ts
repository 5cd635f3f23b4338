import { randomUUID } from 'node:crypto';
import { CommandHandler } from '@event-driven-io/emmett';
import {
  getPostgreSQLEventStore,
  postgreSQLEventStoreConsumer,
} from '@event-driven-io/emmett-postgresql';
import {
  EventStoreDBClient,
  jsonEvent,
  NO_STREAM,
  StreamNotFoundError,
} from '@eventstore/db-client';
import Database from 'better-sqlite3';
import { Client } from 'pg';
import { CORES, run } from '../machine';
import { IN_FLIGHT, inParallel, msOf, rateOf } from '../measure';

/** About the size of one of the ledger's grants. */
const grant = () => ({ type: 'grant', data: { id: randomUUID(), facts: 'x'.repeat(600) } });

const CONSUMED_EVENTS = 20_000;

/** Each takes a store's URL or path, and gives its figure. */
const PEERS = {
  async syncedCommits(path: string) {
    const database = new Database(path);
    database.pragma('journal_mode = WAL');
    database.pragma('synchronous = FULL');
    database.exec('CREATE TABLE IF NOT EXISTS rows (bytes BLOB)');
    const insert = database.prepare('INSERT INTO rows VALUES (?)');
    return rateOf(async () => insert.run(Buffer.from(JSON.stringify(grant()))), 1);
  },

  /** In milliseconds. */
  readAndParse(path: string) {
    const rows = new Database(path, { readonly: true }).prepare<[], Buffer>(
      'SELECT bytes FROM events ORDER BY position',
    );
    return msOf(async () => {
      for (const bytes of rows.pluck().iterate()) JSON.parse(bytes.toString());
    });
  },

  async emmettCommands(url: string) {
    const command = await emmettCommand(url);
    await inParallel(IN_FLIGHT, (index) => index < 2000, command);
    return rateOf(command);
  },

  async emmettFill(url: string) {
    const count = await inParallel(
      IN_FLIGHT,
      (index) => index < CONSUMED_EVENTS,
      await emmettCommand(url),
    );
    // Autovacuum would do this within a minute, and its queries are planned badly without it.
    const client = new Client(url);
    await client.connect();
    await client.query('VACUUM ANALYZE');
    return count;
  },

  async emmettConsumer(url: string) {
    const consumer = postgreSQLEventStoreConsumer({
      connectionString: url,
      stopWhen: { noMessagesLeft: true },
      // By default it sleeps 50 ms after each 100 events, which would be most of its time.
      pulling: { batchSize: 1000, pullingFrequencyInMs: 1 },
    });
    let events = 0;
    consumer.reactor({ processorId: randomUUID(), eachMessage: () => void events++ });
    const ms = await msOf(() => consumer.start());
    // It stops at its first short batch, which a gap in positions can cause before the end.
    if (events < CONSUMED_EVENTS / 4) throw new Error(`Emmett's consumer saw ${events} events`);
    return (events * 1000) / ms;
  },

  async readThenAppend(url: string) {
    const client = EventStoreDBClient.connectionString(url);
    const command = async () => {
      const stream = `peer-${randomUUID()}`;
      let expectedRevision: bigint | typeof NO_STREAM = NO_STREAM;
      try {
        for await (const { event } of client.readStream(stream))
          expectedRevision = event?.revision ?? expectedRevision;
      } catch (error) {
        if (!(error instanceof StreamNotFoundError)) throw error;
      }
      await client.appendToStream(stream, jsonEvent(grant()), { expectedRevision });
    };
    await inParallel(IN_FLIGHT, (index) => index < 2000, command);
    return rateOf(command);
  },

  async readAll(url: string) {
    const client = EventStoreDBClient.connectionString(url);
    let events = 0;
    const ms = await msOf(async () => {
      for await (const { event } of client.readAll()) if (event) events++;
    });
    return (events * 1000) / ms;
  },
};

async function emmettCommand(url: string) {
  const store = getPostgreSQLEventStore(url);
  await store.schema.migrate();
  const handle = CommandHandler({
    initialState: () => 0,
    evolve: (revision: number) => revision + 1,
  });
  return () => handle(store, `approval-${randomUUID()}`, grant);
}

/** Runs a peer in a process of its own, on the core that the service gets. */
export async function runPeer(name: keyof typeof PEERS, location: string): Promise<number> {
  const { stdout } = await run('taskset', [
    '--cpu-list',
    CORES.server,
    process.execPath,
    ...process.execArgv,
    __filename,
    name,
    location,
  ]);
  return Number(stdout.trim().split('\n').at(-1));
}

if (require.main === module) {
  void PEERS[process.argv[2] as keyof typeof PEERS](process.argv[3]).then((figure) => {
    console.log(String(figure));
    process.exit();
  });
}
