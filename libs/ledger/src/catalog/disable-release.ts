import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ReleaseChanged } from '#api';
import { decideDisableRelease, releasesStream, releaseView } from '#domain';
import { Command } from '../commands/command';
import { Writer } from '../commands/writer';
import { Field } from '../gateway/field';
import { ID } from '../gateway/field-rules';
import { Replica } from '../replica/replica';

export class DisableRelease extends Command {
  @Field(ID) plugin_id!: string;
  @Field(ID) version!: string;
}

@CommandHandler(DisableRelease)
export class DisableReleaseHandler implements ICommandHandler<DisableRelease> {
  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
  ) {}

  async execute(command: DisableRelease): Promise<ReleaseChanged> {
    const { plugin_id, version } = command;
    const { sequence, event, replayed } = await this.writer.submit(command, {
      name: 'disable_release',
      stream: releasesStream(plugin_id),
      part: version,
      decide: (state) => decideDisableRelease(state.catalog, plugin_id, version),
    });
    return {
      release: releaseView(this.replica.state.catalog.named(event), sequence),
      sequence,
      replayed,
    };
  }
}
