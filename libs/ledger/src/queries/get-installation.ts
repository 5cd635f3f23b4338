import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { GetInstallationResponse } from '#api';
import { installationView } from '#domain';
import { Call } from '../gateway/call';
import { Field } from '../gateway/field';
import { ID } from '../gateway/field-rules';
import { Replica } from '../replica/replica';

export class GetInstallation extends Call {
  @Field(ID) installation_id!: string;
}

@QueryHandler(GetInstallation)
export class GetInstallationHandler implements IQueryHandler<GetInstallation> {
  constructor(private readonly replica: Replica) {}

  execute(query: GetInstallation): Promise<GetInstallationResponse> {
    const row = query.caller.installation(this.replica.state, query.installation_id);
    return Promise.resolve({ installation: installationView(row.current) });
  }
}
