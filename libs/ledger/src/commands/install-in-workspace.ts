import { randomUUID } from 'node:crypto';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { InstallInWorkspaceResponse } from '#api';
import {
  approvalView,
  decideWorkspaceInstall,
  installationView,
  slotStream,
  workspaceNotFound,
} from '#domain';
import { Field } from '../gateway/field';
import { CAPABILITIES, ID, VERSION_RANGE } from '../gateway/field-rules';
import { Command } from './command';
import { InstallationChanges } from './installation-changes';
import { Writer } from './writer';

export class InstallInWorkspace extends Command {
  @Field(ID) workspace_id!: string;
  @Field(ID) plugin_id!: string;
  @Field(VERSION_RANGE) version_constraint!: string;
  @Field(CAPABILITIES) capability_ids!: readonly string[];
}

@CommandHandler(InstallInWorkspace)
export class InstallInWorkspaceHandler implements ICommandHandler<InstallInWorkspace> {
  constructor(
    private readonly writer: Writer,
    private readonly changes: InstallationChanges,
  ) {}

  async execute(command: InstallInWorkspace): Promise<InstallInWorkspaceResponse> {
    const { caller, workspace_id, plugin_id } = command;
    if (!caller.sees(workspace_id)) throw workspaceNotFound();
    const installationId = randomUUID();
    const outcome = await this.writer.submit(command, {
      name: 'install_in_workspace',
      stream: slotStream(plugin_id, workspace_id),
      workspaceId: workspace_id,
      decide: (state, now) => decideWorkspaceInstall(state, command, installationId, now),
    });
    const standing = this.changes.standingAfter(outcome);
    return {
      installation: installationView(standing.installation),
      approval: approvalView(standing),
      sequence: outcome.sequence,
      replayed: outcome.replayed,
    };
  }
}
