import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { ReadLogResponse } from '#api';
import { LedgerError } from '#domain';
import { Call } from '../gateway/call';
import { Field, optional } from '../gateway/field';
import { COUNT } from '../gateway/field-rules';
import { Pacer } from '../pacer';
import { Replica } from '../replica/replica';
import { requireReached } from './paging';

export class ReadLog extends Call {
  @Field(optional(COUNT)) after?: number;
  @Field(optional(COUNT)) until?: number;
}

@QueryHandler(ReadLog)
export class ReadLogHandler implements IQueryHandler<ReadLog> {
  constructor(private readonly replica: Replica) {}

  execute(query: ReadLog): Promise<AsyncIterable<ReadLogResponse[]>> {
    const { state } = this.replica;
    const { after = 0, until = state.sequence } = query;
    requireReached(after, state);
    // Giving fewer lines than asked for would look like a whole copy.
    if (until < after || until > state.sequence) {
      throw new LedgerError(
        'invalid_request',
        `until must be from ${after} to the head, ${state.sequence}`,
      );
    }
    return Promise.resolve(this.chunks(after, until));
  }

  private async *chunks(after: number, until: number): AsyncGenerator<ReadLogResponse[]> {
    const pacer = new Pacer();
    for (let sent = after; sent < until;) {
      const { bytes, last } = this.replica.history.lines(sent, until);
      sent = last;
      yield [{ lines: bytes.toString() }];
      if (pacer.due) await pacer.pause();
    }
  }
}
