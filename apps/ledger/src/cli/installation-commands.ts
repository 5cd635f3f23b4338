import { Option, type Command } from 'commander';
import type { Installation, LedgerClient } from '#client';
import { readTextFile } from '../read-text-file';
import {
  changeCommand,
  earlierRun,
  revisionCommand,
  send,
  showChange,
  type ChangeFlags,
} from './change';
import { clientOf } from './connection';
import { Failure } from './failure';
import { installationById, requireInstallation } from './find-installation';
import { clientCommand, listed, type ClientFlags } from './options';
import { counted, showTable } from './output';
import { changeLines, declarationLines, placeOf } from './story';

interface ListFlags extends ClientFlags {
  readonly workspace?: string;
  readonly status?: Installation['status'];
}

const SWITCHES = [
  ['disable', 'disable', 'Disabled', 'stop a plugin everywhere, and keep its approvals'],
  ['enable', 'enable', 'Enabled', 'let a disabled plugin use its approvals again'],
  ['uninstall', 'tombstone', 'Uninstalled', 'end an installation and its approvals, for good'],
] as const;

export function addInstallationCommands(program: Command): void {
  changeCommand(
    program,
    'install <manifest>',
    'record a plugin; this approves nothing',
    'install task-sync-1.0.0.yaml',
  ).action(install);

  revisionCommand(
    program,
    'upgrade <manifest>',
    "replace an installed plugin's manifest",
    'upgrade task-sync-1.1.0.yaml --dry-run',
    'upgrade task-sync-1.1.0.yaml',
  )
    .option('--dry-run', 'show what would change, and store nothing')
    .action(upgrade);

  for (const [name, operation, done, summary] of SWITCHES) {
    revisionCommand(
      program,
      `${name} <plugin>`,
      summary,
      `${name} task-sync --reason "Incident 12"`,
      `${name} task-sync --workspace team-a`,
    )
      .option('--workspace <id>', "this workspace's own installation, not the host-wide one")
      .action(async (plugin: string, flags: ChangeFlags & { workspace?: string }) => {
        const client = clientOf(flags);
        const found = await requireInstallation(client, plugin, flags);
        if (flags.workspace !== undefined && found.workspace_id !== flags.workspace) {
          throw new Failure(
            `${flags.workspace} has no installation of its own of "${plugin}"`,
            'Leave out --workspace to act on the whole host, or use "approval-ledger revoke".',
          );
        }
        // A stop names no revision unless asked to, so that it cannot lose a race.
        const expected_revision =
          name === 'enable' ? await revisionOf(client, found, flags) : flags.revision;
        const { installation_id, plugin_id } = found;
        const answer = await send(client, operation, flags, { installation_id, expected_revision });
        showChange(flags, answer, [`${done} ${plugin_id}${placeOf(found)} (${installation_id})`]);
      });
  }

  clientCommand(
    program,
    'installations [plugin]',
    'list installations',
    'installations',
    'installations task-sync --status uninstalled',
  )
    .option('--workspace <id>', "the workspace's own, and those approved in it")
    .addOption(
      new Option('--status <status>', 'only these').choices(['enabled', 'disabled', 'uninstalled']),
    )
    .action(async (plugin: string | undefined, flags: ListFlags) => {
      const client = clientOf(flags);
      const named = plugin === undefined ? undefined : await installationById(client, plugin);
      const filter = { plugin_id: plugin, workspace_id: flags.workspace, status: flags.status };
      await showInstallations(flags, named ? [named] : client.installations(filter));
    });
}

export function showInstallations(
  flags: ClientFlags,
  source: AsyncIterable<Installation> | Installation[],
): Promise<void> {
  return showTable(flags, source, {
    plugin: (row) => row.plugin_id,
    version: (row) => row.version,
    status: (row) => row.status,
    workspace: (row) => row.workspace_id,
    installation: (row) => row.installation_id,
    declares: (row) => listed(row.declared_capability_ids),
  });
}

async function install(path: string, flags: ChangeFlags): Promise<void> {
  const manifest = readTextFile(path, 'the manifest');
  const answer = await send(clientOf(flags), 'install', flags, { manifest });
  const { plugin_id, version, installation_id } = answer.installation;
  showChange(flags, answer, [
    `Installed ${plugin_id} ${version} (${installation_id})`,
    ...declarationLines(answer.installation),
  ]);
}

async function upgrade(path: string, flags: ChangeFlags & { dryRun?: boolean }): Promise<void> {
  const manifest = readTextFile(path, 'the manifest');
  const { readManifest } = await import('#domain');
  const { plugin_id, version } = readManifest(manifest);
  const client = clientOf(flags);
  const found = await requireInstallation(client, plugin_id, flags);
  const answer = await send(client, 'upgrade', flags, {
    installation_id: found.installation_id,
    expected_revision: await revisionOf(client, found, flags),
    manifest,
    dry_run: flags.dryRun,
  });
  const { added, removed, fenced_added, fenced_removed, approvals_to_review } = answer.changes;
  const will = flags.dryRun ? 'would' : 'will';
  showChange(flags, answer, [
    `${flags.dryRun ? 'Would upgrade' : 'Upgraded'} ${plugin_id} to ${version}`,
    ...changeLines(added, removed),
    ...changeLines(fenced_added, fenced_removed, ' (fenced)'),
    approvals_to_review === 0
      ? 'No approval needs a review.'
      : `${counted(approvals_to_review, 'approval')} ${will} deny until reviewed. See "approval-ledger approvals --requires-review".`,
  ]);
}

async function revisionOf(
  client: LedgerClient,
  found: Installation,
  flags: ChangeFlags,
): Promise<number> {
  const earlier = await earlierRun(client, flags, found.installation_id);
  return (
    flags.revision ?? (earlier?.revision === undefined ? found.revision : earlier.revision - 1)
  );
}
