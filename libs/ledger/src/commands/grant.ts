import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ApprovalChanged } from '#api';
import { decideGrant, type Time } from '#domain';
import { now } from '../clock';
import { Field, optional } from '../gateway/field';
import { CAPABILITIES, COUNT, ID, TIME } from '../gateway/field-rules';
import { ApprovalCommand } from './command';
import { InstallationChanges } from './installation-changes';

export class Grant extends ApprovalCommand {
  @Field(COUNT) expected_revision!: number;
  @Field(ID) manifest_digest!: string;
  @Field(CAPABILITIES) capability_ids!: readonly string[];
  @Field(optional(TIME)) expires_at?: Time;
}

@CommandHandler(Grant)
export class GrantHandler implements ICommandHandler<Grant> {
  constructor(private readonly changes: InstallationChanges) {}

  execute(command: Grant): Promise<ApprovalChanged> {
    return this.changes.ofApproval('grant', command, (pair) => decideGrant(pair, command, now()));
  }
}
