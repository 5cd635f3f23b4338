import type { Installation, LedgerClient } from '#client';
import { Failure, unless } from './failure';
import type { MomentFlags } from './options';
import { collect } from './output';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export function looksLikeInstallationId(plugin: string): boolean {
  return UUID.test(plugin);
}

export async function installationById(
  client: LedgerClient,
  plugin: string,
): Promise<Installation | undefined> {
  if (!looksLikeInstallationId(plugin)) return undefined;
  const found = await client
    .getInstallation({ installation_id: plugin })
    .catch(unless('installation_not_found'));
  return found?.installation;
}

/**
 * What a plugin id or an installation id means: the workspace's own installation, or else the
 * host-wide one, or else the last of these to have been uninstalled.
 */
export async function findInstallation(
  client: LedgerClient,
  plugin: string,
  workspace?: string,
): Promise<Installation | undefined> {
  const named = await installationById(client, plugin);
  if (named) return named;
  if (workspace !== undefined) {
    // The usual case, found without listing every other workspace's own installations.
    const used = await candidatesOf(client, plugin, workspace, workspace);
    const current = preferred(used.filter(isInstalled));
    if (current) return current;
  }
  const candidates = await candidatesOf(client, plugin, workspace);
  return preferred(candidates.filter(isInstalled)) ?? candidates.at(-1);
}

/** What the name meant then: a plugin may have been installed again since. */
export async function findInstallationThen(
  client: LedgerClient,
  plugin: string,
  workspace: string,
  { atSequence, atTime }: MomentFlags,
): Promise<Installation | undefined> {
  if ((atSequence ?? atTime) === undefined) return findInstallation(client, plugin, workspace);
  const named = await installationById(client, plugin);
  if (named) return named;
  const idsOf = async (type: string, side: 'by then' | 'later') => {
    const events = await collect(client.events({ plugin_id: plugin, type }));
    const onSide = events.filter(({ sequence, observed_at }) => {
      const isLater =
        sequence > (atSequence ?? Infinity) || Date.parse(observed_at) > Date.parse(atTime ?? '');
      return isLater === (side === 'later');
    });
    return new Set(onSide.map(({ installation_id }) => installation_id));
  };
  const [notYet, gone] = await Promise.all([
    idsOf('install', 'later'),
    idsOf('tombstone', 'by then'),
  ]);
  const candidates = await candidatesOf(client, plugin, workspace);
  const known = candidates.filter(({ installation_id }) => !notYet.has(installation_id));
  return (
    preferred(known.filter(({ installation_id }) => !gone.has(installation_id))) ?? known.at(-1)
  );
}

export async function requireInstallation(
  client: LedgerClient,
  plugin: string,
  { workspace, installation }: { workspace?: string; installation?: string },
): Promise<Installation> {
  const found = await findInstallation(client, installation ?? plugin, workspace);
  if (found && [found.plugin_id, found.installation_id].includes(plugin)) return found;
  const where = workspace === undefined ? 'host-wide' : `host-wide or in ${workspace}`;
  throw new Failure(
    installation === undefined
      ? `"${plugin}" is not installed ${where}`
      : `${installation} is not an installation of "${plugin}"`,
    'See "approval-ledger installations", or install it with "approval-ledger install <manifest>".',
  );
}

async function candidatesOf(
  client: LedgerClient,
  plugin_id: string,
  workspace: string | undefined,
  usedIn?: string,
): Promise<Installation[]> {
  const all = await collect(client.installations({ plugin_id, workspace_id: usedIn }));
  return all.filter(({ workspace_id }) => (workspace_id ?? workspace) === workspace);
}

function isInstalled({ status }: Installation): boolean {
  return status !== 'uninstalled';
}

function preferred(installations: Installation[]): Installation | undefined {
  return installations.find(({ workspace_id }) => workspace_id !== undefined) ?? installations[0];
}
