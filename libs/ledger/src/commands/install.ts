import { randomUUID } from 'node:crypto';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { InstallationChanged } from '#api';
import { decideInstall, slotStream, type Manifest } from '#domain';
import { Field } from '../gateway/field';
import { MANIFEST } from '../gateway/field-rules';
import { Command } from './command';
import { installationChanged } from './installation-changes';
import { Writer } from './writer';

export class Install extends Command {
  @Field(MANIFEST) manifest!: Manifest;
}

@CommandHandler(Install)
export class InstallHandler implements ICommandHandler<Install> {
  constructor(private readonly writer: Writer) {}

  async execute(command: Install): Promise<InstallationChanged> {
    const { manifest } = command;
    const installation_id = randomUUID();
    const outcome = await this.writer.submit(command, {
      name: 'install',
      stream: slotStream(manifest.plugin_id, undefined),
      decide: (state, now) => decideInstall(state, { installation_id, manifest }, now),
    });
    return installationChanged(outcome);
  }
}
