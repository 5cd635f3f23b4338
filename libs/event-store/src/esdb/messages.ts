import { randomUUID } from 'node:crypto';
import { Empty, StreamIdentifier, UUID } from '@eventstore/db-client/generated/shared_pb';
import {
  BatchAppendReq,
  BatchAppendResp,
  ReadReq,
  ReadResp,
} from '@eventstore/db-client/generated/streams_pb';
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
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment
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

/** The event in a read's message, if it holds one. */
export function decodeEvent(message: Buffer): EsdbEvent | undefined {
  const event = ReadResp.deserializeBinary(message).getEvent()?.getEvent();
  return (
    event && {
      id: event.getId()?.getString() ?? '',
      stream: Buffer.from(event.getStreamIdentifier()?.getStreamName_asU8() ?? []).toString(),
      revision: Number(event.getStreamRevision()),
      commit: event.getCommitPosition(),
      prepare: event.getPreparePosition(),
      bytes: Buffer.from(event.getData_asU8()),
    }
  );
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
