import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import type { Approval } from '#client';
import { approvalTarget, declaredOf, type ApprovalTarget } from './approval-target';
import { digestOption, revisionCommand, send, showChange, type ChangeFlags } from './change';
import { EXIT_NO, Failure, unless } from './failure';
import { listed, selectionOf, type SelectionFlags } from './options';
import { collect, print, printable, type Line } from './output';
import { approvalLine, changeLines, detail } from './story';

type ReviewFlags = ChangeFlags & SelectionFlags & { readonly yes?: boolean };

export function addReviewCommand(program: Command): void {
  revisionCommand(
    program,
    'review <plugin> <workspace> [capability...]',
    'see what an upgrade asks for, and approve it',
    'review task-sync team-a --all',
    'review task-sync team-a read:tasks read:comments --yes',
  )
    .option('--all', 'all that the new manifest declares')
    .option('--none', 'no capabilities')
    .option('-y, --yes', 'do not ask; needed without a terminal')
    .addOption(digestOption())
    .action(review);
}

async function review(
  plugin: string,
  workspace: string,
  named: string[],
  flags: ReviewFlags,
): Promise<void> {
  const target = await approvalTarget(plugin, workspace, flags);
  const { client, approval, inputs, manifest_digest } = target;
  const isDue = approval?.requires_review === true;
  const mayBeResent = target.earlier !== undefined || flags.revision !== undefined;
  if (!isDue && !mayBeResent) {
    const state = approval?.state === 'active' ? 'for the installed manifest' : approval?.state;
    throw new Failure(
      `nothing to review: the approval in ${workspace} is ${state ?? 'missing'}`,
      'To change what is approved, use "approval-ledger grant".',
    );
  }
  // What a person is asked about must reach them, wherever the result goes.
  if (isDue)
    print(
      await upgradeLines(target, approval),
      flags.yes && !flags.json ? process.stdout : process.stderr,
    );
  const capability_ids = selectionOf(named, flags, declaredOf(target));
  if (!flags.yes) await confirm(`Approve ${listed(capability_ids)} in ${workspace}?`);
  const answer = await send(client, 'upgradeReview', flags, {
    ...inputs,
    manifest_digest,
    capability_ids,
  });
  showChange(flags, answer, [approvalLine(answer.approval)]);
}

/** All from one reading of the installation, whose digest is the one that is sent. */
async function upgradeLines(target: ApprovalTarget, approval: Approval): Promise<Line[]> {
  const {
    plugin_id,
    version,
    manifest_digest,
    declared_capability_ids: declared,
    fenced_declarations: fenced,
  } = target.installation;
  const approved = approval.capability_ids;
  const fencedBefore = (await fencedWhenApproved(target, approval)) ?? fenced;
  const fencedAdded = without(fenced, fencedBefore);
  return [
    {
      colour: 'bold',
      text: `${plugin_id} ${version}, against what ${approval.workspace_id} approved:`,
    },
    ...changeLines(without(declared, approved), without(approved, declared)),
    ...changeLines(fencedAdded, without(fencedBefore, fenced), ' (fenced, left to the host)'),
    ...detail(
      'carried over',
      approved.filter((id) => declared.includes(id)),
    ),
    ...detail('fenced, left to the host', without(fenced, fencedAdded)),
    { colour: 'dim', text: `    manifest digest ${manifest_digest}` },
  ];
}

/** Only history has it, which not every key that approves may read. */
async function fencedWhenApproved(
  { client }: ApprovalTarget,
  approval: Approval,
): Promise<readonly string[] | undefined> {
  const { installation_id, workspace_id } = approval;
  const history = async (workspace: string | undefined, ...types: string[]) => {
    const lists = types.map((type) =>
      collect(client.events({ installation_id, workspace_id: workspace, type })),
    );
    return (await Promise.all(lists)).flat().sort((left, right) => left.sequence - right.sequence);
  };
  const found = await Promise.all([
    history(workspace_id, 'grant', 'upgrade_review'),
    history(undefined, 'install', 'upgrade'),
  ]).catch(unless('forbidden'));
  const [consents = [], manifests = []] = found ?? [];
  const approvedAt = consents.at(-1)?.sequence ?? 0;
  return manifests.findLast(({ sequence }) => sequence < approvedAt)?.fenced_declarations;
}

async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY || !process.stderr.isTTY)
    throw new Failure(
      'there is no terminal to ask at',
      'Add --yes to approve without being asked.',
    );
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.on('close', () => resolve('')).question(`${printable(question)} [y/N] `, resolve);
  });
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim()))
    throw new Failure('nothing was approved', undefined, EXIT_NO);
}

function without(list: readonly string[], others: readonly string[]): string[] {
  return list.filter((entry) => !others.includes(entry));
}
