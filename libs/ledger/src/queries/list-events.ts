import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { EventPage } from '#api';
import { Timeline } from '../history/timeline';
import { Replica } from '../replica/replica';
import { EventListCall, eventSource } from './event-filter-call';
import { pageOf } from './paging';

export class ListEvents extends EventListCall {}

@QueryHandler(ListEvents)
export class ListEventsHandler implements IQueryHandler<ListEvents> {
  constructor(
    private readonly replica: Replica,
    private readonly timeline: Timeline,
  ) {}

  execute(query: ListEvents): Promise<EventPage> {
    const { candidatesAfter, eventOf } = eventSource(query, this.replica, this.timeline);
    return pageOf(query, candidatesAfter, eventOf);
  }
}
