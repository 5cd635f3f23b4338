import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { InstallationChanged } from '#api';
import { decideEnable } from '#domain';
import { Field } from '../gateway/field';
import { COUNT } from '../gateway/field-rules';
import { InstallationCommand } from './command';
import { InstallationChanges } from './installation-changes';

export class Enable extends InstallationCommand {
  @Field(COUNT) expected_revision!: number;
}

@CommandHandler(Enable)
export class EnableHandler implements ICommandHandler<Enable> {
  constructor(private readonly changes: InstallationChanges) {}

  execute(command: Enable): Promise<InstallationChanged> {
    return this.changes.ofInstallation('enable', command, ({ current }) =>
      decideEnable(current, command.expected_revision, command.caller.confined),
    );
  }
}
