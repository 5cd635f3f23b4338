import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { InstallationChanged } from '#api';
import { decideDisable } from '#domain';
import { Field, optional } from '../gateway/field';
import { COUNT } from '../gateway/field-rules';
import { InstallationCommand } from './command';
import { InstallationChanges } from './installation-changes';

export class Disable extends InstallationCommand {
  @Field(optional(COUNT)) expected_revision?: number;
}

@CommandHandler(Disable)
export class DisableHandler implements ICommandHandler<Disable> {
  constructor(private readonly changes: InstallationChanges) {}

  execute(command: Disable): Promise<InstallationChanged> {
    return this.changes.ofInstallation('disable', command, ({ current }) =>
      decideDisable(current, command.expected_revision),
    );
  }
}
