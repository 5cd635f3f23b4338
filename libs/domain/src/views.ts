import type { Approval, Event, Installation, Key, Release } from '#api';
import { denialOf } from './decision/gates';
import {
  isApprovalEvent,
  isInstallationEvent,
  type CreateKeyFacts,
  type LedgerEvent,
  type Numbered,
  type RevokeKeyFacts,
} from './events';
import { manifestOf } from './manifest/read-manifest';
import type { Keys } from './state/keys';
import type { InstallationRecord, KeyRow, ReleaseRow, Standing } from './state/records';
import { without } from './text';

// What callers are shown of the state and its events.

export function installationView(installation: InstallationRecord): Installation {
  const { installation_id, status, revision, installed_at, updated_at } = installation;
  return {
    installation_id,
    ...manifestOf(installation),
    status,
    revision,
    installed_at,
    updated_at,
    uninstalled_at: status === 'uninstalled' ? updated_at : null,
    workspace_id: installation.workspace_id,
    version_constraint: installation.version_constraint,
  };
}

export function approvalStateOf({ installation, approval }: Standing): Approval['state'] {
  if (installation.status === 'uninstalled') return 'tombstoned';
  return approval.revoked ? 'revoked' : 'active';
}

export function requiresReview(standing: Standing): boolean {
  return (
    approvalStateOf(standing) === 'active' &&
    standing.approval.manifest_digest !== standing.installation.manifest_digest
  );
}

export function approvalView(standing: Standing): Approval {
  const { installation, approval } = standing;
  const requires_review = requiresReview(standing);
  return {
    installation_id: installation.installation_id,
    workspace_id: approval.workspace_id,
    plugin_id: installation.plugin_id,
    revision: approval.revision,
    manifest_digest: approval.manifest_digest,
    capability_ids: approval.capability_ids,
    state: approvalStateOf(standing),
    requires_review,
    review: requires_review ? reviewOf(standing) : undefined,
    effective_capability_ids: approval.capability_ids.filter(
      (capability_id) => denialOf(standing, { capability_id }) === undefined,
    ),
    actor: approval.actor,
    created_at: approval.created_at,
    updated_at: approval.updated_at,
    expires_at: approval.expires_at,
  };
}

function reviewOf({ installation, approval }: Standing): Approval['review'] {
  const removed = without(approval.capability_ids, installation.declared_capability_ids);
  return {
    added: without(installation.declared_capability_ids, approval.capability_ids),
    removed,
    carried_over: without(approval.capability_ids, removed),
  };
}

/** The release as it was just after the event at `sequence`. */
export function releaseView(release: ReleaseRow, sequence: number): Release {
  const { disabled, operations, published_at } = release;
  const disabled_at = disabled && disabled.sequence <= sequence ? disabled.at : null;
  const status = disabled_at === null ? 'published' : 'disabled';
  return { ...manifestOf(release), operations, status, published_at, disabled_at };
}

export function keyView(key: KeyRow): Key {
  const { first_sequence, ...view } = key;
  return view;
}

export function eventView({ sequence, event }: Numbered, keys: Keys): Event {
  const { type, audit_id, actor, reason, observed_at } = event;
  const credential = { id: event.credential.id, name: event.credential.name };
  const view = { sequence, type, audit_id, actor, reason, credential, observed_at };
  return Object.assign(view, factsView(event, keys));
}

function factsView(event: LedgerEvent, keys: Keys): Partial<Event> {
  if (isApprovalEvent(event)) {
    const held = event.type === 'revoke' ? [] : event.capability_ids;
    return {
      installation_id: event.installation_id,
      plugin_id: event.plugin_id,
      workspace_id: event.workspace_id,
      before_revision: event.before_revision,
      after_revision: event.after_revision,
      before_digest: event.before_digest,
      after_digest: event.after_digest,
      capability_ids: event.capability_ids,
      expires_at: event.expires_at,
      added_capability_ids: without(held, event.before_capability_ids),
      removed_capability_ids: without(event.before_capability_ids, held),
    };
  }
  if (isInstallationEvent(event)) {
    // Never the count of approvals to review: confined keys see these events too.
    const { installation_id, workspace_id, version_constraint, status, revision, changes } = event;
    return {
      installation_id,
      ...manifestOf(event),
      workspace_id,
      version_constraint,
      status,
      revision,
      added_capability_ids: changes?.added,
      removed_capability_ids: changes?.removed,
    };
  }
  switch (event.type) {
    case 'create_workspace':
      return { workspace_id: event.workspace_id };
    case 'publish_release':
      return manifestOf(event);
    case 'disable_release':
      return { plugin_id: event.plugin_id, version: event.version };
    case 'create_key':
    case 'revoke_key':
      return { key: keyAfter(event, keys) };
    case 'accept_restore':
      return { origin: event.origin };
  }
}

export function keyAfter(event: CreateKeyFacts | RevokeKeyFacts, keys: Keys): Key {
  if (event.type === 'revoke_key') return keyView(keys.named(event.key_id));
  return { ...keyView(keys.named(event.key.key_id)), revoked_at: null };
}
