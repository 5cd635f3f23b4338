import {
  OPERATION_NAMES,
  OPERATIONS,
  pathFieldsOf,
  type Operation,
  type OperationName,
} from '#api';
import { fieldsOf, USE_CASES } from '#ledger';
import { loadProtos, type Rpc } from '../grpc/protos';
import { MEDIA_TYPES } from '../http/formats';
import { VERSION } from '../package-files';
import { agentMetadataOf } from './agent-metadata';
import { withFieldExamples } from './field-examples';
import { messageSchema, type JsonSchema } from './message-schema';
import { PROBLEM_SCHEMA, responsesOf } from './responses';

/** Shapes come from the protos, routes from the operations, and limits from the validation. */
export function openApiDocument(): object {
  const { messages, services } = loadProtos();
  const rpcs = services.flatMap((service) =>
    service.rpcs.map((rpc) => ({ rpc, tag: service.name.replace(/^.*\.|Service$/g, '') })),
  );
  const paths: Record<string, object> = {};
  for (const name of OPERATION_NAMES) {
    const { path, method } = OPERATIONS[name];
    for (const { rpc, tag } of rpcs.filter((candidate) => candidate.rpc.name === name)) {
      paths[path] = { ...paths[path], [method.toLowerCase()]: operationObject(name, rpc, tag) };
    }
  }
  const schemas = new Map(
    messages.map((message) => [message.name, withFieldExamples(messageSchema(message))]),
  );
  return {
    openapi: '3.1.0',
    info: {
      title: 'Approval Ledger',
      version: VERSION,
      description:
        'May this plugin use this capability in this workspace? Limits on text count UTF-8 bytes.',
      license: { name: 'Apache-2.0', identifier: 'Apache-2.0' },
    },
    servers: [{ url: '.' }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: 'The root token, or an API key.' },
      },
      schemas: { ...referencedBy(paths, schemas), Problem: PROBLEM_SCHEMA },
    },
  };
}

function operationObject(name: OperationName, rpc: Rpc, tag: string): object {
  const operation: Operation = OPERATIONS[name];
  const { properties = {}, required = [] } = messageSchema(rpc.request);
  const rules = fieldsOf(USE_CASES[name][0]);
  const example: Record<string, unknown> = { ...operation.example };
  const inPath = pathFieldsOf(operation);
  const fields = Object.keys(properties);
  const schemaOf = (field: string): JsonSchema => ({
    ...properties[field],
    ...rules.get(field)?.schema,
  });
  const inBody =
    operation.method === 'POST' ? fields.filter((field) => !inPath.includes(field)) : [];
  const parameters = fields
    .filter((field) => !inBody.includes(field))
    .map((field) => ({
      name: field,
      in: inPath.includes(field) ? 'path' : 'query',
      required: required.includes(field),
      description: schemaOf(field).description,
      schema: schemaOf(field),
      example: example[field],
    }));
  const body = {
    schema: {
      type: 'object',
      properties: Object.fromEntries(inBody.map((field) => [field, schemaOf(field)])),
      required: required.filter((field) => inBody.includes(field)),
      additionalProperties: operation.effect === 'decide',
    },
    example: Object.fromEntries(inBody.map((field) => [field, example[field]])),
  };
  return {
    operationId: name,
    tags: [tag],
    summary: operation.summary,
    description: `Scope: ${operation.scopes.map((scope) => `\`${scope}\``).join(' or ')}. gRPC: \`${rpc.path.slice(1)}\`.`,
    parameters,
    ...(inBody.length > 0 && {
      requestBody: {
        required: body.schema.required.length > 0,
        content: { [MEDIA_TYPES.json]: body },
      },
    }),
    responses: responsesOf(operation, rpc.response.name),
    'x-agent': agentMetadataOf(operation, fields, required),
  };
}

/** The schemas that the value refers to, directly or through others. */
function referencedBy(
  value: unknown,
  schemas: ReadonlyMap<string, JsonSchema>,
): Record<string, JsonSchema> {
  const found: Record<string, JsonSchema> = {};
  for (const name of new Set(JSON.stringify(value).match(/(?<=#\/components\/schemas\/)\w+/g))) {
    const schema = schemas.get(name);
    if (schema) Object.assign(found, { [name]: schema }, referencedBy(schema, schemas));
  }
  return found;
}
