import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { InstallationPage } from '#api';
import { installationView } from '#domain';
import { Field } from '../gateway/field';
import { ID } from '../gateway/field-rules';
import { Replica } from '../replica/replica';
import { ListCall, pageOf, rowsAfter } from './paging';

export class ListWorkspaceInstallations extends ListCall {
  @Field(ID) workspace_id!: string;
}

@QueryHandler(ListWorkspaceInstallations)
export class ListWorkspaceInstallationsHandler implements IQueryHandler<ListWorkspaceInstallations> {
  constructor(private readonly replica: Replica) {}

  execute(query: ListWorkspaceInstallations): Promise<InstallationPage> {
    const { state } = this.replica;
    const { workspace_id } = query.caller.workspace(state, query.workspace_id);
    return pageOf(
      query,
      (after) => rowsAfter(state.installations.byWorkspace.of(workspace_id), after),
      (row) => installationView(row.current),
    );
  }
}
