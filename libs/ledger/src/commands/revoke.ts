import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ApprovalChanged } from '#api';
import { decideRevoke } from '#domain';
import { Field, optional } from '../gateway/field';
import { COUNT } from '../gateway/field-rules';
import { ApprovalCommand } from './command';
import { InstallationChanges } from './installation-changes';

export class Revoke extends ApprovalCommand {
  @Field(optional(COUNT)) expected_revision?: number;
}

@CommandHandler(Revoke)
export class RevokeHandler implements ICommandHandler<Revoke> {
  constructor(private readonly changes: InstallationChanges) {}

  execute(command: Revoke): Promise<ApprovalChanged> {
    return this.changes.ofApproval('revoke', command, (pair) => decideRevoke(pair, command));
  }
}
