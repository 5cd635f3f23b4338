import { hash } from 'node:crypto';

// A stream is the unit of consistency: one expected-version append guards every rule inside it.
// Callers' ids are hashed into names, so that any store can hold them.

export const KEYS_STREAM = 'keys';
export const RESTORES_STREAM = 'restores';

/** Everything that happens to an installation after its install. */
export function installationStream(installationId: string): string {
  return `installation-${installationId}`;
}

/** The installs of one plugin, host-wide or in one workspace. It keeps one of them current. */
export function slotStream(pluginId: string, workspaceId: string | undefined): string {
  return named('slot', pluginId, workspaceId ?? '');
}

export function workspaceStream(workspaceId: string): string {
  return named('workspace', workspaceId);
}

export function releasesStream(pluginId: string): string {
  return named('releases', pluginId);
}

function named(kind: string, ...ids: string[]): string {
  return `${kind}-${hash('sha256', ids.join('\0'), 'hex').slice(0, 32)}`;
}
