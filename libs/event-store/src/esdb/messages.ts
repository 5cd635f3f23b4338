import { randomUUID } from 'node:crypto';
import { Empty, StreamIdentifier } from '@eventstore/db-client/generated/shared_pb';
import { ReadReq } from '@eventstore/db-client/generated/streams_pb';
import { parse, util } from 'protobufjs';
import type { Append } from '../event-store';

const { Options } = ReadReq;

/** A place in `$all`, in decimal. */
export interface Position {
  readonly commit: string;
  readonly prepare: string;
}

export interface EsdbEvent {
  readonly commit: number;
  readonly prepare: number;
  readonly id: string;
  readonly stream: string;
  /** From 0. */
  readonly revision: number;
  readonly bytes: Buffer;
}

/** Starts with the event at `from`, if there is one. */
export function readAllRequest(from: Position | undefined, count: number): Uint8Array {
  const all = new Options.AllOptions();
  if (from === undefined) all.setStart(new Empty());
  else {
    all.setPosition(
      new Options.Position().setCommitPosition(from.commit).setPreparePosition(from.prepare),
    );
  }
  return readRequest(new Options().setAll(all).setCount(String(count)).setNoFilter(new Empty()));
}

export function lastEventRequest(stream: string): Uint8Array {
  return readRequest(
    new Options()
      .setStream(
        new Options.StreamOptions().setStreamIdentifier(identifier(stream)).setEnd(new Empty()),
      )
      .setReadDirection(Options.ReadDirection.BACKWARDS)
      .setCount('1')
      .setNoFilter(new Empty()),
  );
}

export function subscriptionRequest(streamPrefix: string): Uint8Array {
  // Checkpoints wake a follower too, so that foreign events do not pile up before an idle one.
  const eventsPerCheckpoint = 1000;
  const filter = new Options.FilterOptions()
    .setStreamIdentifier(new Options.FilterOptions.Expression().setPrefixList([streamPrefix]))
    .setMax(eventsPerCheckpoint)
    .setCheckpointintervalmultiplier(1);
  return readRequest(
    new Options()
      .setAll(new Options.AllOptions().setEnd(new Empty()))
      .setSubscription(new Options.SubscriptionOptions())
      .setFilter(filter),
  );
}

/**
 * The fields that are needed of the messages that every event passes through. The client's own
 * classes take four times as long.
 */
const { root } = parse(`
  syntax = "proto3";
  message AppendReq {
    Uuid correlation = 1; AppendOptions options = 2; repeated Proposed proposed = 3; bool last = 4;
  }
  message AppendOptions { Stream stream = 1; oneof expected { uint64 revision = 2; Empty none = 3; } }
  message Proposed { Uuid id = 1; map<string, string> metadata = 2; bytes data = 4; }
  message AppendResp { Uuid correlation = 1; Status error = 2; Empty success = 3; }
  message Status { Any details = 3; }
  message Any { string url = 1; }
  message ReadResp { ReadEvent read = 1; }
  message ReadEvent { RecordedEvent event = 1; }
  message RecordedEvent {
    Uuid id = 1; Stream stream = 2; uint64 revision = 3; uint64 prepare = 4; uint64 commit = 5;
    bytes data = 8;
  }
  message Uuid { string text = 2; }
  message Stream { string name = 3; }
  message Empty {}
`);
const APPEND_REQUEST = root.lookupType('AppendReq');
const APPEND_ANSWER = root.lookupType('AppendResp');
const READ_ANSWER = root.lookupType('ReadResp');

const metadata = { type: 'LedgerEntry', 'content-type': 'application/octet-stream' };

export function appendRequest(correlationId: string, append: Append): Uint8Array {
  const { expectedVersion, entries } = append;
  const stream = { name: append.stream };
  return APPEND_REQUEST.encode({
    correlation: { text: correlationId },
    options:
      expectedVersion === 0 ? { stream, none: {} } : { stream, revision: expectedVersion - 1 },
    // The server takes a repeated id for a repeated append, and would answer it with success.
    proposed: entries.map((data) => ({ id: { text: randomUUID() }, metadata, data })),
    last: true,
  }).finish();
}

interface AppendAnswer {
  readonly correlation?: { readonly text: string } | null;
  readonly error?: { readonly details: { readonly url: string } | null } | null;
  readonly success?: object | null;
}

/** `refusal` is the type of the error's details, if the append failed. */
export function decodeAppendAnswer(message: Buffer): {
  correlationId: string;
  refusal: string | undefined;
} {
  const { correlation, error, success } = APPEND_ANSWER.decode(message) as AppendAnswer;
  return {
    correlationId: correlation?.text ?? '',
    refusal: success ? undefined : (error?.details?.url.split('/').at(-1) ?? ''),
  };
}

type Uint64 = Parameters<typeof util.LongBits.from>[0];

interface RecordedEvent extends Record<'revision' | 'prepare' | 'commit', Uint64> {
  readonly id: { readonly text: string } | null;
  readonly stream: { readonly name: string } | null;
  readonly data: Buffer;
}

/** The event in a read's message, if it holds one. */
export function decodeEvent(message: Buffer): EsdbEvent | undefined {
  const { read } = READ_ANSWER.decode(message) as { read?: { event: RecordedEvent | null } | null };
  const event = read?.event;
  if (!event) return undefined;
  return {
    id: event.id?.text ?? '',
    stream: event.stream?.name ?? '',
    revision: numberOf(event.revision),
    commit: numberOf(event.commit),
    prepare: numberOf(event.prepare),
    // An empty field is decoded as a plain array.
    bytes: event.data.length > 0 ? event.data : Buffer.of(),
  };
}

/** A position counts the log's bytes, so it stays far below 2^53. */
function numberOf(value: Uint64): number {
  return util.LongBits.from(value).toNumber(true);
}

function readRequest(options: ReadReq.Options): Uint8Array {
  return new ReadReq()
    .setOptions(options.setUuidOption(new Options.UUIDOption().setString(new Empty())))
    .serializeBinary();
}

function identifier(stream: string): StreamIdentifier {
  return new StreamIdentifier().setStreamName(Buffer.from(stream));
}
