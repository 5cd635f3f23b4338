import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { KeyChanged } from '#api';
import { decideRevokeKey, keyAfter, KEYS_STREAM } from '#domain';
import { Field } from '../gateway/field';
import { ID } from '../gateway/field-rules';
import { Replica } from '../replica/replica';
import { Command } from './command';
import { Writer } from './writer';

export class RevokeKey extends Command {
  @Field(ID) key_id!: string;
}

@CommandHandler(RevokeKey)
export class RevokeKeyHandler implements ICommandHandler<RevokeKey> {
  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
  ) {}

  async execute(command: RevokeKey): Promise<KeyChanged> {
    const { sequence, event, replayed } = await this.writer.submit(command, {
      name: 'revoke_key',
      stream: KEYS_STREAM,
      part: command.key_id,
      decide: (state) => decideRevokeKey(state.keys, command.key_id),
    });
    return { key: keyAfter(event, this.replica.state.keys), sequence, replayed };
  }
}
