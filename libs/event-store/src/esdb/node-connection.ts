import { randomUUID } from 'node:crypto';
import type { Append, AppendOutcome } from '../event-store';
import { explain, explainRefusal, failure } from './esdb-errors';
import { GrpcConnection, type Call } from './grpc-connection';
import type { Gossip } from './leadership';
import {
  appendRequest,
  decodeAppendAnswer,
  decodeEvent,
  lastEventRequest,
  type EsdbEvent,
} from './messages';

const READ = '/event_store.client.streams.Streams/Read';
const BATCH_APPEND = '/event_store.client.streams.Streams/BatchAppend';

/** A node that knows it does not lead refuses a call with this header. */
const LEADER_ONLY = { 'requires-leader': 'true' };

const READ_GOSSIP = lastEventRequest('$mem-gossip');

/**
 * The calls that the store makes to one node. They bypass `EventStoreDBClient`, which moves to
 * another node unasked, ignores deadlines on reads and cannot be closed.
 */
export class NodeConnection extends GrpcConnection {
  private appends = new Map<string, (answer: AppendOutcome | Error) => void>();
  private appendCall: Call | undefined;

  async gossip(): Promise<Gossip> {
    const event = await this.readOne(READ_GOSSIP, {});
    if (!event) throw failure('it has no $mem-gossip stream: it is starting, or older than 24.10');
    return JSON.parse(event.bytes.toString()) as Gossip;
  }

  lastEventOf(stream: string): Promise<EsdbEvent | undefined> {
    return this.readOne(lastEventRequest(stream), LEADER_ONLY);
  }

  /** Hands over each message until `take` returns false or the server ends the read. */
  async read(
    request: Uint8Array,
    take: (message: Buffer) => boolean,
    headers: Record<string, string> = LEADER_ONLY,
  ): Promise<void> {
    const call = this.call(READ, headers, take);
    call.sendLast(request);
    await call.done;
  }

  append(append: Append): Promise<AppendOutcome> {
    return new Promise((resolve, reject) => {
      const id = randomUUID();
      (this.appendCall ??= this.startAppendCall()).send(appendRequest(id, append));
      this.appends.set(id, (answer) =>
        typeof answer === 'string' ? resolve(answer) : reject(answer),
      );
    });
  }

  private async readOne(
    request: Uint8Array,
    headers: Record<string, string>,
  ): Promise<EsdbEvent | undefined> {
    let event: EsdbEvent | undefined;
    const keep = (message: Buffer): boolean => {
      event ??= decodeEvent(message);
      return true;
    };
    await this.read(request, keep, headers);
    return event;
  }

  /** All appends share one call, which is twice as fast as a call for each. */
  private startAppendCall(): Call {
    const call = this.call(BATCH_APPEND, LEADER_ONLY, (message) => {
      const { correlationId, refusal } = decodeAppendAnswer(message);
      this.appends.get(correlationId)?.(
        refusal === undefined ? 'appended' : explainRefusal(refusal),
      );
      this.appends.delete(correlationId);
      // V8 links a map's outgrown tables, which would carry every append into the old generation.
      if (this.appends.size === 0) this.appends = new Map();
      return true;
    });
    const ended = (error: unknown): void => {
      this.appendCall = undefined;
      for (const answer of this.appends.values()) answer(explain(error));
      this.appends.clear();
    };
    call.done.then(ended, ended);
    return call;
  }
}
