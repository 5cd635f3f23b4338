import type { OperationName } from '#api';
import { Random } from '../faults/random';
import { FIRST_SEED, report } from '../faults/run-settings';
import { allPages } from '../replicas/replica-set';
import { manifestText, ok, why } from '../support/examples';
import { overHttp, type Endpoint, type Json } from '../support/transports';

const RESOURCES = ['tasks', 'files', 'notes'];
export const CAPABILITIES = RESOURCES.map((resource) => `host.v2.read:${resource}`);
export const WORKSPACES = ['ws-1', 'ws-2', 'ws-3'];
const ACTORS = ['owner-1', 'owner-2', 'operator'];

const WEIGHTS = {
  install: 2,
  upgrade: 2,
  disable: 1,
  enable: 3,
  tombstone: 1,
  grant: 8,
  narrow: 2,
  revoke: 2,
  upgradeReview: 3,
  publishRelease: 1,
  disableRelease: 3,
  installInWorkspace: 3,
  createKey: 1,
} satisfies Partial<Record<OperationName, number>>;
type Move = keyof typeof WEIGHTS;
const MOVES = Object.entries(WEIGHTS).flatMap(([name, weight]) =>
  Array<Move>(weight).fill(name as Move),
);

/** Sends seeded random commands. Set LEDGER_SEED to repeat a run. */
export class RandomHistory {
  /** Every expiry that was asked for. */
  readonly expiries: string[] = [];
  private readonly random = new Random(FIRST_SEED);
  private releases = 0;
  private installations: Json[] = [];
  private approvals: Json[] = [];

  constructor(private readonly replicas: readonly Endpoint[]) {
    report('random history', { LEDGER_SEED: FIRST_SEED });
  }

  pick<T>(choices: readonly T[]): T {
    return this.random.pick(choices);
  }

  async begin(): Promise<void> {
    const [ledger] = this.replicas;
    for (const workspace_id of WORKSPACES)
      await ok(ledger, 'createWorkspace', { ...why(), workspace_id });
    await ok(ledger, 'install', { ...why(), manifest: this.manifest('hosted-1') });
    await ok(ledger, 'publishRelease', { ...why(), manifest: this.manifest('listed') });
  }

  /** Tries commands until one is stored, and gives every approval after it. */
  async step(): Promise<Json[]> {
    const ledger = this.pick(this.replicas);
    if (this.installations.length === 0) await this.look(ledger);
    for (;;) {
      const move = this.pick(MOVES);
      const request = { ...why(), actor: this.pick(ACTORS), ...this.requestFor(move) };
      const { status, body } = await overHttp(ledger, move, request);
      if (status >= 500) throw new Error(`${move} failed: ${body.detail}`);
      if (status < 300) return this.look(ledger);
    }
  }

  private async look(ledger: Endpoint): Promise<Json[]> {
    const all = await allPages(ledger, 'listInstallations');
    const current = all.filter(({ status }) => status !== 'uninstalled');
    this.installations = current.length > 0 ? current : all;
    return (this.approvals = await allPages(ledger, 'listApprovals'));
  }

  private some<T>(choices: readonly T[]): T[] {
    return choices.filter(() => this.random.chance(0.7));
  }

  private manifest(id: string, version = '1.0.0'): string {
    return manifestText({ id, version, read: this.some(RESOURCES), write: [] });
  }

  private expiry(): string | undefined {
    if (this.random.chance(0.75)) return undefined;
    this.expiries.push(new Date(Date.now() + this.pick([100, 300])).toISOString());
    return this.expiries.at(-1);
  }

  private requestFor(move: Move): Json {
    const installation = this.pick(this.installations);
    const { installation_id, plugin_id, manifest_digest } = installation;
    const workspace_id = installation.workspace_id ?? this.pick(WORKSPACES);
    const approval = this.approvals.find(
      (row) => row.installation_id === installation_id && row.workspace_id === workspace_id,
    );
    const onInstallation = { installation_id, expected_revision: installation.revision };
    const onApproval = {
      installation_id,
      workspace_id,
      expected_revision: approval?.revision ?? 0,
    };
    const capability_ids = this.some(installation.declared_capability_ids);
    switch (move) {
      case 'install':
        return { manifest: this.manifest(this.pick(['hosted-1', 'hosted-2'])) };
      case 'upgrade':
        return { ...onInstallation, manifest: this.manifest(plugin_id) };
      case 'grant':
        return { ...onApproval, manifest_digest, capability_ids, expires_at: this.expiry() };
      case 'upgradeReview':
        return { ...onApproval, manifest_digest, capability_ids };
      case 'narrow':
        return { ...onApproval, capability_ids };
      case 'revoke':
        return onApproval;
      case 'publishRelease':
        return { manifest: this.manifest('listed', `1.0.${++this.releases}`) };
      case 'disableRelease':
        return { plugin_id, version: installation.version };
      case 'installInWorkspace':
        return {
          workspace_id: this.pick(WORKSPACES),
          plugin_id: 'listed',
          version_constraint: '^1',
          capability_ids: this.some(CAPABILITIES),
        };
      case 'createKey':
        return { name: 'reader', scopes: ['read'] };
      default:
        return onInstallation;
    }
  }
}
