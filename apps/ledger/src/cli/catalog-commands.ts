import { InvalidArgumentError, type Command } from 'commander';
import { readTextFile } from '../read-text-file';
import { changeCommand, send, showChange, type ChangeFlags } from './change';
import { clientOf } from './connection';
import { showInstallations } from './installation-commands';
import {
  clientCommand,
  fullCapability,
  listed,
  selectionOf,
  withExamples,
  type ClientFlags,
  type SelectionFlags,
} from './options';
import { show, showTable } from './output';
import { approvalLine, declarationLines } from './story';

type Operations = Record<string, string[]>;

export function addCatalogCommands(program: Command): void {
  addWorkspaceCommands(
    withExamples(program.command('workspaces'), ['workspaces create team-a']).description(
      'register workspaces, and install releases in them',
    ),
  );
  addReleaseCommands(
    withExamples(program.command('releases'), ['releases list']).description(
      'keep the catalog of published versions',
    ),
  );
}

function addWorkspaceCommands(workspaces: Command): void {
  changeCommand(
    workspaces,
    'create <workspace>',
    'register a workspace, owned by the actor for good',
    'workspaces create team-a --actor owner-1',
  ).action(async (workspace_id: string, flags: ChangeFlags) => {
    const answer = await send(clientOf(flags), 'createWorkspace', flags, { workspace_id });
    showChange(flags, answer, [
      `Registered ${workspace_id}, owned by ${answer.workspace.owner_id}`,
    ]);
  });

  clientCommand(
    workspaces,
    'show <workspace>',
    'show who owns a workspace',
    'workspaces show team-a',
  ).action(async (workspace_id: string, flags: ClientFlags) => {
    const answer = await clientOf(flags).getWorkspace({ workspace_id });
    const { owner_id, created_at } = answer.workspace;
    show(flags, answer, [`${workspace_id} is owned by ${owner_id}, since ${created_at}`]);
  });

  changeCommand(
    workspaces,
    'install <plugin> <workspace> [capability...]',
    'pin the highest release in a range, and approve capabilities',
    'workspaces install task-sync team-a read:tasks --range "^1.0.0"',
  )
    .requiredOption('--range <range>', 'an npm version range')
    .option('--none', 'approve no capabilities')
    .action(installInWorkspace);

  clientCommand(
    workspaces,
    'installations <workspace>',
    "list a workspace's own installations",
    'workspaces installations team-a',
  ).action((workspace_id: string, flags: ClientFlags) =>
    showInstallations(flags, clientOf(flags).workspaceInstallations({ workspace_id })),
  );
}

async function installInWorkspace(
  plugin_id: string,
  workspace_id: string,
  named: string[],
  flags: ChangeFlags & SelectionFlags & { range: string },
): Promise<void> {
  const answer = await send(clientOf(flags), 'installInWorkspace', flags, {
    plugin_id,
    workspace_id,
    version_constraint: flags.range,
    capability_ids: selectionOf(named, flags),
  });
  const { installation, approval } = answer;
  showChange(flags, answer, [
    `Installed ${plugin_id} ${installation.version} in ${workspace_id} (${installation.installation_id})`,
    ...declarationLines(installation),
    approvalLine(approval),
  ]);
}

function addReleaseCommands(releases: Command): void {
  changeCommand(
    releases,
    'publish <manifest>',
    'publish a version, which never changes',
    'releases publish task-sync-1.0.0.yaml --operation pull=read:tasks,read:comments',
  )
    .option('--operation <name=capabilities>', 'what an operation needs; repeatable', withOperation)
    .action(async (path: string, flags: ChangeFlags & { operation?: Operations }) => {
      const inputs = { manifest: readTextFile(path, 'the manifest'), operations: flags.operation };
      const answer = await send(clientOf(flags), 'publishRelease', flags, inputs);
      const { release } = answer;
      showChange(flags, answer, [
        `Published ${release.plugin_id} ${release.version}`,
        ...declarationLines(release),
      ]);
    });

  clientCommand(releases, 'list [plugin]', 'list releases', 'releases list task-sync').action(
    (plugin_id: string | undefined, flags: ClientFlags) =>
      showTable(flags, clientOf(flags).releases({ plugin_id }), {
        plugin: (row) => row.plugin_id,
        version: (row) => row.version,
        status: (row) => row.status,
        operations: (row) => Object.keys(row.operations).join(', ') || undefined,
        declares: (row) => listed(row.declared_capability_ids),
      }),
  );

  changeCommand(
    releases,
    'disable <plugin> <version>',
    'withdraw a release; installations pinned to it deny',
    'releases disable task-sync 1.0.0 --reason "Loses comments"',
  ).action(async (plugin_id: string, version: string, flags: ChangeFlags) => {
    const answer = await send(clientOf(flags), 'disableRelease', flags, { plugin_id, version });
    showChange(flags, answer, [`Disabled the release ${plugin_id} ${version}`]);
  });
}

function withOperation(text: string, operations: Operations = {}): Operations {
  const [, name, needs = ''] = /^([^=]+)=(.*)$/.exec(text) ?? [];
  if (name === undefined || Object.hasOwn(operations, name))
    throw new InvalidArgumentError('Give each once, as pull=read:tasks,read:comments or as ping=');
  const capabilities = needs
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(fullCapability);
  return { ...operations, [name]: capabilities };
}
