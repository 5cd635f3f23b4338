import { SCOPES } from '#api';
import { compareBytes, isCount, isRecord, type Facts } from '#domain';
import { CONTROL_STREAM, type ControlFacts } from './control-events';

type Check = (value: unknown) => boolean;
type Stored = Record<string, unknown>;

export interface EventSchema {
  /** The version that is written, and that the rest of the code sees. */
  readonly version: number;
  readonly fields: Readonly<Record<string, Check>>;
  /** Turns each other version that can be read into `version`. */
  readonly upcasters?: Readonly<Record<number, (stored: Stored) => Stored>>;
}

const text = (value: unknown): value is string => typeof value === 'string';
const matching =
  (pattern: RegExp): Check =>
  (value) =>
    text(value) && pattern.test(value);
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const nullable =
  (check: Check): Check =>
  (value) =>
    value === null || check(value);
const oneOf =
  (...values: readonly unknown[]): Check =>
  (value) =>
    values.includes(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);

function shape(fields: Record<string, Check>): Check {
  const entries = Object.entries(fields);
  return (value) => isRecord(value) && entries.every(([name, check]) => check(value[name]));
}

/** Decisions search these lists by halving, so their order matters. */
const canonical: Check = (value) =>
  Array.isArray(value) &&
  value.every(text) &&
  value.every((item, index) => index === 0 || compareBytes(value[index - 1] ?? '', item) < 0);

const time = matching(/^\d{4}-[01]\d-[0-3]\dT[0-2]\d:[0-5]\d:[0-5]\d\.\d{3}Z$/);
const origin = matching(/^[^\s+]+$/);

const ENVELOPE = {
  stream: matching(new RegExp(`^(?!${CONTROL_STREAM}$)[\\w-]{1,128}$`)),
  stream_version: isCount,
  observed_at: time,
  audit_id: text,
  actor: text,
  reason: text,
  credential: shape({ id: text, name: text, confined: optional(oneOf(true)) }),
  input_digest: text,
};

const MANIFEST = {
  plugin_id: text,
  version: text,
  manifest_digest: text,
  declared_capability_ids: canonical,
  fenced_declarations: canonical,
};

const INSTALLATION = {
  installation_id: text,
  ...MANIFEST,
  status: oneOf('enabled', 'disabled', 'uninstalled'),
  revision: isCount,
  installed_at: time,
  workspace_id: optional(text),
  version_constraint: optional(text),
};

const APPROVAL = {
  installation_id: text,
  workspace_id: text,
  plugin_id: text,
  before_revision: isCount,
  after_revision: isCount,
  before_digest: text,
  after_digest: text,
  before_capability_ids: canonical,
  capability_ids: canonical,
  expires_at: nullable(time),
};

const CHANGES = shape({
  added: canonical,
  removed: canonical,
  fenced_added: canonical,
  fenced_removed: canonical,
  approvals_to_review: isCount,
});

const KEY = shape({
  key_id: text,
  name: text,
  scopes: listOf(oneOf(...SCOPES)),
  workspace_id: optional(text),
  principal: optional(text),
  expires_at: nullable(time),
});

function numbered(fields: Record<string, Check>): EventSchema {
  return { version: 1, fields: { ...ENVELOPE, ...fields } };
}

function control(fields: Record<string, Check>): EventSchema {
  return {
    version: 1,
    fields: { stream: oneOf(CONTROL_STREAM), stream_version: isCount, ...fields },
  };
}

const NUMBERED: Record<Facts['type'], EventSchema> = {
  install: numbered(INSTALLATION),
  upgrade: numbered({ ...INSTALLATION, changes: CHANGES }),
  disable: numbered(INSTALLATION),
  enable: numbered(INSTALLATION),
  tombstone: numbered(INSTALLATION),
  grant: numbered(APPROVAL),
  narrow: numbered(APPROVAL),
  revoke: numbered(APPROVAL),
  upgrade_review: numbered(APPROVAL),
  create_workspace: numbered({ workspace_id: text }),
  publish_release: numbered({
    ...MANIFEST,
    operations: (value) => isRecord(value) && Object.values(value).every(canonical),
  }),
  disable_release: numbered({ plugin_id: text, version: text }),
  create_key: numbered({ key: KEY, token_hash: text }),
  revoke_key: numbered({ key_id: text }),
  accept_restore: numbered({
    origin,
    retired_origins: listOf(origin),
    abandoned_checkpoint: nullable(text),
  }),
};

const CONTROL: Record<ControlFacts['type'], EventSchema> = {
  create_ledger: control({ origin }),
  start_restore: control({ origin, root: text }),
  finish_restore: control({}),
};

export const EVENT_TYPES = Object.keys(NUMBERED);

export const EVENT_SCHEMAS: Readonly<Record<string, EventSchema>> = { ...NUMBERED, ...CONTROL };
