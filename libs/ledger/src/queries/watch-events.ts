import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { firstValueFrom, fromEvent, merge, NEVER, timer } from 'rxjs';
import type { WatchEventsResponse } from '#api';
import { Field, optional } from '../gateway/field';
import { COUNT } from '../gateway/field-rules';
import { Timeline } from '../history/timeline';
import { Replica } from '../replica/replica';
import { EventFilterCall, eventSource } from './event-filter-call';
import { collect, requireReached } from './paging';

const HEARTBEAT_MS = 5000;
const BATCH = { items: 256, bytes: 128 * 1024 };

export class WatchEvents extends EventFilterCall {
  @Field(optional(COUNT)) after?: number;
}

@QueryHandler(WatchEvents)
export class WatchEventsHandler implements IQueryHandler<WatchEvents> {
  constructor(
    private readonly replica: Replica,
    private readonly timeline: Timeline,
  ) {}

  execute(query: WatchEvents): Promise<AsyncIterable<WatchEventsResponse[]>> {
    requireReached(query.after ?? 0, this.replica.state);
    return Promise.resolve(this.follow(query));
  }

  /** Pulls from the history at the reader's pace, so a slow reader holds one batch and no more. */
  private async *follow(query: WatchEvents): AsyncGenerator<WatchEventsResponse[]> {
    let after = query.after ?? 0;
    let heartbeatDue = 0;
    while (!query.signal?.aborted) {
      const { head, candidatesAfter, eventOf } = eventSource(query, this.replica, this.timeline);
      const { items, resumeAfter } = await collect(candidatesAfter(after), eventOf, BATCH);
      after = resumeAfter ?? Math.max(after, head);
      if (items.length > 0) {
        yield items.map((event) => ({ event, sequence: event.sequence }));
      }
      if (resumeAfter !== undefined) continue;
      if (performance.now() >= heartbeatDue) {
        heartbeatDue = performance.now() + HEARTBEAT_MS;
        yield [{ sequence: after }];
      }
      await this.changeAfter(after, heartbeatDue, query.signal);
    }
  }

  private async changeAfter(
    sequence: number,
    deadline: number,
    signal: AbortSignal | undefined,
  ): Promise<void> {
    if (this.replica.state.sequence > sequence || signal?.aborted) return;
    const aborted$ = signal ? fromEvent(signal, 'abort') : NEVER;
    await firstValueFrom(
      merge(this.replica.advanced$, timer(deadline - performance.now()), aborted$),
    );
  }
}
