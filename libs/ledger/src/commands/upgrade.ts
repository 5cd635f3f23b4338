import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { UpgradeResponse } from '#api';
import { decideUpgrade, installationView, type Manifest } from '#domain';
import { now } from '../clock';
import { Field, optional } from '../gateway/field';
import { COUNT, FLAG, MANIFEST } from '../gateway/field-rules';
import { Replica } from '../replica/replica';
import { Attempt } from './attempt';
import { InstallationCommand } from './command';
import { installationChanged, InstallationChanges } from './installation-changes';
import { Writer } from './writer';

export class Upgrade extends InstallationCommand {
  @Field(COUNT) expected_revision!: number;
  @Field(MANIFEST) manifest!: Manifest;
  @Field(optional(FLAG)) dry_run?: boolean;
}

@CommandHandler(Upgrade)
export class UpgradeHandler implements ICommandHandler<Upgrade> {
  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
    private readonly changes: InstallationChanges,
  ) {}

  async execute(command: Upgrade): Promise<UpgradeResponse> {
    const plan = this.changes.planOf('upgrade', command, (row) =>
      decideUpgrade(row, command.manifest, command.expected_revision),
    );
    if (!command.dry_run) {
      const outcome = await this.writer.submit(command, plan);
      return { ...installationChanged(outcome), changes: outcome.event.changes };
    }
    const { live } = this.replica;
    // A dry run was never stored, so this can only refuse an audit id that is taken.
    new Attempt(command, plan).replay(live, now());
    const row = live.state.installations.named(command.installation_id);
    const { changes } = decideUpgrade(row, command.manifest, command.expected_revision);
    return {
      installation: installationView(row.current),
      sequence: live.state.sequence,
      replayed: false,
      changes,
    };
  }
}
