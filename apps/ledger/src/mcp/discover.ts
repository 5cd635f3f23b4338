import type { AgentMetadata } from '#api';
import type { JsonSchema } from '../openapi/message-schema';

type Content = Partial<Record<string, { schema: JsonSchema }>>;

interface OperationObject {
  operationId: string;
  summary: string;
  parameters?: { name: string; required: boolean; schema: JsonSchema }[];
  requestBody?: { content: Content };
  responses: Partial<Record<string, { content?: Content }>>;
  'x-agent'?: Partial<AgentMetadata>;
}

interface OpenApiDocument {
  paths: Record<string, Record<string, OperationObject>>;
  components: { schemas: Record<string, JsonSchema> };
}

/** An operation as the running ledger describes it, with schemas that refer to no others. */
export interface Discovered {
  readonly name: string;
  readonly summary: string;
  readonly agent: Partial<AgentMetadata> | undefined;
  /** The fields of the path, the query and the body together. */
  readonly input: JsonSchema;
  /** Absent if the answer is not JSON. */
  readonly output: JsonSchema | undefined;
}

export function discoverOperations(document: unknown): Discovered[] {
  const { paths, components } = document as OpenApiDocument;
  const inlined = <Value>(value: Value): Value =>
    JSON.parse(JSON.stringify(value), (_, member: JsonSchema | null) => {
      if (member?.$ref === undefined) return member;
      const { $ref, ...own } = member;
      return { ...inlined(components.schemas[$ref.replace('#/components/schemas/', '')]), ...own };
    }) as Value;
  return Object.values(inlined(paths))
    .flatMap((path) => Object.values(path))
    .map((operation) => ({
      name: operation.operationId,
      summary: operation.summary,
      agent: operation['x-agent'],
      input: inputOf(operation),
      output: operation.responses[200]?.content?.['application/json']?.schema,
    }));
}

function inputOf({ parameters = [], requestBody }: OperationObject): JsonSchema {
  const body = requestBody?.content['application/json']?.schema;
  return {
    properties: {
      ...Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
      ...body?.properties,
    },
    required: [
      ...parameters.filter(({ required }) => required).map(({ name }) => name),
      ...(body?.required ?? []),
    ],
    additionalProperties: body?.additionalProperties ?? false,
  };
}
