import { Option, type Command } from 'commander';
import type { Approval, Event } from '#client';
import { approvalTarget, declaredOf } from './approval-target';
import { withBackupOption, withLedger, type SourceFlags } from './backup-source';
import { digestOption, revisionCommand, send, showChange, type ChangeFlags } from './change';
import { clientOf } from './connection';
import { requireInstallation } from './find-installation';
import { subjectOf } from './event-filter';
import {
  atSequenceOption,
  atTimeOption,
  clientCommand,
  fullCapability,
  listed,
  selectionOf,
  timeOf,
  type MomentFlags,
  type SelectionFlags,
} from './options';
import { showTable } from './output';
import { approvalLine, changeLines } from './story';

type GrantFlags = ChangeFlags & SelectionFlags & { readonly expires?: string };

interface ListFlags extends SourceFlags, MomentFlags {
  readonly workspace?: string;
  readonly capability?: string;
  readonly state?: Approval['state'];
  readonly requiresReview?: boolean;
}

/** Room for retries and for clocks that differ, between computing an expiry and storing it. */
const SAME_EXPIRY_MS = 120_000;

export function addApprovalCommands(program: Command): void {
  revisionCommand(
    program,
    'grant <plugin> <workspace> [capability...]',
    'approve capabilities, in place of any approved before',
    'grant task-sync team-a read:tasks read:comments --reason "Pilot"',
    'grant task-sync team-a --all --expires 30d',
  )
    .option('--all', 'all that the manifest declares')
    .option('--none', 'an approval with no capabilities')
    .option('--expires <time>', 'an RFC 3339 time, or a span such as 30d')
    .addOption(digestOption())
    .action(grant);

  revisionCommand(
    program,
    'narrow <plugin> <workspace> [capability...]',
    'keep only the capabilities named',
    'narrow task-sync team-a read:tasks',
    'narrow task-sync team-a --none',
  )
    .option('--none', 'keep none')
    .action(narrow);

  revisionCommand(
    program,
    'revoke <plugin> <workspace>',
    'withdraw an approval',
    'revoke task-sync team-a --reason "Pilot over"',
  ).action(revoke);

  withBackupOption(
    clientCommand(
      program,
      'approvals [plugin] [workspace]',
      'list who may do what',
      'approvals --requires-review',
      'approvals --capability write:tasks --at-time 2030-01-31T09:00:00Z',
    ),
  )
    .option('--workspace <id>', 'only in this workspace')
    .option('--capability <id>', 'only those that list it', fullCapability)
    .addOption(
      new Option('--state <state>', 'only these').choices(['active', 'revoked', 'tombstoned']),
    )
    .option('--requires-review', 'only those that deny until an upgrade is reviewed')
    .addOption(atSequenceOption())
    .addOption(atTimeOption())
    .action(listApprovals);
}

async function grant(
  plugin: string,
  workspace: string,
  named: string[],
  flags: GrantFlags,
): Promise<void> {
  const target = await approvalTarget(plugin, workspace, flags);
  const answer = await send(target.client, 'grant', flags, {
    ...target.inputs,
    manifest_digest: target.manifest_digest,
    capability_ids: selectionOf(named, flags, declaredOf(target)),
    expires_at: flags.expires === undefined ? undefined : expiryOf(flags.expires, target.earlier),
  });
  const before =
    target.approval?.state === 'active' && !answer.replayed ? target.approval.capability_ids : [];
  const dropped = before.filter((id) => !answer.approval.capability_ids.includes(id));
  showChange(flags, answer, [
    approvalLine(answer.approval),
    ...changeLines([], dropped, ' (no longer approved)'),
  ]);
}

/** In a second run, a span counts from the first. */
function expiryOf(written: string, earlier: Event | undefined): string {
  if (!earlier?.expires_at) return timeOf(written);
  const meant = timeOf(written, Date.parse(earlier.observed_at));
  const isSame =
    meant !== written &&
    Math.abs(Date.parse(meant) - Date.parse(earlier.expires_at)) < SAME_EXPIRY_MS;
  return isSame ? earlier.expires_at : meant;
}

async function narrow(
  plugin: string,
  workspace: string,
  named: string[],
  flags: ChangeFlags & SelectionFlags,
): Promise<void> {
  const capability_ids = selectionOf(named, flags);
  const { client, inputs } = await approvalTarget(plugin, workspace, flags);
  const answer = await send(client, 'narrow', flags, { ...inputs, capability_ids });
  showChange(flags, answer, [approvalLine(answer.approval)]);
}

async function revoke(plugin: string, workspace: string, flags: ChangeFlags): Promise<void> {
  const client = clientOf(flags);
  const { installation_id, plugin_id } = await requireInstallation(client, plugin, {
    ...flags,
    workspace,
  });
  const answer = await send(client, 'revoke', flags, {
    installation_id,
    workspace_id: workspace,
    expected_revision: flags.revision,
  });
  showChange(flags, answer, [
    `Revoked ${plugin_id} in ${workspace} (revision ${answer.approval.revision})`,
  ]);
}

function listApprovals(
  plugin: string | undefined,
  workspace: string | undefined,
  flags: ListFlags,
): Promise<void> {
  return withLedger(flags, async (client) => {
    const approvals = client.approvals({
      ...(await subjectOf(client, plugin)),
      workspace_id: workspace ?? flags.workspace,
      capability_id: flags.capability,
      state: flags.state,
      requires_review: flags.requiresReview,
      at_sequence: flags.atSequence,
      at_time: flags.atTime,
    });
    await showTable(flags, approvals, {
      plugin: (row) => row.plugin_id,
      workspace: (row) => row.workspace_id,
      state: (row) => (row.requires_review ? 'needs review' : row.state),
      revision: (row) => row.revision,
      by: (row) => row.actor,
      expires: (row) => row.expires_at,
      allows: (row) => listed(row.effective_capability_ids),
    });
  });
}
