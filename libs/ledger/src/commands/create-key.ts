import { randomUUID } from 'node:crypto';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { CreateKeyResponse, Scope } from '#api';
import { decideCreateKey, keyAfter, KEYS_STREAM, requireWithin, type Time } from '#domain';
import { mintToken } from '../access/authenticator';
import { now } from '../clock';
import { Field, optional } from '../gateway/field';
import { ID, SCOPE_LIST, TIME } from '../gateway/field-rules';
import { Replica } from '../replica/replica';
import { Command } from './command';
import { Writer } from './writer';

export class CreateKey extends Command {
  @Field(ID) name!: string;
  @Field(SCOPE_LIST) scopes!: readonly Scope[];
  @Field(optional(ID)) workspace_id?: string;
  @Field(optional(ID)) principal?: string;
  @Field(optional(TIME)) expires_at?: Time;
}

@CommandHandler(CreateKey)
export class CreateKeyHandler implements ICommandHandler<CreateKey> {
  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
  ) {}

  async execute(command: CreateKey): Promise<CreateKeyResponse> {
    const { name, scopes, workspace_id, principal, expires_at = null } = command;
    const key = { key_id: randomUUID(), name, scopes, workspace_id, principal, expires_at };
    requireWithin(key, command.caller.key);
    const { token, hash } = mintToken();
    const { sequence, event, replayed } = await this.writer.submit(command, {
      name: 'create_key',
      stream: KEYS_STREAM,
      part: key.key_id,
      decide: () => decideCreateKey(key, hash, now()),
    });
    return {
      key: keyAfter(event, this.replica.state.keys),
      token: replayed ? undefined : token,
      sequence,
      replayed,
    };
  }
}
