import { hash } from 'node:crypto';
import type { Json } from '../../support/transports';

// The rules once more, as simply as they can be put. Nothing here comes from the product, and the
// state is built from what callers asked for, not from what the events say.

export interface Approval {
  readonly revision: number;
  readonly digest: string;
  readonly capabilities: string[];
  readonly isRevoked: boolean;
  readonly expiresAt: number;
}

export interface Installation {
  readonly id: string;
  readonly plugin: string;
  readonly workspace?: string;
  readonly approvals: Map<string, Approval>;
  declared: string[];
  digest: string;
  revision: number;
  status: 'enabled' | 'disabled' | 'uninstalled';
}

const APPROVAL_COMMANDS = ['grant', 'narrow', 'revoke', 'upgradeReview'];
const STATUS_AFTER = { disable: 'disabled', enable: 'enabled', tombstone: 'uninstalled' };

export class Model {
  readonly installations = new Map<string, Installation>();
  readonly workspaces = new Set<string>();
  /** Each plugin has one release. */
  readonly releases = new Map<string, { manifest: Json; isDisabled: boolean }>();
  private readonly slots = new Map<string, Installation>();

  /** The code that refuses the command now, leaving aside its expiry. */
  refusalOf(name: string, request: Json): string | undefined {
    const release = this.releases.get(request.plugin_id);
    switch (name) {
      case 'createWorkspace':
        return this.workspaces.has(request.workspace_id) ? 'already_exists' : undefined;
      case 'publishRelease':
        return this.releases.has(request.manifest.id) ? 'already_exists' : undefined;
      case 'disableRelease':
        if (!release) return 'release_not_found';
        return release.isDisabled ? 'invalid_state' : undefined;
      case 'install':
        return this.slotRefusal(request.manifest.id, undefined);
      case 'installInWorkspace':
        if (!this.workspaces.has(request.workspace_id)) return 'workspace_not_found';
        if (!release || release.isDisabled) return 'release_not_found';
        return this.slotRefusal(request.plugin_id, request.workspace_id);
    }
    const installation = this.installations.get(request.installation_id) as Installation;
    if (installation.status === 'uninstalled') return 'installation_tombstoned';
    const refusal = APPROVAL_COMMANDS.includes(name) ? approvalRefusal : lifecycleRefusal;
    return refusal(name, request, installation);
  }

  slotRefusal(plugin: string, workspace: string | undefined): string | undefined {
    const status = this.slots.get(`${plugin} ${workspace}`)?.status ?? 'uninstalled';
    return status === 'uninstalled' ? undefined : 'already_installed';
  }

  /** Gives the revision that the command leaves its subject at, if that has one. */
  apply(name: string, request: Json, installationId: string): number | undefined {
    const release = this.releases.get(request.plugin_id) as Json;
    switch (name) {
      case 'createWorkspace':
        return void this.workspaces.add(request.workspace_id);
      case 'publishRelease':
        return void this.releases.set(request.manifest.id, { ...request, isDisabled: false });
      case 'disableRelease':
        return void (release.isDisabled = true);
      case 'install':
        return this.install(installationId, request.manifest).revision;
      case 'installInWorkspace': {
        const installed = this.install(installationId, release.manifest, request.workspace_id);
        return approve('grant', { ...request, manifest_digest: installed.digest }, installed);
      }
    }
    const installation = this.installations.get(request.installation_id) as Installation;
    if (APPROVAL_COMMANDS.includes(name)) return approve(name, request, installation);
    const status = STATUS_AFTER[name as keyof typeof STATUS_AFTER];
    Object.assign(installation, status ? { status } : declarationOf(request.manifest));
    return ++installation.revision;
  }

  /** The reason that the present state gives, by a clock that is read later. Empty allows. */
  decide({ installation_id, workspace_id, capability_id, revision }: Json) {
    const installation = this.installations.get(installation_id) as Installation;
    const { status, digest, workspace, plugin } = installation;
    const approval = installation.approvals.get(workspace_id);
    const isDeclared = installation.declared.includes(capability_id);
    const isWithdrawn = workspace !== undefined && this.releases.get(plugin)?.isDisabled;
    return (clock: number): string => {
      if (!approval) return 'missing_capability_approval';
      if (status === 'uninstalled') return 'installation_tombstoned';
      if (approval.isRevoked) return 'capability_revoked';
      if (status === 'disabled') return 'installation_disabled';
      if (isWithdrawn) return 'release_disabled';
      if (clock >= approval.expiresAt) return 'capability_expired';
      if (revision !== approval.revision) return 'stale_capability_revision';
      if (approval.digest !== digest || !isDeclared) return 'unavailable_capability';
      return approval.capabilities.includes(capability_id) ? '' : 'undeclared_capability';
    };
  }

  private install(id: string, manifest: Json, workspace?: string): Installation {
    const installation: Installation = {
      id,
      plugin: manifest.id,
      workspace,
      approvals: new Map(),
      ...declarationOf(manifest),
      revision: 1,
      status: 'enabled',
    };
    this.installations.set(id, installation);
    this.slots.set(`${manifest.id} ${workspace}`, installation);
    return installation;
  }
}

function declarationOf(manifest: Json): Pick<Installation, 'declared' | 'digest'> {
  const declared = manifest.capabilities.api_read.map((name: string) => `host.v2.read:${name}`);
  return { declared, digest: hash('sha256', declared.toSorted().join('\0')) };
}

function lifecycleRefusal(name: string, request: Json, installation: Installation) {
  const { revision, status, workspace } = installation;
  if ((request.expected_revision ?? revision) !== revision) return 'revision_conflict';
  const applies = {
    disable: status === 'enabled',
    enable: status === 'disabled',
    upgrade: workspace === undefined,
    tombstone: workspace === undefined || status === 'disabled',
  }[name];
  return applies ? undefined : 'invalid_state';
}

function approvalRefusal(name: string, request: Json, installation: Installation) {
  const approval = installation.approvals.get(request.workspace_id);
  const revision = approval?.revision ?? 0;
  if (!approval && name !== 'grant') return 'approval_not_found';
  if ((request.expected_revision ?? revision) !== revision) return 'revision_conflict';
  if (name !== 'grant' && approval?.isRevoked) return 'invalid_state';
  if (name === 'revoke') return undefined;
  const isWithin = (ids: string[]) => request.capability_ids.every((id: Json) => ids.includes(id));
  if (name === 'narrow') {
    const { capabilities } = approval as Approval;
    const isFewer = request.capability_ids.length < capabilities.length;
    return isFewer && isWithin(capabilities) ? undefined : 'not_a_subset';
  }
  if (name === 'upgradeReview' && approval?.digest === installation.digest) return 'invalid_state';
  if (request.manifest_digest !== installation.digest) return 'manifest_digest_mismatch';
  return isWithin(installation.declared) ? undefined : 'undeclared_capability';
}

function approve(name: string, request: Json, { approvals }: Installation): number {
  const before = approvals.get(request.workspace_id) as Approval;
  const revision = (before?.revision ?? 0) + 1;
  const asked = request.expires_at ? Date.parse(request.expires_at) : Infinity;
  approvals.set(request.workspace_id, {
    revision,
    digest: request.manifest_digest ?? before.digest,
    capabilities: request.capability_ids ?? before.capabilities,
    isRevoked: name === 'revoke',
    expiresAt: name === 'grant' ? asked : before.expiresAt,
  });
  return revision;
}
