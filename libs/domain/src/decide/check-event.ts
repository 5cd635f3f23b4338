import { isDeepStrictEqual } from 'node:util';
import satisfies from 'semver/functions/satisfies';
import { requireApprovable } from '../capabilities';
import { BrokenLedgerError, LedgerError } from '../errors';
import {
  isApprovalEvent,
  isInstallationEvent,
  type ApprovalFacts,
  type Facts,
  type InstallationFacts,
  type LedgerEvent,
} from '../events';
import type { LedgerState } from '../state/ledger-state';
import {
  installationStream,
  KEYS_STREAM,
  releasesStream,
  RESTORES_STREAM,
  slotStream,
  workspaceStream,
} from '../streams';
import { decideGrant, decideNarrow, decideRevoke, decideUpgradeReview, pairOf } from './approvals';
import {
  decideDisable,
  decideEnable,
  decideInstall,
  decideTombstone,
  decideUpgrade,
} from './installations';
import { decideCreateKey, decideRevokeKey } from './keys';
import { decideDisableRelease, decidePublish } from './releases';
import { decideCreateWorkspace } from './workspaces';

/**
 * Throws `BrokenLedgerError` unless the rules could have produced this event next. It asks the
 * deciders themselves, so an audit and the live service cannot disagree about the rules.
 */
export function checkEvent(state: LedgerState, event: LedgerEvent): void {
  state.requireNext(event);
  if (event.observed_at < state.headOf(event.stream).observed_at) {
    throw new BrokenLedgerError(
      'its time is earlier than that of the event before it in its stream',
    );
  }
  try {
    const [stream, facts] = decideAgain(state, event);
    const stored: Record<string, unknown> = { ...event };
    for (const [field, due] of Object.entries({ stream, ...facts })) {
      if (!isDeepStrictEqual(stored[field], due)) {
        throw new BrokenLedgerError(`its ${field} does not follow from the events before it`);
      }
    }
  } catch (error) {
    if (!(error instanceof LedgerError)) throw error;
    throw new BrokenLedgerError(`the rules refuse this ${event.type}: ${error.message}`);
  }
}

/** Expiry was judged by a replica's clock, which a stream's times can run ahead of. */
const BEFORE_ANY_EXPIRY = '';

type Decided = [stream: string, facts: Facts];

function decideAgain(state: LedgerState, event: LedgerEvent): Decided {
  if (isApprovalEvent(event)) return approvalAgain(state, event);
  if (isInstallationEvent(event)) return installationAgain(state, event);
  switch (event.type) {
    case 'create_workspace':
      // A grant in another stream may have raced it, so confinement is not held against it.
      return [
        workspaceStream(event.workspace_id),
        decideCreateWorkspace(state, event.workspace_id, false),
      ];
    case 'publish_release':
      requireApprovable(event.declared_capability_ids);
      return [
        releasesStream(event.plugin_id),
        decidePublish(state.catalog, event, event.operations),
      ];
    case 'disable_release':
      return [
        releasesStream(event.plugin_id),
        decideDisableRelease(state.catalog, event.plugin_id, event.version),
      ];
    case 'create_key':
      if (state.keys.byId.has(event.key.key_id) || state.keys.byTokenHash.has(event.token_hash)) {
        throw new BrokenLedgerError('it reuses a key_id or a token');
      }
      return [KEYS_STREAM, decideCreateKey(event.key, event.token_hash, BEFORE_ANY_EXPIRY)];
    case 'revoke_key':
      return [KEYS_STREAM, decideRevokeKey(state.keys, event.key_id)];
    case 'accept_restore':
      return [RESTORES_STREAM, event];
  }
}

function approvalAgain(state: LedgerState, event: LedgerEvent<ApprovalFacts>): Decided {
  const stream = installationStream(event.installation_id);
  const pair = pairOf(state.installations.named(event.installation_id), event.workspace_id);
  const consent = { ...event, manifest_digest: event.after_digest };
  switch (event.type) {
    case 'grant': {
      const cameWithInstall = pair.installation.workspace_id !== undefined && !pair.approval;
      const grant = decideGrant(pair, consent, BEFORE_ANY_EXPIRY);
      return [cameWithInstall ? slotStream(event.plugin_id, event.workspace_id) : stream, grant];
    }
    case 'narrow':
      return [stream, decideNarrow(pair, consent)];
    case 'revoke':
      return [stream, decideRevoke(pair, {})];
    case 'upgrade_review':
      return [stream, decideUpgradeReview(pair, consent)];
  }
}

function installationAgain(state: LedgerState, event: LedgerEvent<InstallationFacts>): Decided {
  requireApprovable(event.declared_capability_ids);
  if (event.type === 'install') {
    return [slotStream(event.plugin_id, event.workspace_id), installAgain(state, event)];
  }
  const stream = installationStream(event.installation_id);
  const row = state.installations.named(event.installation_id);
  switch (event.type) {
    case 'upgrade':
      return [stream, decideUpgrade(row, event, undefined)];
    case 'disable':
      return [stream, decideDisable(row.current, undefined)];
    case 'enable':
      return [stream, decideEnable(row.current, undefined, event.credential.confined ?? false)];
    case 'tombstone':
      return [stream, decideTombstone(row.current, undefined)];
  }
}

/** A later release may have been published while it was in flight, so any existing one will do. */
function installAgain(state: LedgerState, event: LedgerEvent<InstallationFacts>): Facts {
  const { installation_id, plugin_id, version, workspace_id } = event;
  if (state.installations.byId.has(installation_id)) {
    throw new BrokenLedgerError('it reuses an installation_id');
  }
  const manifest = workspace_id === undefined ? event : state.catalog.find(plugin_id, version);
  if (!manifest || (workspace_id !== undefined && !state.workspaces.has(workspace_id))) {
    throw new BrokenLedgerError('it pins a release, or names a workspace, that did not exist');
  }
  if (workspace_id !== undefined && !satisfies(version, event.version_constraint ?? 'none')) {
    throw new BrokenLedgerError('its version is outside its version_constraint');
  }
  return decideInstall(state, { ...event, manifest }, event.observed_at);
}
