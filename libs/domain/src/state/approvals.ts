import type { ApprovalFacts, Numbered } from '../events';
import { Groups } from './groups';
import { approvalRowOf, type ApprovalRow, type InstallationRow } from './records';

export class Approvals {
  readonly all: ApprovalRow[] = [];
  readonly byInstallation = new Groups<ApprovalRow>();
  readonly byPlugin = new Groups<ApprovalRow>();
  readonly byWorkspace = new Groups<ApprovalRow>();

  evolve(numbered: Numbered<ApprovalFacts>, installation: InstallationRow): void {
    const { event } = numbered;
    const known = installation.approvals.get(event.workspace_id);
    if (known) {
      Object.assign(known, approvalRowOf(known, numbered));
      return;
    }
    // A workspace's approvals share one copy of its id.
    const { workspace_id } = this.byWorkspace.of(event.workspace_id)[0] ?? event;
    const first_sequence = numbered.sequence;
    const origin = { first_sequence, installation, workspace_id, created_at: event.observed_at };
    const row = approvalRowOf(origin, numbered);
    installation.approvals.set(workspace_id, row);
    this.all.push(row);
    this.byInstallation.add(installation.current.installation_id, row);
    this.byPlugin.add(installation.current.plugin_id, row);
    this.byWorkspace.add(workspace_id, row);
  }
}
