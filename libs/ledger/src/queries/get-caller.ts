import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { GetCallerResponse } from '#api';
import { Call } from '../gateway/call';

export class GetCaller extends Call {}

@QueryHandler(GetCaller)
export class GetCallerHandler implements IQueryHandler<GetCaller> {
  execute({ caller }: GetCaller): Promise<GetCallerResponse> {
    const { key_id, name, scopes, workspace_id, principal } = caller.key;
    return Promise.resolve({ key_id, name, scopes, workspace_id, principal });
  }
}
