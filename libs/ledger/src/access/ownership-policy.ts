import { Injectable } from '@nestjs/common';
import { Replica } from '../replica/replica';

/** Where a person's key may act. Provide another to bring in membership or roles. */
export abstract class OwnershipPolicy {
  abstract owns(principal: string, workspaceId: string): boolean;
  /** Exactly the workspaces for which `owns` holds. */
  abstract workspacesOf(principal: string): readonly string[];
}

@Injectable()
export class CreatorOwns implements OwnershipPolicy {
  constructor(private readonly replica: Replica) {}

  owns(principal: string, workspaceId: string): boolean {
    return this.replica.state.workspaces.get(workspaceId)?.owner_id === principal;
  }

  workspacesOf(principal: string): readonly string[] {
    return this.replica.state.workspacesByOwner.of(principal);
  }
}
