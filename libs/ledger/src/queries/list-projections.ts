import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { ListProjectionsResponse } from '#api';
import { Call } from '../gateway/call';
import { Rebuilds } from '../replica/rebuilds';

export class ListProjections extends Call {}

@QueryHandler(ListProjections)
export class ListProjectionsHandler implements IQueryHandler<ListProjections> {
  constructor(private readonly rebuilds: Rebuilds) {}

  execute(): Promise<ListProjectionsResponse> {
    return Promise.resolve({ items: this.rebuilds.list() });
  }
}
