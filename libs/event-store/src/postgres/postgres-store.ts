import {
  PAGE_BYTES,
  PAGE_RECORDS,
  type Append,
  type AppendOutcome,
  type Cursor,
  type EventStore,
  type Page,
  type StoreOptions,
} from '../event-store';
import { GroupCommit, type OnConflict } from '../group-commit';
import { pageAfter, positionOf, type SqlRow } from '../sql-page';
import { within } from '../timeout';
import { WakeUps } from '../wake-ups';
import { CHANNEL } from './postgres-schema';
import { createClient, Session } from './session';

/** The row at the cursor, with a digest in place of its bytes, and then a page of rows. */
const READ = `
  SELECT position, stream, version, CASE WHEN position = $2 THEN sha256(bytes) ELSE bytes END
  FROM (
    SELECT position, stream, version, bytes,
      sum(length(bytes)) FILTER (WHERE position > $2)
        OVER (ORDER BY position ROWS UNBOUNDED PRECEDING) AS size_so_far
    FROM approval_ledger.events
    WHERE ledger = $1 AND position >= $2
    ORDER BY position LIMIT ${PAGE_RECORDS + 1}
  ) AS candidates
  WHERE approval_ledger.require_primary()
    AND (position = $2 OR size_so_far - length(bytes) < ${PAGE_BYTES})
  ORDER BY position`;

const APPEND = 'CALL approval_ledger.append($1, $2, $3, $4, $5, $6, $7, NULL)';

/** Each ledger's rows are numbered 1, 2, 3 under a lock, so commit order is read order. */
export class PostgresStore implements EventStore {
  private readonly writer: Session;
  /** Two, so that a rebuild's long reads do not hold up the tail reads. */
  private readonly readers: readonly [Session, Session];
  private readonly listener: Session;
  private readonly group = new GroupCommit(this.commit.bind(this));
  // Listening again changes nothing, but finds out if the connection has silently died.
  private readonly wakeUps = new WakeUps(() => this.listener.query({ text: `LISTEN ${CHANNEL}` }));

  constructor(
    url: string,
    private readonly options: StoreOptions,
  ) {
    try {
      createClient(url);
    } catch {
      throw new Error('the PostgreSQL URL is not valid, or names a file that cannot be read');
    }
    const { ledgerName, timeoutMs } = options;
    this.writer = new Session(url, timeoutMs);
    this.readers = [new Session(url, timeoutMs), new Session(url, timeoutMs)];
    this.listener = new Session(url, timeoutMs, (changedLedger) => {
      if (changedLedger === ledgerName) this.wakeUps.wake();
    });
  }

  append(append: Append): Promise<AppendOutcome> {
    // The wait for an earlier group counts towards the timeout.
    return within(this.options.timeoutMs, this.group.add(append));
  }

  appendInOrder(appends: readonly Append[]): Promise<AppendOutcome> {
    return this.group.addInOrder(appends);
  }

  async read(after: Cursor | undefined): Promise<Page> {
    const start = positionOf(after);
    const [first, second] = this.readers;
    const rows = await (first.load <= second.load ? first : second).query<SqlRow>({
      name: 'read',
      text: READ,
      values: [this.options.ledgerName, start],
    });
    const anchor = rows[0]?.[0] === start ? rows.shift() : undefined;
    return pageAfter(after, anchor?.[3].toString('hex'), () => rows);
  }

  onChange(listener: () => void): () => void {
    return this.wakeUps.add(listener);
  }

  close(): Promise<void> {
    this.wakeUps.stop();
    for (const session of [this.writer, ...this.readers, this.listener]) session.close();
    return Promise.resolve();
  }

  private async commit(
    appends: readonly Append[],
    onConflict: OnConflict,
  ): Promise<AppendOutcome[]> {
    const entries = appends.flatMap((append) => append.entries);
    const rows = await this.writer.query<[appended: boolean[]]>({
      name: 'append',
      text: APPEND,
      values: [
        this.options.ledgerName,
        appends.map((append) => append.stream),
        appends.map((append) => append.expectedVersion),
        appends.map((append) => append.entries.length),
        entries.map((bytes) => bytes.length),
        Buffer.concat(entries),
        onConflict === 'stop',
      ],
    });
    return rows.flat(2).map((appended) => (appended ? 'appended' : 'conflict'));
  }
}
