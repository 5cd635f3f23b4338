import fastJson, { type Schema } from 'fast-json-stringify';
import type { OperationName } from '#api';
import { loadProtos } from '../grpc/protos';
import { messageSchema } from '../openapi/message-schema';

/** The service makes these itself, from characters that JSON never escapes. */
const OWN_TEXT = ['reason', 'result', 'audit_id', 'request_digest', 'method_digest', 'observed_at'];

const { root } = loadProtos();

function schemaOf(name: string): object {
  const fields = Object.entries(messageSchema(root.lookupType(name)).properties ?? {});
  const properties = fields.map(([field, { type, $ref }]) => {
    if ($ref) return [field, schemaOf($ref.slice($ref.lastIndexOf('/') + 1))] as const;
    return [field, OWN_TEXT.includes(field) ? { type, format: 'unsafe' } : { type }] as const;
  });
  return { type: 'object', properties: Object.fromEntries(properties) };
}

const decision = schemaOf('Decision');
const batch = { type: 'object', properties: { decisions: { type: 'array', items: decision } } };

/** `JSON.stringify` takes as long as making a decision, so decisions get compiled serializers. */
const COMPILED: Partial<Record<OperationName, (response: object) => string>> = {
  authorize: fastJson(decision as Schema),
  authorizeBatch: fastJson(batch as Schema),
};

export function toJson(name: OperationName, response: object): string {
  return (COMPILED[name] ?? JSON.stringify)(response);
}
