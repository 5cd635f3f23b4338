import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { InstallationPage } from '#api';
import { installationView, type InstallationRow, type LedgerState } from '#domain';
import { Field, optional } from '../gateway/field';
import { ID, oneOf } from '../gateway/field-rules';
import { Replica } from '../replica/replica';
import { ListCall, pageOf, rowsAfter } from './paging';

export class ListInstallations extends ListCall {
  @Field(optional(ID)) plugin_id?: string;
  @Field(optional(ID)) workspace_id?: string;
  @Field(optional(oneOf(['enabled', 'disabled', 'uninstalled']))) status?: string;
}

@QueryHandler(ListInstallations)
export class ListInstallationsHandler implements IQueryHandler<ListInstallations> {
  constructor(private readonly replica: Replica) {}

  execute(query: ListInstallations): Promise<InstallationPage> {
    const { caller, plugin_id, status } = query;
    const rows = candidatesOf(query, this.replica.state);
    return pageOf(
      query,
      (after) => rowsAfter(rows, after),
      (row) => {
        const { current } = row;
        const isWanted =
          caller.seesInstallation(row) &&
          (plugin_id ?? current.plugin_id) === current.plugin_id &&
          (status ?? current.status) === current.status;
        return isWanted ? installationView(current) : undefined;
      },
    );
  }
}

function candidatesOf(
  { caller, plugin_id, workspace_id }: ListInstallations,
  { installations, approvals }: LedgerState,
): readonly InstallationRow[] {
  if (workspace_id === undefined)
    return plugin_id === undefined ? installations.all : installations.byPlugin.of(plugin_id);
  if (!caller.sees(workspace_id)) return [];
  // A workspace's own installations have approvals there too.
  return approvals.byWorkspace
    .of(workspace_id)
    .map((approval) => approval.installation)
    .sort((left, right) => left.first_sequence - right.first_sequence);
}
