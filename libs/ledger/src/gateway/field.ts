import 'reflect-metadata';

/** One kind of request field: how it is checked, documented and made canonical. */
export interface FieldRule {
  readonly accepts: (value: unknown) => boolean;
  /** Completes "<field> must be …". */
  readonly mustBe: string;
  /** JSON Schema keywords for the OpenAPI document. `type` also tells HTTP how to read a query. */
  readonly schema?: Readonly<Record<string, unknown>>;
  /** Runs once every field is accepted, and may still refuse with a code of its own. */
  readonly convert?: (value: never) => unknown;
  readonly optional?: true;
}

const FIELDS = Symbol('fields');

/** Declares a field of a use case, for validation and for the transports. */
export function Field(rule: FieldRule): PropertyDecorator {
  return (prototype, property) => {
    const fields = new Map(fieldsOf(prototype.constructor)).set(String(property), rule);
    Reflect.defineMetadata(FIELDS, fields, prototype.constructor);
  };
}

export function optional(rule: FieldRule): FieldRule {
  return { ...rule, optional: true };
}

/** A use case's fields, inherited ones first. */
export function fieldsOf(useCase: object): ReadonlyMap<string, FieldRule> {
  return (Reflect.getMetadata(FIELDS, useCase) as Map<string, FieldRule> | undefined) ?? new Map();
}
