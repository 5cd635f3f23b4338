import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { GetWorkspaceResponse } from '#api';
import { Call } from '../gateway/call';
import { Field } from '../gateway/field';
import { ID } from '../gateway/field-rules';
import { Replica } from '../replica/replica';

export class GetWorkspace extends Call {
  @Field(ID) workspace_id!: string;
}

@QueryHandler(GetWorkspace)
export class GetWorkspaceHandler implements IQueryHandler<GetWorkspace> {
  constructor(private readonly replica: Replica) {}

  execute(query: GetWorkspace): Promise<GetWorkspaceResponse> {
    return Promise.resolve({
      workspace: query.caller.workspace(this.replica.state, query.workspace_id),
    });
  }
}
