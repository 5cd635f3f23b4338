import { StoreChangedError } from '../errors';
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
import { GroupCommit } from '../group-commit';
import { within } from '../timeout';
import { WakeUps } from '../wake-ups';
import { Cluster } from './cluster';
import { cursorAt, markOf, placeOf, positionOf, type Place } from './esdb-cursor';
import { parseEsdbUrl } from './esdb-url';
import { decodeEvent, readAllRequest, subscriptionRequest, type EsdbEvent } from './messages';
import type { NodeConnection } from './node-connection';

/** One server stream for each of the ledger's, read back in the order of `$all`. */
export class EsdbStore implements EventStore {
  private readonly ledgerName: string;
  /** No name holds a dot, so no ledger's prefix begins another's. */
  private readonly prefix: string;
  private readonly cluster: Cluster;
  private readonly timeoutMs: number;
  /** Each is its own commit, but answered together they share the reads that follow. */
  private readonly group = new GroupCommit((appends) =>
    Promise.all(appends.map((append) => this.send(append))),
  );
  private readonly wakeUps = new WakeUps(() => this.subscribe());

  constructor(url: string, { ledgerName, timeoutMs }: StoreOptions) {
    this.ledgerName = ledgerName;
    this.timeoutMs = timeoutMs;
    this.prefix = `approval-ledger.${ledgerName}.`;
    this.cluster = new Cluster(parseEsdbUrl(url), timeoutMs);
  }

  append(append: Append): Promise<AppendOutcome> {
    // The wait for an earlier group counts towards the timeout.
    return within(this.timeoutMs, this.group.add(append));
  }

  async appendInOrder(appends: readonly Append[]): Promise<AppendOutcome> {
    // One at a time: the server would store an append that was sent behind a refused one.
    for (const append of appends) {
      if ((await this.send(append)) === 'conflict') return 'conflict';
    }
    return 'appended';
  }

  async read(after: Cursor | undefined): Promise<Page> {
    const { seen, own } = placeOf(this.ledgerName, after);
    const page = await this.cluster.bounded(
      this.cluster.readFromTrueLeader(async (leader) => {
        const onward = await this.pageAfter(leader, { seen, own });
        return onward ?? (seen === own ? undefined : this.pageAfter(leader, { seen: own, own }));
      }),
    );
    if (page === undefined) throw new StoreChangedError();
    return page;
  }

  onChange(listener: () => void): () => void {
    return this.wakeUps.add(listener);
  }

  close(): Promise<void> {
    this.wakeUps.stop();
    this.cluster.close();
    return Promise.resolve();
  }

  private send({ stream, expectedVersion, entries }: Append): Promise<AppendOutcome> {
    const append = { stream: this.prefix + stream, expectedVersion, entries };
    return this.cluster.bounded(
      entries.length > 0
        ? this.cluster.leader().then((leader) => leader.append(append))
        : this.cluster.readFromTrueLeader((leader) => checkVersion(leader, append)),
    );
  }

  /** Gives nothing if the event last seen is no longer there. */
  private async pageAfter(leader: NodeConnection, { seen, own }: Place): Promise<Page | undefined> {
    const events: EsdbEvent[] = [];
    const progress = { anchored: seen === undefined, size: 0 };
    const count = seen === undefined ? PAGE_RECORDS : PAGE_RECORDS + 1;
    const from = seen === undefined ? undefined : positionOf(seen);
    await leader.read(readAllRequest(from, count), (message) => {
      const event = decodeEvent(message);
      if (event === undefined) return true;
      if (!progress.anchored) return (progress.anchored = markOf(event) === seen);
      events.push(event);
      return (progress.size += event.bytes.length) < PAGE_BYTES;
    });
    if (!progress.anchored) return undefined;

    const ours = events.filter(({ stream }) => stream.startsWith(this.prefix));
    const [last, lastOfOurs] = [events.at(-1), ours.at(-1)];
    return {
      records: ours.map(({ stream, revision, bytes }) => ({
        stream: stream.slice(this.prefix.length),
        version: revision + 1,
        bytes,
      })),
      cursor: cursorAt(this.ledgerName, {
        seen: last ? markOf(last) : seen,
        own: lastOfOurs ? markOf(lastOfOurs) : own,
      }),
      atEnd: events.length < PAGE_RECORDS && progress.size < PAGE_BYTES,
    };
  }

  private async subscribe(): Promise<void> {
    const leader = await this.cluster.bounded(this.cluster.leader());
    await leader.read(subscriptionRequest(this.prefix), () => this.wakeUps.wake());
  }
}

/** Answers an append with no entries, which would otherwise grow the server's log. */
async function checkVersion(leader: NodeConnection, append: Append): Promise<AppendOutcome> {
  const last = await leader.lastEventOf(append.stream);
  const version = last ? last.revision + 1 : 0;
  return version === append.expectedVersion ? 'appended' : 'conflict';
}
