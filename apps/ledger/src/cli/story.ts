import type { Approval, Event, Installation, Release } from '#client';
import { listed } from './options';
import type { Line } from './output';

const INDENT = '    ';

const DEEDS: Record<Event['type'], (event: Required<Event>) => string> = {
  install: (event) => `installed ${event.plugin_id} ${event.version}${placeOf(event)}`,
  upgrade: (event) => `upgraded ${event.plugin_id} to ${event.version}`,
  disable: (event) => `disabled ${event.plugin_id}${placeOf(event)}`,
  enable: (event) => `enabled ${event.plugin_id}${placeOf(event)}`,
  tombstone: (event) => `uninstalled ${event.plugin_id}${placeOf(event)}`,
  grant: (event) => `approved ${event.plugin_id}${placeOf(event)}`,
  narrow: (event) => `narrowed ${event.plugin_id}${placeOf(event)}`,
  revoke: (event) => `revoked ${event.plugin_id}${placeOf(event)}`,
  upgrade_review: (event) => `reviewed the upgrade of ${event.plugin_id}${placeOf(event)}`,
  create_workspace: (event) => `registered the workspace ${event.workspace_id}`,
  publish_release: (event) => `published ${event.plugin_id} ${event.version}`,
  disable_release: (event) => `disabled the release ${event.plugin_id} ${event.version}`,
  create_key: ({ key }) => `made the key ${key.name} (${key.scopes.join(', ')})${placeOf(key)}`,
  revoke_key: ({ key }) => `revoked the key ${key.name}`,
  accept_restore: (event) => `accepted a restored store, and began the origin ${event.origin}`,
};

/** Who did what and why, and which capabilities came and went. */
export function storyOf(event: Event): Line[] {
  const { sequence, observed_at, actor, type, reason, credential, expires_at } = event;
  const { added_capability_ids: added = [], removed_capability_ids: removed = [] } = event;
  // A newer ledger may know types that this command does not.
  const deed = type in DEEDS ? DEEDS[type](event as Required<Event>) : type;
  const kept = event.capability_ids?.filter((id) => !added.includes(id) && !removed.includes(id));
  const declares = ['install', 'upgrade', 'publish_release'].includes(type);
  return [
    { colour: 'bold', text: `#${sequence}  ${observed_at}  ${actor} ${deed}` },
    `${INDENT}why: ${reason}`,
    ...changeLines(added, removed),
    ...detail('keeps', kept),
    ...(declares ? declarationLines(event) : []),
    ...(expires_at && type !== 'revoke' ? [`${INDENT}until: ${expires_at}`] : []),
    { colour: 'dim', text: `${INDENT}key ${credential.name}, audit id ${event.audit_id}` },
  ];
}

export function changeLines(
  added: readonly string[],
  removed: readonly string[],
  note = '',
): Line[] {
  return [
    ...added.map((id): Line => ({ colour: 'green', text: `${INDENT}+ ${listed([id])}${note}` })),
    ...removed.map((id): Line => ({ colour: 'red', text: `${INDENT}- ${listed([id])}${note}` })),
  ];
}

export function declarationLines(holder: Installation | Release | Event): Line[] {
  return [
    `${INDENT}declares: ${listed(holder.declared_capability_ids ?? [])}`,
    ...detail('fenced, left to the host', holder.fenced_declarations),
  ];
}

export function approvalLine(approval: Approval): Line {
  const { plugin_id, capability_ids, expires_at, revision } = approval;
  const until = expires_at === null ? '' : ` until ${expires_at}`;
  return `Approved for ${plugin_id}${placeOf(approval)}${until}: ${listed(capability_ids)} (revision ${revision})`;
}

export function detail(label: string, ids: readonly string[] = []): Line[] {
  return ids.length > 0 ? [`${INDENT}${label}: ${listed(ids)}`] : [];
}

export function placeOf({ workspace_id }: { workspace_id?: string }): string {
  return workspace_id === undefined ? '' : ` in ${workspace_id}`;
}
