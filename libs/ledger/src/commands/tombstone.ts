import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { InstallationChanged } from '#api';
import { decideTombstone } from '#domain';
import { Field, optional } from '../gateway/field';
import { COUNT } from '../gateway/field-rules';
import { InstallationCommand } from './command';
import { InstallationChanges } from './installation-changes';

export class Tombstone extends InstallationCommand {
  @Field(optional(COUNT)) expected_revision?: number;
}

@CommandHandler(Tombstone)
export class TombstoneHandler implements ICommandHandler<Tombstone> {
  constructor(private readonly changes: InstallationChanges) {}

  execute(command: Tombstone): Promise<InstallationChanged> {
    return this.changes.ofInstallation('tombstone', command, ({ current }) =>
      decideTombstone(current, command.expected_revision),
    );
  }
}
