import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { RebuildProjectionResponse } from '#api';
import { Call } from '../gateway/call';
import { Field, optional } from '../gateway/field';
import { ID, REASON } from '../gateway/field-rules';
import { Rebuilds } from '../replica/rebuilds';

export class RebuildProjection extends Call {
  @Field(ID) name!: string;
  // A rebuild stores no event, so these only reach the log.
  @Field(optional(ID)) actor?: string;
  @Field(optional(REASON)) reason?: string;
  @Field(optional(ID)) audit_id?: string;
}

@CommandHandler(RebuildProjection)
export class RebuildProjectionHandler implements ICommandHandler<RebuildProjection> {
  constructor(private readonly rebuilds: Rebuilds) {}

  execute(command: RebuildProjection): Promise<RebuildProjectionResponse> {
    return Promise.resolve({ projection: this.rebuilds.rebuild(command.name) });
  }
}
