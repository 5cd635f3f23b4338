import { isApprovalEvent, isInstallationEvent, type LedgerEvent } from '#domain';

/**
 * A word in the history's search index: a letter for its kind, and a short hash of its value. Two
 * values can share one, so whatever a search finds is checked against the event itself.
 */
export type Term = string;

/** Events that have at least one term of every clause. */
export type Search = readonly (readonly Term[])[];

/** FNV-1a, cut to the 30 bits that V8 handles fastest. A native hash costs more to call than this to run. */
function shortHash(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 2;
}

const kind =
  (letter: string) =>
  (value: string): Term =>
    `${letter}${shortHash(value)}`;

export const TERMS = {
  type: kind('t'),
  actor: kind('a'),
  audit_id: kind('u'),
  installation_id: kind('i'),
  plugin_id: kind('p'),
  workspace_id: kind('w'),
  capability_id: kind('c'),
  /** The events of an installation itself. */
  lifecycle: kind('l'),
  /** The same, for every installation. */
  anyLifecycle: 'l',
  approval: (installationId: string, workspaceId: string): Term =>
    `x${shortHash(workspaceId, shortHash(installationId))}`,
};

export function termsOf(event: LedgerEvent): Term[] {
  const terms = [TERMS.type(event.type), TERMS.actor(event.actor), TERMS.audit_id(event.audit_id)];
  const { installation_id, plugin_id, workspace_id } = subjectsOf(event);
  if (installation_id !== undefined) terms.push(TERMS.installation_id(installation_id));
  if (plugin_id !== undefined) terms.push(TERMS.plugin_id(plugin_id));
  if (workspace_id !== undefined) terms.push(TERMS.workspace_id(workspace_id));
  for (const id of capabilitiesOf(event)) terms.push(TERMS.capability_id(id));
  if (isApprovalEvent(event)) terms.push(TERMS.approval(event.installation_id, event.workspace_id));
  if (isInstallationEvent(event))
    terms.push(TERMS.anyLifecycle, TERMS.lifecycle(event.installation_id));
  return terms;
}

export function subjectsOf(event: LedgerEvent) {
  return event as { installation_id?: string; plugin_id?: string; workspace_id?: string };
}

/** The capabilities that an event is about: those that it leaves in place or takes away. */
export function capabilitiesOf(event: LedgerEvent): readonly string[] {
  if (isApprovalEvent(event)) return [...event.capability_ids, ...event.before_capability_ids];
  if (isInstallationEvent(event)) {
    return [...event.declared_capability_ids, ...(event.changes?.removed ?? [])];
  }
  return event.type === 'publish_release' ? event.declared_capability_ids : [];
}
