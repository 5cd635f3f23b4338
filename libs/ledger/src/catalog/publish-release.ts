import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ReleaseChanged } from '#api';
import {
  decidePublish,
  releasesStream,
  releaseView,
  type Manifest,
  type Operations,
} from '#domain';
import { Command } from '../commands/command';
import { Writer } from '../commands/writer';
import { Field, optional } from '../gateway/field';
import { MANIFEST, OPERATION_NEEDS } from '../gateway/field-rules';
import { Replica } from '../replica/replica';

export class PublishRelease extends Command {
  @Field(MANIFEST) manifest!: Manifest;
  @Field(optional(OPERATION_NEEDS)) operations?: Operations;
}

@CommandHandler(PublishRelease)
export class PublishReleaseHandler implements ICommandHandler<PublishRelease> {
  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
  ) {}

  async execute(command: PublishRelease): Promise<ReleaseChanged> {
    // gRPC cannot tell no operations from an empty map, so to a retry they are the same.
    const operations = (command.operations ??= {});
    const { manifest } = command;
    const { sequence, event, replayed } = await this.writer.submit(command, {
      name: 'publish_release',
      stream: releasesStream(manifest.plugin_id),
      part: manifest.version,
      decide: (state) => decidePublish(state.catalog, manifest, operations),
    });
    return {
      release: releaseView(this.replica.state.catalog.named(event), sequence),
      sequence,
      replayed,
    };
  }
}
