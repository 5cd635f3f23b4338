import { isApprovalEvent, isInstallationEvent, type LedgerEvent } from '#domain';

/**
 * An entry in the history's search index: four bits for its kind, and a short hash of its value. Two
 * values can share one, so whatever a search finds is checked against the event itself.
 */
export type Term = number;

/** Events that have at least one term of every clause. */
export type Search = readonly (readonly Term[])[];

/** FNV-1a. A native hash costs more to call than this to run. */
function shortHash(text: string, seed = 0x811c9dc5 | 0): number {
  let hash = seed;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}

const termOf = (kind: number, hash: number): Term => (kind << 28) | (hash >>> 4);

const kind =
  (number: number) =>
  (value: string): Term =>
    termOf(number, shortHash(value));

export const TERMS = {
  type: kind(0),
  actor: kind(1),
  audit_id: kind(2),
  installation_id: kind(3),
  plugin_id: kind(4),
  workspace_id: kind(5),
  capability_id: kind(6),
  /** The events of an installation itself. */
  lifecycle: kind(7),
  /** The same, for every installation. */
  anyLifecycle: termOf(8, 0),
  approval: (installationId: string, workspaceId: string): Term =>
    termOf(9, shortHash(workspaceId, shortHash(installationId))),
};

const LETTERS = Buffer.from('0123456789abcdefghijklmnopqrstuv');
const WORD_LETTERS = 7;
const SPACE = 0x20;

/** The terms as words that FTS5 can index, each followed by a space. */
export function wordsOf(terms: readonly Term[]): Buffer {
  const words = Buffer.allocUnsafe(terms.length * (WORD_LETTERS + 1));
  let end = 0;
  for (const term of terms) {
    for (let shift = 0; shift < 32; shift += 5) words[end++] = LETTERS[(term >>> shift) & 31] ?? 0;
    words[end++] = SPACE;
  }
  return words;
}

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
