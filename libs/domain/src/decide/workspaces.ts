import { LedgerError } from '../errors';
import type { ApprovalFacts, InstallationFacts, WorkspaceFacts } from '../events';
import type { LedgerState } from '../state/ledger-state';
import { quote } from '../text';
import type { Time } from '../time';
import { decideGrant } from './approvals';
import { decideInstall } from './installations';

export function decideCreateWorkspace(
  state: LedgerState,
  workspace_id: string,
  confined: boolean,
): WorkspaceFacts {
  // Registering an id that has approvals would hand them to whoever asked first.
  const hasHistory = state.approvals.byWorkspace.of(workspace_id).length > 0;
  if (state.workspaces.has(workspace_id) || (confined && hasHistory)) throw workspaceTaken();
  return { type: 'create_workspace', workspace_id };
}

export interface WorkspaceInstall {
  readonly workspace_id: string;
  readonly plugin_id: string;
  readonly version_constraint: string;
  readonly capability_ids: readonly string[];
}

/** An ordinary install and an ordinary grant, which are stored together. */
export function decideWorkspaceInstall(
  state: LedgerState,
  command: WorkspaceInstall,
  installation_id: string,
  now: Time,
): [InstallationFacts, ApprovalFacts] {
  const { workspace_id, plugin_id, version_constraint, capability_ids } = command;
  if (!state.workspaces.has(workspace_id)) throw workspaceNotFound();
  const manifest = state.catalog.select(plugin_id, version_constraint);
  if (!manifest) {
    throw new LedgerError(
      'release_not_found',
      `no published release of ${quote(plugin_id)} is in the range ${quote(version_constraint)}`,
    );
  }
  const installation = decideInstall(
    state,
    { installation_id, manifest, workspace_id, version_constraint },
    now,
  );
  const consent = { manifest_digest: manifest.manifest_digest, capability_ids };
  return [
    installation,
    decideGrant({ installation, workspace_id, approval: undefined }, consent, now),
  ];
}

export function workspaceNotFound(): LedgerError {
  return new LedgerError(
    'workspace_not_found',
    'no workspace is registered with this workspace_id',
  );
}

export function workspaceTaken(): LedgerError {
  return new LedgerError('already_exists', 'this workspace_id is taken');
}
