import type { Installation, Scope, UpgradeChanges } from '#api';
import type { Manifest } from './manifest/read-manifest';
import type { Time } from './time';

// These types are the storage format. Each event holds the whole resulting state of its subject,
// so the subject at any past moment is its last event by then.

export interface Credential {
  readonly id: string;
  readonly name: string;
  /** The call was confined to some workspaces. */
  readonly confined?: true;
}

/** What every event holds beside its facts. */
export interface Envelope {
  readonly stream: string;
  readonly stream_version: number;
  readonly observed_at: Time;
  readonly audit_id: string;
  readonly actor: string;
  readonly reason: string;
  readonly credential: Credential;
  /** Tells a retry from a different command that reuses the audit id. */
  readonly input_digest: string;
}

const INSTALLATION_TYPES = ['install', 'upgrade', 'disable', 'enable', 'tombstone'] as const;

export interface InstallationFacts extends Manifest {
  readonly type: (typeof INSTALLATION_TYPES)[number];
  readonly installation_id: string;
  readonly status: Installation['status'];
  readonly revision: number;
  readonly installed_at: Time;
  /** Both are set for a workspace's own installation, and neither for a host-wide one. */
  readonly workspace_id?: string;
  readonly version_constraint?: string;
  /** Set by an upgrade. */
  readonly changes?: UpgradeChanges;
}

const APPROVAL_TYPES = ['grant', 'narrow', 'revoke', 'upgrade_review'] as const;

export interface ApprovalFacts {
  readonly type: (typeof APPROVAL_TYPES)[number];
  readonly installation_id: string;
  readonly workspace_id: string;
  readonly plugin_id: string;
  readonly before_revision: number;
  readonly after_revision: number;
  readonly before_digest: string;
  readonly after_digest: string;
  /** Empty unless the approval was active. */
  readonly before_capability_ids: readonly string[];
  readonly capability_ids: readonly string[];
  readonly expires_at: Time | null;
}

export interface WorkspaceFacts {
  readonly type: 'create_workspace';
  readonly workspace_id: string;
}

export type Operations = Readonly<Record<string, readonly string[]>>;

export interface PublishFacts extends Manifest {
  readonly type: 'publish_release';
  readonly operations: Operations;
}

export interface WithdrawFacts {
  readonly type: 'disable_release';
  readonly plugin_id: string;
  readonly version: string;
}

export interface KeyGrant {
  readonly key_id: string;
  readonly name: string;
  readonly scopes: readonly Scope[];
  readonly workspace_id?: string;
  readonly principal?: string;
  readonly expires_at: Time | null;
}

export interface CreateKeyFacts {
  readonly type: 'create_key';
  readonly key: KeyGrant;
  readonly token_hash: string;
}

export interface RevokeKeyFacts {
  readonly type: 'revoke_key';
  readonly key_id: string;
}

export interface AcceptRestoreFacts {
  readonly type: 'accept_restore';
  readonly origin: string;
  /** Checkpoints with these origins no longer bind the ledger. */
  readonly retired_origins: readonly string[];
  /** The latest checkpoint that the operator gave up, if the replica had one. */
  readonly abandoned_checkpoint: string | null;
}

export type Facts =
  | InstallationFacts
  | ApprovalFacts
  | WorkspaceFacts
  | PublishFacts
  | WithdrawFacts
  | CreateKeyFacts
  | RevokeKeyFacts
  | AcceptRestoreFacts;

export type LedgerEvent<Of extends Facts = Facts> = Envelope & Of;

export interface Numbered<Of extends Facts = Facts> {
  readonly sequence: number;
  readonly event: LedgerEvent<Of>;
}

export function isApprovalEvent(event: LedgerEvent): event is LedgerEvent<ApprovalFacts> {
  return (APPROVAL_TYPES as readonly string[]).includes(event.type);
}

export function isInstallationEvent(event: LedgerEvent): event is LedgerEvent<InstallationFacts> {
  return (INSTALLATION_TYPES as readonly string[]).includes(event.type);
}
