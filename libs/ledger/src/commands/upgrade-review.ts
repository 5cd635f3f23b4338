import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ApprovalChanged } from '#api';
import { decideUpgradeReview } from '#domain';
import { Field } from '../gateway/field';
import { CAPABILITIES, COUNT, ID } from '../gateway/field-rules';
import { ApprovalCommand } from './command';
import { InstallationChanges } from './installation-changes';

export class UpgradeReview extends ApprovalCommand {
  @Field(COUNT) expected_revision!: number;
  @Field(ID) manifest_digest!: string;
  @Field(CAPABILITIES) capability_ids!: readonly string[];
}

@CommandHandler(UpgradeReview)
export class UpgradeReviewHandler implements ICommandHandler<UpgradeReview> {
  constructor(private readonly changes: InstallationChanges) {}

  execute(command: UpgradeReview): Promise<ApprovalChanged> {
    return this.changes.ofApproval('upgrade_review', command, (pair) =>
      decideUpgradeReview(pair, command),
    );
  }
}
