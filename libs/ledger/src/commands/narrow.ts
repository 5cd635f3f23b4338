import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ApprovalChanged } from '#api';
import { decideNarrow } from '#domain';
import { Field } from '../gateway/field';
import { CAPABILITIES, COUNT } from '../gateway/field-rules';
import { ApprovalCommand } from './command';
import { InstallationChanges } from './installation-changes';

export class Narrow extends ApprovalCommand {
  @Field(COUNT) expected_revision!: number;
  @Field(CAPABILITIES) capability_ids!: readonly string[];
}

@CommandHandler(Narrow)
export class NarrowHandler implements ICommandHandler<Narrow> {
  constructor(private readonly changes: InstallationChanges) {}

  execute(command: Narrow): Promise<ApprovalChanged> {
    return this.changes.ofApproval('narrow', command, (pair) => decideNarrow(pair, command));
  }
}
