import { writes, type AgentMetadata, type Operation } from '#api';

/** What an agent's connection needs in order to decide whether it may offer the operation. */
export function agentMetadataOf(
  operation: Operation,
  fields: readonly string[],
  required: readonly string[],
): AgentMetadata {
  const revision = required.includes('expected_revision') ? 'required' : 'optional';
  return {
    scope: operation.scopes[0],
    scopes: operation.scopes,
    boundary: operation.boundary === 'host' ? 'host' : 'workspace',
    writes: writes(operation),
    review: {
      revision: fields.includes('expected_revision') ? revision : 'none',
      audit_id: writes(operation) && required.includes('audit_id'),
    },
    excluded: exclusionOf(operation),
  };
}

function exclusionOf({ effect, format }: Operation): string | null {
  if (effect === 'confer') return 'It grants authority or mints a key, which is for humans.';
  if (effect === 'manage') return 'An agent may only narrow, revoke or disable.';
  return format === 'lines' ? 'Its answer has no bound; page through the events instead.' : null;
}
