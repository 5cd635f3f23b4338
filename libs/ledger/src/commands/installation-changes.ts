import { Injectable } from '@nestjs/common';
import type { ApprovalChanged, InstallationChanged } from '#api';
import {
  approvalNotFound,
  approvalView,
  installationRecordOf,
  installationStream,
  installationView,
  pairOf,
  workspaceNotFound,
  type ApprovalFacts,
  type InstallationFacts,
  type InstallationRow,
  type Numbered,
  type Pair,
  type Standing,
} from '#domain';
import { Timeline } from '../history/timeline';
import { Replica } from '../replica/replica';
import type { ApprovalCommand, InstallationCommand } from './command';
import type { Outcome, Plan } from './plan';
import { Writer } from './writer';

/** What the commands on an installation's stream share. */
@Injectable()
export class InstallationChanges {
  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
    private readonly timeline: Timeline,
  ) {}

  planOf<Last extends InstallationFacts>(
    name: Last['type'],
    { caller, installation_id }: InstallationCommand,
    decide: (row: InstallationRow) => Last,
  ): Plan<Last> {
    return {
      name,
      stream: installationStream(installation_id),
      workspaceId: caller.installation(this.replica.state, installation_id).current.workspace_id,
      decide: (state) => decide(state.installations.named(installation_id)),
    };
  }

  async ofInstallation(
    name: InstallationFacts['type'],
    command: InstallationCommand,
    decide: (row: InstallationRow) => InstallationFacts,
  ): Promise<InstallationChanged> {
    return installationChanged(
      await this.writer.submit(command, this.planOf(name, command, decide)),
    );
  }

  async ofApproval(
    name: ApprovalFacts['type'],
    command: ApprovalCommand,
    decide: (pair: Pair) => ApprovalFacts,
  ): Promise<ApprovalChanged> {
    const { caller, installation_id, workspace_id } = command;
    caller.installation(this.replica.state, installation_id);
    if (!caller.sees(workspace_id))
      throw name === 'grant' ? workspaceNotFound() : approvalNotFound();
    const outcome = await this.writer.submit(command, {
      name,
      stream: installationStream(installation_id),
      part: workspace_id,
      workspaceId: workspace_id,
      decide: (state) => decide(pairOf(state.installations.named(installation_id), workspace_id)),
    });
    const { sequence, replayed } = outcome;
    return { approval: approvalView(this.standingAfter(outcome)), sequence, replayed };
  }

  /** Answers are always as of the command's own event, so a replay gives the first one again. */
  standingAfter({ sequence, event }: Numbered<ApprovalFacts>): Standing {
    const row = this.replica.state.approvalOf(event.installation_id, event.workspace_id);
    if (!row) throw approvalNotFound();
    return this.timeline.standingAt(row, { sequence, time: event.observed_at });
  }
}

export function installationChanged(outcome: Outcome<InstallationFacts>): InstallationChanged {
  const { sequence, replayed } = outcome;
  return { installation: installationView(installationRecordOf(outcome)), sequence, replayed };
}
