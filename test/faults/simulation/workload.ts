import type { OperationName } from '#api';
import type { Json } from '../../support/transports';
import type { Random } from '../random';
import type { Installation, Model } from './model';

const WORKSPACES = ['ws-1', 'ws-2', 'ws-3'];
const RESOURCES = ['notes', 'tasks', 'users'];

const weighted = (weights: Partial<Record<OperationName, number>>) =>
  Object.entries(weights).flatMap(([name, weight]) => Array<OperationName>(weight).fill(name));

const CREATIONS = weighted({
  install: 2,
  installInWorkspace: 6,
  createWorkspace: 2,
  publishRelease: 2,
  disableRelease: 1,
});
const CHANGES = weighted({
  grant: 20,
  revoke: 8,
  narrow: 4,
  upgradeReview: 3,
  upgrade: 2,
  disable: 2,
  enable: 5,
  tombstone: 1,
});

/** Makes requests that are mostly valid as they are made, on so few subjects that they collide. */
export class Workload {
  private commands = 0;

  constructor(
    private readonly random: Random,
    private readonly model: Model,
    private readonly clock: () => number,
  ) {}

  question(): Json {
    const { installation, workspace_id, approval } = this.subject();
    return {
      installation_id: installation.id,
      workspace_id,
      capability_id: `host.v2.read:${this.random.pick(RESOURCES)}`,
      revision: Math.max(0, (approval?.revision ?? 0) + this.random.pick([0, 0, 0, 0, 1, -1])),
      request_digest: 'request',
      method_digest: 'method',
    };
  }

  command(): { name: OperationName; request: Json } {
    const { random, model } = this;
    const isCreation = model.installations.size === 0 || random.chance(0.15);
    const name = random.pick(isCreation ? CREATIONS : CHANGES);
    const fields = isCreation ? this.creation(name) : this.change(name);
    const audit_id = `command-${++this.commands}`;
    return { name, request: { actor: 'operator', reason: 'simulated', audit_id, ...fields } };
  }

  private creation(name: OperationName): Json {
    const { random, model } = this;
    const workspace_id = random.pick(WORKSPACES);
    const plugin_id = `tool-${model.releases.size - random.below(2)}`;
    if (name === 'createWorkspace') return { workspace_id };
    if (name === 'disableRelease') return { plugin_id, version: '1.0.0' };
    if (name === 'publishRelease')
      return { manifest: manifestOf(`tool-${model.releases.size + 1}`, RESOURCES) };
    if (name === 'install')
      return { manifest: manifestOf(`plugin-${model.installations.size >> 2}`, RESOURCES) };
    const capability_ids = this.some(RESOURCES).map((resource) => `host.v2.read:${resource}`);
    return { workspace_id, plugin_id, version_constraint: '*', capability_ids };
  }

  private change(name: OperationName): Json {
    const { random } = this;
    const { installation, workspace_id, approval } = this.subject();
    const isUnconditional = ['revoke', 'disable', 'tombstone'].includes(name) && random.chance(0.5);
    const expecting = (revision: number) => ({
      installation_id: installation.id,
      expected_revision: isUnconditional ? undefined : revision,
    });
    if (['disable', 'enable', 'tombstone'].includes(name)) return expecting(installation.revision);
    if (name === 'upgrade') {
      const manifest = manifestOf(installation.plugin, this.some(RESOURCES));
      return { ...expecting(installation.revision), manifest };
    }
    const target = { ...expecting(approval?.revision ?? 0), workspace_id };
    if (name === 'revoke') return target;
    if (name === 'narrow')
      return { ...target, capability_ids: this.some(approval?.capabilities ?? []) };
    const capability_ids = this.some(installation.declared);
    const consent = { ...target, manifest_digest: installation.digest, capability_ids };
    if (name === 'upgradeReview' || random.chance(0.8)) return consent;
    return { ...consent, expires_at: new Date(this.clock() + random.below(3000)).toISOString() };
  }

  private subject() {
    const recent = [...this.model.installations.values()].slice(-4);
    const installation: Installation = this.random.pick(recent);
    const workspace_id = installation.workspace ?? this.random.pick(WORKSPACES);
    return { installation, workspace_id, approval: installation.approvals.get(workspace_id) };
  }

  private some(items: string[]): string[] {
    return items.filter(() => this.random.chance(0.75));
  }
}

function manifestOf(id: string, api_read: string[]): Json {
  return { id, version: '1.0.0', capabilities: { api_read } };
}
