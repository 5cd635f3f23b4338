import { createHash } from 'node:crypto';
import type { DenyReason, ErrorCode, OperationName } from '#api';
import { READ_TASKS, WRITE_TASKS } from '../../support/examples';
import type { Json } from '../../support/transports';

/**
 * One call and what must come of it. Any text `$name.path` stands for a value: `$plugin`, `$ws`,
 * `$other`, `$owner` and `$once` are ids of the scenario's own, `$inAnHour` and `$inADay` are
 * times, `$installation` is the one last answered, and `$label` is the answer to a `named` step.
 */
export interface CallStep {
  readonly call?: OperationName;
  /** Sends the request of this named step again, in place of `call`. */
  readonly repeat?: string;
  /** Laid over the call's usual fields. */
  readonly fields?: Json;
  readonly refusal?: ErrorCode;
  /** Part of the answer. Lists must match in length, and null stands for absent too. */
  readonly gives?: Json;
  readonly label?: string;
  readonly token?: string | null;
  readonly headers?: Record<string, string>;
}

export type Step = CallStep | { readonly hours: number };

/** By the behaviour that each shows. */
export type Scenarios = Record<string, Step[]>;

export const READ = READ_TASKS;
export const WRITE = WRITE_TASKS;
export const READ_USERS = 'host.v2.read:users';

export function digest(...parts: string[]): string {
  return createHash('sha256').update(parts.join('\0')).digest('hex');
}

export function manifest(version = '1.0.0', capabilities: Json = {}, id = '$plugin'): Json {
  return {
    id,
    version,
    capabilities: { api_read: ['tasks'], api_write: ['tasks'], ...capabilities },
  };
}

export const DIGEST = digest(READ, WRITE);
/** Gains reading users, and loses writing tasks. */
export const CHANGED = manifest('2.0.0', { api_read: ['tasks', 'users'], api_write: [] });
export const CHANGED_DIGEST = digest(READ, READ_USERS);

export function does(call: OperationName, fields?: Json, gives?: Json): CallStep {
  return { call, fields, gives };
}

export function refuses(call: OperationName, fields: Json, code: ErrorCode, gives?: Json) {
  return { call, fields, refusal: code, gives } satisfies CallStep;
}

export function allows(fields?: Json, gives?: Json): CallStep {
  return does('authorize', fields, { allowed: true, reason: '', ...gives });
}

export function denies(reason: DenyReason, fields?: Json, gives?: Json): CallStep {
  return does('authorize', fields, { allowed: false, reason, ...gives });
}

export function approvalIs(approval: Json, fields?: Json): CallStep {
  return does('getApproval', fields, { approval });
}

export function lists(call: OperationName, filters: Json, field: string, values: Json[]): CallStep {
  return does(call, filters, { items: values.map((value) => ({ [field]: value })) });
}

export function historyIs(filters: Json, types: string[]): CallStep {
  return lists('listEvents', filters, 'type', types);
}

/** The very same answer and status must come back, with `replayed` set and no token. */
export function replays(label: string, fields?: Json): CallStep {
  return { repeat: label, fields };
}

export function conflicts(label: string, fields: Json): CallStep {
  return { repeat: label, fields, refusal: 'audit_id_conflict' };
}

export function named(label: string, step: CallStep): CallStep {
  return { ...step, label };
}

export function key(label: string, scopes: string[], fields?: Json): CallStep {
  return named(label, does('createKey', { scopes, ...fields }));
}

export function by(keyLabel: string, ...steps: CallStep[]): CallStep[] {
  return steps.map((step) => ({ ...step, token: `$${keyLabel}.token` }));
}

export function hoursPass(hours: number): Step {
  return { hours };
}

export const INSTALLED = [does('install')];
export const GRANTED = [...INSTALLED, does('grant')];
export const CATALOGUED = [does('createWorkspace'), does('publishRelease')];
export const PINNED = [...CATALOGUED, does('installInWorkspace')];

export const ID = '$installation.installation_id';
const installation = { installation_id: ID };
const pair = { ...installation, workspace_id: '$ws' };
const consent = { ...pair, manifest_digest: '$installation.manifest_digest' };

/** What each call sends unless a step says otherwise. Commands get a new audit id too. */
export const USUAL_FIELDS: Partial<Record<OperationName, Json>> = {
  install: { manifest: manifest() },
  upgrade: { ...installation, expected_revision: 1, manifest: CHANGED },
  disable: installation,
  enable: { ...installation, expected_revision: 2 },
  tombstone: installation,
  getInstallation: installation,
  grant: { ...consent, expected_revision: 0, capability_ids: [READ, WRITE] },
  narrow: { ...pair, expected_revision: 1, capability_ids: [READ] },
  revoke: pair,
  upgradeReview: { ...consent, expected_revision: 1, capability_ids: [READ] },
  getApproval: pair,
  authorize: {
    ...pair,
    capability_id: READ,
    revision: 1,
    request_digest: 'req',
    method_digest: 'method',
  },
  explain: { ...pair, capability_id: READ },
  createWorkspace: { workspace_id: '$ws', actor: '$owner' },
  getWorkspace: { workspace_id: '$ws' },
  listWorkspaceInstallations: { workspace_id: '$ws' },
  publishRelease: {
    manifest: manifest(),
    operations: { list: [READ], sync: [READ, WRITE], ping: [] },
  },
  disableRelease: { plugin_id: '$plugin', version: '1.0.0' },
  installInWorkspace: {
    workspace_id: '$ws',
    plugin_id: '$plugin',
    version_constraint: '^1.0.0',
    capability_ids: [READ],
  },
  resolve: { workspace_id: '$ws', plugin_id: '$plugin', version: '1.0.0', operation: 'list' },
  createKey: { name: 'test-key', scopes: ['read'] },
};
