import type { Command } from 'commander';
import type { LedgerClient, WatchEventsRequest } from '#client';
import { installationById } from './find-installation';
import { fullCapability, pastTime } from './options';

export interface FilterFlags {
  readonly plugin?: string;
  readonly workspace?: string;
  readonly capability?: string;
  readonly actor?: string;
  readonly type?: string;
  readonly auditId?: string;
  readonly since?: string;
  readonly until?: string;
}

export function withFilterOptions(command: Command): Command {
  return command
    .optionsGroup('Filters:')
    .option('--plugin <id>', 'a plugin id or an installation id')
    .option('--workspace <id>', 'events that bear on this workspace')
    .option('--capability <id>', 'events that mention it', fullCapability)
    .option('--actor <name>', 'what this person did')
    .option('--type <type>', 'such as install, grant, revoke, upgrade_review or tombstone')
    .option('--audit-id <id>', 'the events of one command')
    .option('--since <time>', 'an RFC 3339 time, or a span ago such as 7d', pastTime)
    .option('--until <time>', 'likewise', pastTime)
    .optionsGroup('Options:');
}

export async function filterOf(
  client: LedgerClient,
  flags: FilterFlags,
  plugin = flags.plugin,
  workspace_id = flags.workspace,
): Promise<WatchEventsRequest> {
  const { capability: capability_id, auditId: audit_id, actor, type, since, until } = flags;
  const subject = await subjectOf(client, plugin);
  return { ...subject, workspace_id, capability_id, actor, type, audit_id, since, until };
}

/** As a filter, a plugin id takes in every installation that the plugin has had. */
export async function subjectOf(
  client: LedgerClient,
  plugin: string | undefined,
): Promise<{ plugin_id?: string; installation_id?: string }> {
  const isInstallation = plugin !== undefined && (await installationById(client, plugin));
  return isInstallation ? { installation_id: plugin } : { plugin_id: plugin };
}
