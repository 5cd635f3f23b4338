import { Call } from '../gateway/call';
import { Field } from '../gateway/field';
import { ID, REASON } from '../gateway/field-rules';

export abstract class Command extends Call {
  @Field(ID) actor!: string;
  @Field(REASON) reason!: string;
  @Field(ID) audit_id!: string;
}

export abstract class InstallationCommand extends Command {
  @Field(ID) installation_id!: string;
}

export abstract class ApprovalCommand extends InstallationCommand {
  @Field(ID) workspace_id!: string;
}
