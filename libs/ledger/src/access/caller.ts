import type { Scope } from '#api';
import {
  LedgerError,
  workspaceNotFound,
  type ApprovalRow,
  type Credential,
  type InstallationRow,
  type KeyGrant,
  type LedgerState,
  type WorkspaceRow,
} from '#domain';
import type { OwnershipPolicy } from './ownership-policy';

/** Who is calling, and what exists as far as they can tell. */
export class Caller {
  readonly confined: boolean;

  /** @param boundTo The one workspace that the key, or this call, is bound to. */
  constructor(
    readonly key: KeyGrant,
    readonly boundTo: string | undefined,
    private readonly ownership: OwnershipPolicy,
  ) {
    this.confined = boundTo !== undefined || key.principal !== undefined;
  }

  get credential(): Credential {
    return { id: this.key.key_id, name: this.key.name, confined: this.confined || undefined };
  }

  has(scope: Scope): boolean {
    return this.key.scopes.includes(scope);
  }

  sees(workspaceId: string): boolean {
    const { principal } = this.key;
    return (
      (this.boundTo ?? workspaceId) === workspaceId &&
      (principal === undefined || this.ownership.owns(principal, workspaceId))
    );
  }

  seesInstallation({ current: { workspace_id } }: InstallationRow): boolean {
    return workspace_id === undefined || this.sees(workspace_id);
  }

  /** The workspaces that a list may cover, given its filter; nothing if it may cover all. */
  workspacesWithin(filter: string | undefined): readonly string[] | undefined {
    const only = filter ?? this.boundTo;
    if (only !== undefined) return this.sees(only) ? [only] : [];
    const { principal } = this.key;
    return principal === undefined ? undefined : this.ownership.workspacesOf(principal);
  }

  // What belongs to another workspace is treated, below, exactly as what does not exist.

  approval(
    state: LedgerState,
    installationId: string,
    workspaceId: string,
  ): ApprovalRow | undefined {
    return this.sees(workspaceId) ? state.approvalOf(installationId, workspaceId) : undefined;
  }

  workspace(state: LedgerState, workspaceId: string): WorkspaceRow {
    const row = state.workspaces.get(workspaceId);
    if (row && this.sees(workspaceId)) return row;
    throw workspaceNotFound();
  }

  installation(state: LedgerState, installationId: string): InstallationRow {
    const row = state.installations.byId.get(installationId);
    if (row && this.seesInstallation(row)) return row;
    throw new LedgerError('installation_not_found', 'no installation has this installation_id');
  }
}
