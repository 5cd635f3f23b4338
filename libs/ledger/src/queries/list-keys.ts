import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { KeyPage } from '#api';
import { keyView } from '#domain';
import { Replica } from '../replica/replica';
import { ListCall, pageOf, rowsAfter } from './paging';

export class ListKeys extends ListCall {}

@QueryHandler(ListKeys)
export class ListKeysHandler implements IQueryHandler<ListKeys> {
  constructor(private readonly replica: Replica) {}

  execute(query: ListKeys): Promise<KeyPage> {
    return pageOf(query, (after) => rowsAfter(this.replica.state.keys.all, after), keyView);
  }
}
