import Ajv from 'ajv/dist/2020';
import type { Answer, Endpoint, Json } from '../../support/transports';

const UTC_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/;

/** The document that a running server publishes. */
export class OpenApi {
  /** By `operationId`, each with its `method` and `path`. */
  readonly operations: Record<string, Json> = {};
  private readonly ajv = new Ajv({ strict: false, formats: { 'date-time': UTC_TIME } });

  private constructor(readonly document: Json) {
    for (const [path, methods] of Object.entries<Json>(document.paths)) {
      for (const [method, operation] of Object.entries<Json>(methods)) {
        this.operations[operation.operationId] = { ...operation, method, path };
      }
    }
    // Closed here, so that a response with an undocumented field fails too.
    for (const [name, schema] of Object.entries<Json>(document.components.schemas)) {
      this.ajv.addSchema({ ...withBareRefs(schema), additionalProperties: false }, name);
    }
  }

  static async of({ url }: Endpoint): Promise<OpenApi> {
    return new OpenApi(await (await fetch(`${url}/openapi.json`)).json());
  }

  faultsOf(schema: Json, value: unknown): unknown[] {
    this.ajv.validate(schema.$ref?.split('/').at(-1) ?? withBareRefs(schema), value);
    return this.ajv.errors ?? [];
  }

  /** The operation's example, as one set of fields. */
  exampleOf(name: string): Json {
    const { parameters, requestBody } = this.operations[name];
    const given = parameters.filter((parameter: Json) => parameter.example !== undefined);
    return {
      ...Object.fromEntries(given.map(({ name, example }: Json) => [name, example])),
      ...requestBody?.content['application/json'].example,
    };
  }

  expectDocumented(name: string, { code, status, body }: Answer): void {
    const { responses } = this.operations[name];
    expect(Object.keys(responses)).toContain(String(status));
    const [{ schema, examples }] = Object.values<Json>(responses[status].content);
    expect(this.faultsOf(schema, body)).toEqual([]);
    if (code) expect(Object.keys(examples)).toContain(code);
  }
}

function withBareRefs(schema: Json): Json {
  return JSON.parse(JSON.stringify(schema).replaceAll('#/components/schemas/', ''));
}
