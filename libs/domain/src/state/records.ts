import type { ApprovalFacts, InstallationFacts, KeyGrant, Numbered, Operations } from '../events';
import type { Manifest } from '../manifest/read-manifest';
import type { Time } from '../time';
import { shared, sharedList } from './sharing';

/** Lists are in order of `first_sequence`, the event that made the row, which never changes. */
export interface Listed {
  readonly first_sequence: number;
}

/** An installation as one event left it. */
export interface InstallationRecord extends Omit<InstallationFacts, 'type' | 'changes'> {
  readonly sequence: number;
  readonly updated_at: Time;
  /** An unconfined key disabled it, so a confined one may not enable it. */
  readonly disabled_by_host: boolean;
}

export interface InstallationRow extends Listed {
  current: InstallationRecord;
  /** By workspace id. */
  readonly approvals: Map<string, ApprovalRow>;
}

/** What no later event of an approval changes. */
interface ApprovalOrigin extends Listed {
  readonly installation: InstallationRow;
  readonly workspace_id: string;
  readonly created_at: Time;
}

/**
 * An approval as one event left it. To keep a million of them small, the state overwrites its own
 * at their next event, so a value must be read afresh after every `await`.
 */
export interface ApprovalRow extends ApprovalOrigin {
  readonly sequence: number;
  readonly revision: number;
  readonly manifest_digest: string;
  readonly capability_ids: readonly string[];
  readonly revoked: boolean;
  readonly actor: string;
  readonly updated_at: Time;
  readonly expires_at: Time | null;
}

export interface WorkspaceRow {
  readonly workspace_id: string;
  readonly owner_id: string;
  readonly created_at: Time;
}

export interface ReleaseRow extends Manifest, Listed {
  readonly operations: Operations;
  readonly published_at: Time;
  disabled?: { readonly sequence: number; readonly at: Time };
}

export interface KeyRow extends KeyGrant, Listed {
  readonly created_by: string;
  readonly created_at: Time;
  revoked_at: Time | null;
}

/** Everything that a decision about one approval depends on, at one moment. */
export interface Standing {
  readonly installation: InstallationRecord;
  readonly approval: ApprovalRow;
  readonly releaseDisabled: boolean;
  readonly now: Time;
}

export function installationRecordOf({
  sequence,
  event,
}: Numbered<InstallationFacts>): InstallationRecord {
  return {
    installation_id: event.installation_id,
    plugin_id: event.plugin_id,
    version: event.version,
    manifest_digest: shared(event.manifest_digest),
    declared_capability_ids: sharedList(event.declared_capability_ids),
    fenced_declarations: event.fenced_declarations,
    status: event.status,
    revision: event.revision,
    installed_at: event.installed_at,
    workspace_id: event.workspace_id,
    version_constraint: event.version_constraint,
    sequence,
    updated_at: event.observed_at,
    disabled_by_host: event.status === 'disabled' && !event.credential.confined,
  };
}

export function approvalRowOf(
  { first_sequence, installation, workspace_id, created_at }: ApprovalOrigin,
  { sequence, event }: Numbered<ApprovalFacts>,
): ApprovalRow {
  return {
    first_sequence,
    installation,
    workspace_id,
    created_at,
    sequence,
    revision: event.after_revision,
    manifest_digest: shared(event.after_digest),
    capability_ids: sharedList(event.capability_ids),
    revoked: event.type === 'revoke',
    actor: shared(event.actor),
    updated_at: event.observed_at,
    expires_at: event.expires_at,
  };
}
