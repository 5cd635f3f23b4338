import { hash } from 'node:crypto';
import type { AuthorizeRequest, GrantRequest, Installation } from '#api';

export const INSTALLATIONS = 100;

const RESOURCES = [
  'tasks',
  'comments',
  'repositories',
  'workflows',
  'sessions',
  'labels',
  'automations',
  'usage',
];

/** Five to eight capabilities. */
export function manifestOf(index: number): object {
  const api_read = RESOURCES.slice(0, 4 + (index % 4));
  return {
    id: `plugin-${index}`,
    version: '1.0.0',
    capabilities: { api_read, api_write: ['tasks'], state: true },
  };
}

/** A repeatable number in [0, bound). */
export function draw(seed: string, bound: number): number {
  return parseInt(hash('sha256', seed, 'hex').slice(0, 12), 16) % bound;
}

/** Each workspace approves ten plugins, each for two to four of its capabilities. */
export function approvalAt(installations: readonly Installation[], index: number): GrantRequest {
  const workspace = Math.floor(index / 10);
  const { installation_id, manifest_digest, declared_capability_ids } =
    installations[(workspace * 7 + (index % 10)) % installations.length];
  return {
    installation_id,
    workspace_id: `workspace-${workspace}`,
    expected_revision: 0,
    manifest_digest,
    capability_ids: declared_capability_ids.slice(0, 2 + (index % 3)),
    actor: `owner-${workspace % 5000}`,
    reason: 'Approved after reading what it asks for',
    audit_id: hash('sha256', `approval ${index}`, 'hex').slice(0, 32),
  };
}

export interface Check {
  readonly request: AuthorizeRequest;
  readonly allowed: boolean;
  /** What a stateless peer must be told in order to decide. */
  readonly installation: Installation;
  readonly approval: GrantRequest;
}

/** Random approvals. Every fifth is denied: by turns an unapproved capability and a stale revision. */
export function checksOf(
  installations: readonly Installation[],
  approvals: number,
  count = 100_000,
): Check[] {
  const byId = new Map(
    installations.map((installation) => [installation.installation_id, installation]),
  );
  return Array.from({ length: count }, (_, index) => {
    const approval = approvalAt(installations, draw(`check ${index}`, approvals));
    const { installation_id, workspace_id, capability_ids } = approval;
    const request = {
      installation_id,
      workspace_id,
      capability_id:
        index % 10 === 4 ? 'host.v2.write:tasks' : capability_ids[index % capability_ids.length],
      revision: index % 10 === 9 ? 2 : 1,
      request_digest: `request-${index}`,
      method_digest: `method-${index % 50}`,
    };
    return {
      request,
      allowed: index % 5 !== 4,
      installation: byId.get(installation_id) as Installation,
      approval,
    };
  });
}

export function inBatches<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: items.length / size }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}
