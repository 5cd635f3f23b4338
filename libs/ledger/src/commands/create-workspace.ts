import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { WorkspaceChanged } from '#api';
import { decideCreateWorkspace, LedgerError, workspaceStream, workspaceTaken } from '#domain';
import { Field } from '../gateway/field';
import { ID } from '../gateway/field-rules';
import { Replica } from '../replica/replica';
import { Command } from './command';
import { Writer } from './writer';

export class CreateWorkspace extends Command {
  @Field(ID) workspace_id!: string;
}

@CommandHandler(CreateWorkspace)
export class CreateWorkspaceHandler implements ICommandHandler<CreateWorkspace> {
  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
  ) {}

  async execute(command: CreateWorkspace): Promise<WorkspaceChanged> {
    const { caller, workspace_id } = command;
    if ((caller.boundTo ?? workspace_id) !== workspace_id) {
      throw new LedgerError('forbidden', 'the key is bound to another workspace');
    }
    // Before any retry is looked up, which would tell of the audit ids in another's workspace.
    if (this.replica.state.workspaces.has(workspace_id) && !caller.sees(workspace_id))
      throw workspaceTaken();
    const { sequence, event, replayed } = await this.writer.submit(command, {
      name: 'create_workspace',
      stream: workspaceStream(workspace_id),
      workspaceId: workspace_id,
      decide: (state) => decideCreateWorkspace(state, workspace_id, caller.confined),
    });
    const workspace = { workspace_id, owner_id: event.actor, created_at: event.observed_at };
    return { workspace, sequence, replayed };
  }
}
