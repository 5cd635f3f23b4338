import type { UpgradeChanges } from '#api';
import { LedgerError } from '../errors';
import type { InstallationFacts } from '../events';
import { manifestOf, type Manifest } from '../manifest/read-manifest';
import type { LedgerState } from '../state/ledger-state';
import type { InstallationRecord, InstallationRow } from '../state/records';
import { quote, without } from '../text';
import type { Time } from '../time';
import { requireLive, requireRevision, requireState } from './guards';

export interface Install {
  readonly installation_id: string;
  readonly manifest: Manifest;
  readonly workspace_id?: string;
  readonly version_constraint?: string;
}

export function decideInstall(state: LedgerState, command: Install, now: Time): InstallationFacts {
  const { installation_id, manifest, workspace_id, version_constraint } = command;
  const current = state.installations.currentOf(manifest.plugin_id, workspace_id)?.current;
  if (current) {
    throw new LedgerError(
      'already_installed',
      `${quote(manifest.plugin_id)} is already installed, as ${current.installation_id}`,
      { installation_id: current.installation_id },
    );
  }
  return {
    type: 'install',
    installation_id,
    ...manifestOf(manifest),
    status: 'enabled',
    revision: 1,
    installed_at: now,
    workspace_id,
    version_constraint,
  };
}

export function decideUpgrade(
  row: InstallationRow,
  manifest: Manifest,
  expectedRevision: number | undefined,
): InstallationFacts & { changes: UpgradeChanges } {
  const { current } = row;
  if (manifest.plugin_id !== current.plugin_id) {
    throw new LedgerError(
      'invalid_manifest',
      `manifest: its id must be the installed plugin's, ${quote(current.plugin_id)}`,
    );
  }
  const next = nextRevision('upgrade', current, expectedRevision);
  requireState(
    current.workspace_id === undefined,
    "a workspace's own installation is pinned; uninstall it and install another version",
  );
  return { ...next, ...manifestOf(manifest), changes: changesOf(row, manifest) };
}

export function decideDisable(
  current: InstallationRecord,
  expectedRevision: number | undefined,
): InstallationFacts {
  const next = nextRevision('disable', current, expectedRevision);
  requireState(current.status === 'enabled', 'the installation is already disabled');
  return { ...next, status: 'disabled' };
}

export function decideEnable(
  current: InstallationRecord,
  expectedRevision: number | undefined,
  confined: boolean,
): InstallationFacts {
  if (confined && current.disabled_by_host) {
    throw new LedgerError('forbidden', 'the host disabled it, so a confined key cannot enable it');
  }
  const next = nextRevision('enable', current, expectedRevision);
  requireState(current.status === 'disabled', 'the installation is already enabled');
  return { ...next, status: 'enabled' };
}

export function decideTombstone(
  current: InstallationRecord,
  expectedRevision: number | undefined,
): InstallationFacts {
  const next = nextRevision('tombstone', current, expectedRevision);
  requireState(
    current.workspace_id === undefined || current.status === 'disabled',
    "a workspace's own installation must be disabled before it is uninstalled",
  );
  return { ...next, status: 'uninstalled' };
}

function nextRevision(
  type: InstallationFacts['type'],
  current: InstallationRecord,
  expectedRevision: number | undefined,
): InstallationFacts {
  requireLive(current);
  requireRevision(expectedRevision, current.revision);
  return {
    type,
    installation_id: current.installation_id,
    ...manifestOf(current),
    status: current.status,
    revision: current.revision + 1,
    installed_at: current.installed_at,
    workspace_id: current.workspace_id,
    version_constraint: current.version_constraint,
  };
}

function changesOf({ current, approvals }: InstallationRow, next: Manifest): UpgradeChanges {
  let approvals_to_review = 0;
  for (const approval of approvals.values()) {
    if (!approval.revoked && approval.manifest_digest !== next.manifest_digest)
      approvals_to_review++;
  }
  return {
    added: without(next.declared_capability_ids, current.declared_capability_ids),
    removed: without(current.declared_capability_ids, next.declared_capability_ids),
    fenced_added: without(next.fenced_declarations, current.fenced_declarations),
    fenced_removed: without(current.fenced_declarations, next.fenced_declarations),
    approvals_to_review,
  };
}
