import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { ExportEventsResponse } from '#api';
import { LIMITS, type Numbered } from '#domain';
import { Field, optional } from '../gateway/field';
import { oneOf } from '../gateway/field-rules';
import { Timeline } from '../history/timeline';
import { Replica } from '../replica/replica';
import { CSV_HEADER, csvRow } from './event-csv';
import { EventListCall, eventSource } from './event-filter-call';
import { pageOf } from './paging';

export class ExportEvents extends EventListCall {
  @Field(optional(oneOf(['csv']))) format?: string;
}

@QueryHandler(ExportEvents)
export class ExportEventsHandler implements IQueryHandler<ExportEvents> {
  constructor(
    private readonly replica: Replica,
    private readonly timeline: Timeline,
  ) {}

  async execute(query: ExportEvents): Promise<ExportEventsResponse> {
    const { candidatesAfter, eventOf } = eventSource(query, this.replica, this.timeline);
    const rowOf = (numbered: Numbered): string | undefined => {
      const event = eventOf(numbered);
      return event && csvRow(event);
    };
    const { items, next_cursor } = await pageOf(query, candidatesAfter, rowOf, {
      items: query.limit ?? LIMITS.pageItems,
      bytes: LIMITS.exportBytes - CSV_HEADER.length,
      sizeOf: (row) => Buffer.byteLength(row),
    });
    return { csv: CSV_HEADER + items.join(''), next_cursor };
  }
}
