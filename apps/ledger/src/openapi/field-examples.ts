import { OPERATIONS } from '#api';
import type { JsonSchema } from './message-schema';

const TIME = '2030-01-31T09:00:00.000Z';
const { grant, authorize, resolve, createKey, revokeKey } = OPERATIONS;

/** An answer's fields mostly echo a request's, so the requests' examples serve for both. */
const VALUES: Record<string, unknown> = {
  ...createKey.example,
  ...revokeKey.example,
  ...resolve.example,
  ...authorize.example,
  ...grant.example,
  declared_capability_ids: grant.example.capability_ids,
  effective_capability_ids: grant.example.capability_ids,
  fenced_declarations: ['secrets'],
  sequence: 2,
  replayed: false,
  requires_review: false,
  installed_at: TIME,
  published_at: TIME,
  created_at: TIME,
  updated_at: TIME,
  observed_at: TIME,
  expires_at: null,
  uninstalled_at: null,
  disabled_at: null,
  revoked_at: null,
};

/** The docs page builds each example answer from its fields' examples. */
export function withFieldExamples(message: JsonSchema): JsonSchema {
  const properties = Object.entries(message.properties ?? {}).map(([name, field]) => {
    // A decision's reason has fixed values, unlike a command's.
    const hasExample = name in VALUES && !field.enum;
    return [name, hasExample ? { ...field, examples: [VALUES[name]] } : field] as const;
  });
  return { ...message, properties: Object.fromEntries(properties) };
}
