import type { Approval, Event, Installation, LedgerClient } from '#client';
import { earlierRun, type ChangeFlags } from './change';
import { clientOf } from './connection';
import { unless } from './failure';
import { requireInstallation } from './find-installation';

export interface ApprovalTarget {
  readonly client: LedgerClient;
  readonly installation: Installation;
  readonly approval: Approval | undefined;
  readonly earlier: Event | undefined;
  /** What every command on the approval sends. */
  readonly inputs: { installation_id: string; workspace_id: string; expected_revision: number };
  readonly manifest_digest: string;
}

/** Looks up all that a command on an approval needs, and that a person should not have to type. */
export async function approvalTarget(
  plugin: string,
  workspace_id: string,
  flags: ChangeFlags,
): Promise<ApprovalTarget> {
  const client = clientOf(flags);
  const installation = await requireInstallation(client, plugin, {
    ...flags,
    workspace: workspace_id,
  });
  const { installation_id } = installation;
  const [found, earlier] = await Promise.all([
    client.getApproval({ installation_id, workspace_id }).catch(unless('approval_not_found')),
    earlierRun(client, flags, installation_id),
  ]);
  const approval = found?.approval;
  const expected_revision = flags.revision ?? earlier?.before_revision ?? approval?.revision ?? 0;
  return {
    client,
    installation,
    approval,
    earlier,
    inputs: { installation_id, workspace_id, expected_revision },
    manifest_digest: flags.digest ?? earlier?.after_digest ?? installation.manifest_digest,
  };
}

/** What `--all` means. Sent again after an upgrade, it still means what it did. */
export function declaredOf({ installation, earlier }: ApprovalTarget): readonly string[] {
  const isSuperseded = earlier?.after_digest !== installation.manifest_digest;
  return (
    (isSuperseded ? earlier?.capability_ids : undefined) ?? installation.declared_capability_ids
  );
}
