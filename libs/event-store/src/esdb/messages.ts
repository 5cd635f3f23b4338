import { randomUUID } from 'node:crypto';
import { Empty, StreamIdentifier, UUID } from '@eventstore/db-client/generated/shared_pb';
import {
  BatchAppendReq,
  BatchAppendResp,
  ReadReq,
} from '@eventstore/db-client/generated/streams_pb';
import { parse, util } from 'protobufjs';
import type { Append } from '../event-store';

const { Options } = ReadReq;

/** A place in `$all`, in decimal. */
export interface Position {
  readonly commit: string;
  readonly prepare: string;
}

export interface EsdbEvent extends Position {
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

export function appendRequest(correlationId: string, append: Append): Uint8Array {
  const options = new BatchAppendReq.Options().setStreamIdentifier(identifier(append.stream));
  // This field takes google.protobuf.Empty, which is the same on the wire and not ours to import.
  if (append.expectedVersion === 0) options.setNoStream(new Empty());
  else options.setStreamPosition(String(append.expectedVersion - 1));
  const messages = append.entries.map((bytes) => {
    // The server takes a repeated id for a repeated append, and would answer it with success.
    const message = new BatchAppendReq.ProposedMessage().setId(uuid(randomUUID())).setData(bytes);
    message.getMetadataMap().set('type', 'LedgerEntry');
    message.getMetadataMap().set('content-type', 'application/octet-stream');
    return message;
  });
  return new BatchAppendReq()
    .setCorrelationId(uuid(correlationId))
    .setOptions(options)
    .setProposedMessagesList(messages)
    .setIsFinal(true)
    .serializeBinary();
}

/** `refusal` is the type of the error's details, if the append failed. */
export function decodeAppendAnswer(message: Buffer): {
  correlationId: string;
  refusal: string | undefined;
} {
  const answer = BatchAppendResp.deserializeBinary(message);
  return {
    correlationId: answer.getCorrelationId()?.getString() ?? '',
    refusal: answer.hasSuccess()
      ? undefined
      : (answer.getError()?.getDetails()?.getTypeName() ?? ''),
  };
}

/** The fields of `ReadResp` that are needed. The client's own decoder takes four times as long. */
const READ_ANSWER = parse(`
  syntax = "proto3";
  message ReadResp { ReadEvent read = 1; }
  message ReadEvent { RecordedEvent event = 1; }
  message RecordedEvent {
    Uuid id = 1; Stream stream = 2; uint64 revision = 3; uint64 prepare = 4; uint64 commit = 5;
    bytes data = 8;
  }
  message Uuid { string text = 2; }
  message Stream { string name = 3; }
`).root.lookupType('ReadResp');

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
    commit: String(numberOf(event.commit)),
    prepare: String(numberOf(event.prepare)),
    bytes: Buffer.from(event.data),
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

function uuid(text: string): UUID {
  return new UUID().setString(text);
}
