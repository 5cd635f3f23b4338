import type { Envelope, Facts, LedgerEvent, LedgerState, Manifest, Time } from '#domain';
import * as rules from '#domain';
import { manifestText, question } from './examples';
import type { Json } from './transports';

export const NOW = '2030-01-01T00:00:00.000Z';
export const LATER = '2030-01-02T00:00:00.000Z';

export function manifestWith(fields: Parameters<typeof manifestText>[0] = {}): Manifest {
  return rules.readManifest(manifestText({ id: 'sync', ...fields }));
}

/** A command: it gives facts, or throws a refusal. */
export type Decide = (state: LedgerState) => Facts | Facts[];

/** A ledger in memory, with nothing around the rules. */
export class Story {
  readonly state = new rules.LedgerState();
  readonly events: LedgerEvent[] = [];

  /** The facts of the command, or its refusal's code and facts. Nothing is stored. */
  when(decide: Decide): Facts | Facts[] | { refused: string } {
    try {
      return decide(this.state);
    } catch (error) {
      if (!(error instanceof rules.LedgerError)) throw error;
      return { refused: error.code, ...error.facts };
    }
  }

  /** Stores what the command decides, in one stream. */
  and(decide: Decide, envelope: Partial<Envelope> = {}): this {
    const decided = [decide(this.state)].flat();
    const stream = streamOf(decided[0]);
    for (const facts of decided) {
      const event = {
        stream,
        stream_version: this.state.headOf(stream).version + 1,
        observed_at: NOW,
        audit_id: `command-${this.events.length}`,
        actor: 'operator',
        reason: 'a test',
        credential: { id: 'root', name: 'root' },
        input_digest: 'digest',
        ...envelope,
        ...facts,
      };
      this.state.evolve(event);
      this.events.push(event);
    }
    return this;
  }

  ask(fields: Json = {}, now: Time = NOW) {
    return decisionOf(this.state, question({ installation_id: 'inst-1' }, 'ws-1', fields), now);
  }
}

export function given(...commands: Decide[]): Story {
  return commands.reduce((story, decide) => story.and(decide), new Story());
}

export function decisionOf(state: LedgerState, request: unknown, now: Time) {
  const standing = (installationId: string, workspaceId: string) => {
    const row = state.approvalOf(installationId, workspaceId);
    return row && state.standingOf(row, now);
  };
  return rules.authorize(request, { sequence: state.sequence, standing }, now);
}

function streamOf(facts: Facts): string {
  if (facts.type === 'install') return rules.slotStream(facts.plugin_id, facts.workspace_id);
  if ('installation_id' in facts) return rules.installationStream(facts.installation_id);
  if (facts.type === 'create_workspace') return rules.workspaceStream(facts.workspace_id);
  return 'plugin_id' in facts ? rules.releasesStream(facts.plugin_id) : rules.KEYS_STREAM;
}

export const V1 = manifestWith();
/** Gains reading users, and loses writing tasks. */
export const V2 = manifestWith({ version: '2.0.0', read: ['tasks', 'users'], write: [] });

const row = (state: LedgerState, { installation_id = 'inst-1' }: Json) =>
  state.installations.named(installation_id);
const pair = (state: LedgerState, fields: Json) =>
  rules.pairOf(row(state, fields), fields.workspace_id ?? 'ws-1');
const consent = ({ manifest_digest, declared_capability_ids: capability_ids }: Manifest) => ({
  manifest_digest,
  capability_ids,
});
const command =
  (decide: (state: LedgerState, fields: Json) => Facts | Facts[]) =>
  (fields: Json = {}): Decide =>
  (state) =>
    decide(state, fields);

// Unless told otherwise, each is about `inst-1` in `ws-1`, and expects no particular revision.
export const install = command((state, fields) =>
  rules.decideInstall(state, { installation_id: 'inst-1', manifest: V1, ...fields }, NOW),
);
export const upgrade = command((state, fields) =>
  rules.decideUpgrade(row(state, fields), fields.manifest ?? V2, fields.expected_revision),
);
export const disable = command((state, fields) =>
  rules.decideDisable(row(state, fields).current, fields.expected_revision),
);
export const enable = command((state, fields) =>
  rules.decideEnable(row(state, fields).current, fields.expected_revision, fields.confined),
);
export const tombstone = command((state, fields) =>
  rules.decideTombstone(row(state, fields).current, fields.expected_revision),
);
export const grant = command((state, fields) =>
  rules.decideGrant(pair(state, fields), { ...consent(V1), ...fields }, NOW),
);
export const narrow = command((state, fields) =>
  rules.decideNarrow(pair(state, fields), { capability_ids: [], ...fields }),
);
export const revoke = command((state, fields) => rules.decideRevoke(pair(state, fields), fields));
export const review = command((state, fields) =>
  rules.decideUpgradeReview(pair(state, fields), { ...consent(V2), ...fields }),
);
export const register = command((state, { confined }) =>
  rules.decideCreateWorkspace(state, 'ws-1', confined),
);
export const publish = command((state, { version, operations = {} }) =>
  rules.decidePublish(state.catalog, manifestWith({ version }), operations),
);
export const withdraw = command((state, { version = '1.0.0' }) =>
  rules.decideDisableRelease(state.catalog, 'sync', version),
);
export const pin = command((state, { installation_id = 'inst-1', ...fields }) =>
  rules.decideWorkspaceInstall(
    state,
    { workspace_id: 'ws-1', plugin_id: 'sync', version_constraint: '*', ...consent(V1), ...fields },
    installation_id,
    NOW,
  ),
);
