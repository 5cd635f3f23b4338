import { lists, requireDeclared } from '../capabilities';
import { LedgerError } from '../errors';
import type { ApprovalFacts, InstallationFacts } from '../events';
import type { ApprovalRow, InstallationRow } from '../state/records';
import type { Time } from '../time';
import { requireFuture, requireLive, requireRevision, requireState } from './guards';

/** An installation and a workspace, with their approval if they have one. */
export interface Pair {
  readonly installation: Omit<InstallationFacts, 'type'>;
  readonly workspace_id: string;
  readonly approval: ApprovalRow | undefined;
}

interface Expectation {
  readonly expected_revision?: number;
}

/** Lists are canonical, and hold only approvable ids. */
interface Selection extends Expectation {
  readonly capability_ids: readonly string[];
}

interface Consent extends Selection {
  readonly manifest_digest: string;
}

export function decideGrant(
  pair: Pair,
  command: Consent & { readonly expires_at?: Time | null },
  now: Time,
): ApprovalFacts {
  const { installation, workspace_id, approval } = pair;
  const { manifest_digest, capability_ids, expires_at = null } = command;
  requireFuture(expires_at, now);
  requireLive(installation);
  requireRevision(command.expected_revision, approval?.revision ?? 0);
  requireState(
    (installation.workspace_id ?? workspace_id) === workspace_id,
    "the installation is another workspace's own, and takes approvals there only",
  );
  requireInstalled(command, pair);
  return changed('grant', pair, { manifest_digest, capability_ids, expires_at });
}

export function decideNarrow(pair: Pair, command: Selection): ApprovalFacts {
  const approval = requireActive(pair, command);
  const kept = command.capability_ids;
  const isSubset = kept.every((id) => lists(approval.capability_ids, id));
  if (!isSubset || kept.length === approval.capability_ids.length) {
    throw new LedgerError(
      'not_a_subset',
      'capability_ids must leave out something that is approved, and add nothing',
    );
  }
  return changed('narrow', pair, { ...approval, capability_ids: kept });
}

export function decideRevoke(pair: Pair, command: Expectation): ApprovalFacts {
  return changed('revoke', pair, requireActive(pair, command));
}

export function decideUpgradeReview(pair: Pair, command: Consent): ApprovalFacts {
  const approval = requireActive(pair, command);
  requireState(
    approval.manifest_digest !== pair.installation.manifest_digest,
    'the approval is for the installed manifest, and needs no review',
  );
  requireInstalled(command, pair);
  const { manifest_digest, capability_ids } = command;
  return changed('upgrade_review', pair, { ...approval, manifest_digest, capability_ids });
}

export function approvalNotFound(): LedgerError {
  return new LedgerError(
    'approval_not_found',
    'the installation has no approval in this workspace',
  );
}

function requireActive({ installation, approval }: Pair, command: Expectation): ApprovalRow {
  requireLive(installation);
  if (!approval) throw approvalNotFound();
  requireRevision(command.expected_revision, approval.revision);
  requireState(!approval.revoked, 'the approval is revoked; only a new grant changes it');
  return approval;
}

function requireInstalled(consent: Consent, { installation }: Pair): void {
  if (consent.manifest_digest !== installation.manifest_digest) {
    throw new LedgerError(
      'manifest_digest_mismatch',
      `manifest_digest is not the installed manifest's, ${installation.manifest_digest}`,
    );
  }
  requireDeclared(consent.capability_ids, installation.declared_capability_ids);
}

function changed(
  type: ApprovalFacts['type'],
  { installation, workspace_id, approval }: Pair,
  after: Pick<ApprovalRow, 'manifest_digest' | 'capability_ids' | 'expires_at'>,
): ApprovalFacts {
  const before_revision = approval?.revision ?? 0;
  return {
    type,
    installation_id: installation.installation_id,
    workspace_id,
    plugin_id: installation.plugin_id,
    before_revision,
    after_revision: before_revision + 1,
    before_digest: approval?.manifest_digest ?? '',
    after_digest: after.manifest_digest,
    before_capability_ids: approval && !approval.revoked ? approval.capability_ids : [],
    capability_ids: after.capability_ids,
    expires_at: after.expires_at,
  };
}

export function pairOf(installation: InstallationRow, workspace_id: string): Pair {
  const approval = installation.approvals.get(workspace_id);
  return { installation: installation.current, workspace_id, approval };
}
