import { MapField, type Field, type Type } from 'protobufjs';

export interface JsonSchema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  enum?: string[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  required?: string[];
  examples?: unknown[];
}

const SCALARS: Partial<Record<string, JsonSchema>> = {
  string: { type: 'string' },
  bool: { type: 'boolean' },
  int32: { type: 'integer' },
  int64: { type: 'integer' },
  CapabilityList: { type: 'array', items: { type: 'string' } },
};

/** What the fields that many requests share mean, so that each proto need not repeat it. */
const COMMON_FIELDS: Partial<Record<string, JsonSchema>> = {
  actor: { description: "The human who decided. With a person's key, always that person." },
  reason: { description: 'Why, in words for an auditor.' },
  audit_id: { description: 'Names the command for ever. Send the same one again to retry safely.' },
  manifest: {
    type: ['string', 'object'],
    description: "The plugin's manifest as YAML or JSON text; over HTTP also a JSON object.",
  },
  limit: { description: 'The most items to give, from 1 to 1,000.' },
  cursor: { description: 'The next_cursor of the page before, asked with the same filters.' },
};

/**
 * A proto message as it appears in JSON. What protobuf cannot say is in each field's comment:
 * "Required." for a field that is `optional` only so that absence differs from 0, "Optional." for
 * a list that may be absent, "Null in JSON", and "One of: a, b." for a string's values.
 */
export function messageSchema(message: Type): JsonSchema {
  const fields = message.fieldsArray;
  return {
    type: 'object',
    ...(message.comment ? { description: commentOf(message) } : {}),
    properties: Object.fromEntries(fields.map((field) => [field.name, fieldSchema(field)])),
    required: fields.filter(isRequired).map((field) => field.name),
  };
}

export function schemaRef(name: string): JsonSchema {
  return { $ref: `#/components/schemas/${name}` };
}

function fieldSchema(field: Field): JsonSchema {
  const comment = commentOf(field);
  const values = /One of: (.*)\.$/.exec(comment)?.[1]?.replaceAll('"', '').split(', ');
  const element = {
    ...(SCALARS[field.type] ?? schemaRef(field.type)),
    ...(values && { enum: values }),
  };
  const description = comment.replace(/^(Required|Optional)\. | ?One of: .*$/g, '');
  // As optional fields, these two are filters of the history.
  const isFilter = !isRequired(field) && ['actor', 'audit_id'].includes(field.name);
  const isCommon = field.parent?.name.endsWith('Request') === true && !isFilter;
  return {
    ...shapeOf(field, element),
    ...(comment.includes('Null in JSON') && { type: ['string', 'null'] }),
    ...(isCommon && COMMON_FIELDS[field.name]),
    ...(description && { description }),
  };
}

function shapeOf(field: Field, element: JsonSchema): JsonSchema {
  if (field instanceof MapField) return { type: 'object', additionalProperties: element };
  return field.repeated ? { type: 'array', items: element } : element;
}

function isRequired(field: Field): boolean {
  const comment = commentOf(field);
  if (/^(Required\.|Null in JSON)/.test(comment)) return true;
  return !comment.startsWith('Optional.') && field.options?.proto3_optional !== true;
}

function commentOf({ comment }: { comment: string | null }): string {
  return comment?.replace(/\s+/g, ' ') ?? '';
}
