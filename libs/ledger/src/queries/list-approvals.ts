import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { ApprovalPage } from '#api';
import {
  approvalStateOf,
  approvalView,
  lists,
  requiresReview,
  type ApprovalRow,
  type LedgerState,
  type Standing,
  type Time,
} from '#domain';
import { Field, optional } from '../gateway/field';
import { CAPABILITY, COUNT, FLAG, ID, oneOf, TIME } from '../gateway/field-rules';
import { Timeline } from '../history/timeline';
import { Replica } from '../replica/replica';
import { ListCall, pageOf, rowsAfter } from './paging';

export class ListApprovals extends ListCall {
  @Field(optional(ID)) installation_id?: string;
  @Field(optional(ID)) plugin_id?: string;
  @Field(optional(ID)) workspace_id?: string;
  @Field(optional(CAPABILITY)) capability_id?: string;
  @Field(optional(oneOf(['active', 'revoked', 'tombstoned']))) state?: string;
  @Field(optional(FLAG)) requires_review?: boolean;
  @Field(optional(COUNT)) at_sequence?: number;
  @Field(optional(TIME)) at_time?: Time;
}

@QueryHandler(ListApprovals)
export class ListApprovalsHandler implements IQueryHandler<ListApprovals> {
  constructor(
    private readonly replica: Replica,
    private readonly timeline: Timeline,
  ) {}

  execute(query: ListApprovals): Promise<ApprovalPage> {
    const moment = this.timeline.momentOf(query);
    const rows = candidatesOf(query, this.replica.state);
    return pageOf(
      query,
      (after) => rowsAfter(rows, after, moment.sequence),
      (row) => {
        if (!isWantedRow(query, row)) return undefined;
        const standing = this.timeline.standingAt(row, moment);
        return isWantedStanding(query, standing) ? approvalView(standing) : undefined;
      },
    );
  }
}

/** The shortest list that holds every approval that is wanted. */
function candidatesOf(query: ListApprovals, { approvals }: LedgerState): readonly ApprovalRow[] {
  const { caller, installation_id, plugin_id, workspace_id } = query;
  const candidates = [approvals.all as readonly ApprovalRow[]];
  if (installation_id !== undefined) candidates.push(approvals.byInstallation.of(installation_id));
  if (plugin_id !== undefined) candidates.push(approvals.byPlugin.of(plugin_id));
  const groups = caller.workspacesWithin(workspace_id)?.map((id) => approvals.byWorkspace.of(id));
  if (groups)
    candidates.push(
      groups.flat().sort((left, right) => left.first_sequence - right.first_sequence),
    );
  return candidates.reduce((shortest, rows) => (rows.length < shortest.length ? rows : shortest));
}

function isWantedRow(query: ListApprovals, { installation, workspace_id }: ApprovalRow): boolean {
  const { installation_id, plugin_id } = installation.current;
  return (
    (query.installation_id ?? installation_id) === installation_id &&
    (query.plugin_id ?? plugin_id) === plugin_id &&
    (query.workspace_id ?? workspace_id) === workspace_id &&
    query.caller.sees(workspace_id)
  );
}

function isWantedStanding(
  { capability_id, state, requires_review }: ListApprovals,
  standing: Standing,
): boolean {
  return (
    (capability_id === undefined || lists(standing.approval.capability_ids, capability_id)) &&
    (state === undefined || state === approvalStateOf(standing)) &&
    (requires_review === undefined || requires_review === requiresReview(standing))
  );
}
