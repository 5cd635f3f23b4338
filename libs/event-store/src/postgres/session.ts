import { Client, types, type QueryArrayConfig } from 'pg';
import { within } from '../timeout';
import { explain, failure } from './postgres-errors';
import { migrate } from './postgres-schema';

/** Whatever defaults the server or the role has, these are what the statements assume. */
function settings(timeoutMs: number): string {
  return `
    -- An append must see what committed while it waited for the lock.
    SET default_transaction_isolation = 'read committed';
    -- A statement timeout would cut short the wait for a synchronous standby, and report success.
    SET statement_timeout = 0;
    SET lock_timeout = ${Math.ceil(timeoutMs)};
    SET bytea_output = hex;
    -- Plans are made once, perhaps on an empty table, and must walk an index in its order.
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_sort = off;
    SET jit = off`;
}

interface Connection {
  readonly client: Client;
  /** Settles once the connection is set up and its queries so far are done. */
  free: Promise<unknown>;
}

/** One connection at a time, made when needed and thrown away after any failure. */
export class Session {
  /** How many queries are running or waiting. */
  load = 0;
  private connection: Connection | undefined;
  private closed = false;

  constructor(
    private readonly url: string,
    private readonly timeoutMs: number,
    private readonly onNotification?: (payload: string | undefined) => void,
  ) {}

  /** Connecting and waiting for earlier queries count towards the timeout. */
  async query<Row extends unknown[]>(query: Omit<QueryArrayConfig, 'rowMode'>): Promise<Row[]> {
    if (this.closed) throw failure('it is closed');
    let connection: Connection | undefined;
    this.load += 1;
    try {
      const { client, free } = (connection = this.connection ??= this.connect());
      const result = free.then(() => client.query<Row>({ ...query, rowMode: 'array' }));
      connection.free = result.then(() => undefined);
      connection.free.catch(() => undefined);
      return (await within(this.timeoutMs, result)).rows;
    } catch (error) {
      this.discard(connection);
      throw explain(error);
    } finally {
      this.load -= 1;
    }
  }

  close(): void {
    this.closed = true;
    // A goodbye keeps the server's log clean. Waiting for its answer could take for ever.
    if (this.load === 0) void this.connection?.client.end();
    this.discard(this.connection);
  }

  private connect(): Connection {
    const client = createClient(this.url);
    client.setTypeParser(types.builtins.INT8, Number);
    const connection = { client, free: this.setUp(client) };
    client.on('error', () => this.discard(connection));
    client.on('notification', ({ payload }) => this.onNotification?.(payload));
    return connection;
  }

  private async setUp(client: Client): Promise<void> {
    await client.connect();
    await client.query(settings(this.timeoutMs));
    await migrate(client);
  }

  private discard(connection: Connection | undefined): void {
    if (this.connection === connection) this.connection = undefined;
    connection?.client.connection.stream.destroy();
  }
}

/** Parses the URL and reads the files that it names, but does not connect. */
export function createClient(url: string): Client {
  return new Client({
    connectionString: url,
    fallback_application_name: 'approval-ledger',
    keepAlive: true,
  });
}
