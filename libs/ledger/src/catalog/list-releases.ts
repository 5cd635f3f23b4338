import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { ReleasePage } from '#api';
import { releaseView } from '#domain';
import { Field, optional } from '../gateway/field';
import { ID } from '../gateway/field-rules';
import { ListCall, pageOf, rowsAfter } from '../queries/paging';
import { Replica } from '../replica/replica';

export class ListReleases extends ListCall {
  @Field(optional(ID)) plugin_id?: string;
}

@QueryHandler(ListReleases)
export class ListReleasesHandler implements IQueryHandler<ListReleases> {
  constructor(private readonly replica: Replica) {}

  execute(query: ListReleases): Promise<ReleasePage> {
    const { catalog, sequence } = this.replica.state;
    return pageOf(
      query,
      (after) => rowsAfter(catalog.list(query.plugin_id), after),
      (release) => releaseView(release, sequence),
    );
  }
}
