import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { GetApprovalResponse } from '#api';
import { approvalNotFound, approvalView } from '#domain';
import { now } from '../clock';
import { Call } from '../gateway/call';
import { Field } from '../gateway/field';
import { ID } from '../gateway/field-rules';
import { Replica } from '../replica/replica';

export class GetApproval extends Call {
  @Field(ID) installation_id!: string;
  @Field(ID) workspace_id!: string;
}

@QueryHandler(GetApproval)
export class GetApprovalHandler implements IQueryHandler<GetApproval> {
  constructor(private readonly replica: Replica) {}

  execute(query: GetApproval): Promise<GetApprovalResponse> {
    const { state } = this.replica;
    const { caller, installation_id, workspace_id } = query;
    caller.installation(state, installation_id);
    const row = caller.approval(state, installation_id, workspace_id);
    if (!row) throw approvalNotFound();
    return Promise.resolve({ approval: approvalView(state.standingOf(row, now())) });
  }
}
