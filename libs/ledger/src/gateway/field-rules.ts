import { SCOPES } from '#api';
import {
  canonicalList,
  compareBytes,
  isCapabilityId,
  isCount,
  isId,
  isReason,
  isRecord,
  isVersionRange,
  LIMITS,
  parseTime,
  readManifest,
  requireApprovable,
  type Operations,
} from '#domain';
import type { FieldRule } from './field';

const TIDY = 'with no control characters and no space at either end';

export const ID: FieldRule = {
  accepts: isId,
  mustBe: `text of 1 to ${LIMITS.idBytes} bytes, ${TIDY}`,
  schema: { minLength: 1, maxLength: LIMITS.idBytes },
};

export const REASON: FieldRule = {
  accepts: isReason,
  mustBe: `text of 1 to ${LIMITS.reasonBytes} bytes, not blank and without NUL`,
  schema: { minLength: 1, maxLength: LIMITS.reasonBytes },
};

export const COUNT: FieldRule = {
  accepts: isCount,
  mustBe: 'a whole number from 0',
  schema: { type: 'integer', minimum: 0 },
};

export const FLAG: FieldRule = {
  accepts: (value) => typeof value === 'boolean',
  mustBe: 'true or false',
  schema: { type: 'boolean' },
};

export const TIME: FieldRule = {
  accepts: (value) => parseTime(value) !== undefined,
  mustBe: 'an RFC 3339 time, such as 2030-01-31T12:00:00Z',
  schema: { format: 'date-time' },
  convert: parseTime,
};

export const PAGE_LIMIT: FieldRule = {
  accepts: (value) => isCount(value) && value >= 1 && value <= LIMITS.pageItems,
  mustBe: `a whole number from 1 to ${LIMITS.pageItems}`,
  schema: {
    type: 'integer',
    minimum: 1,
    maximum: LIMITS.pageItems,
    default: LIMITS.defaultPageItems,
  },
};

export const TEXT: FieldRule = { accepts: (value) => typeof value === 'string', mustBe: 'text' };

/** For a field whose fault is a denial, and not an error. */
export const ANYTHING: FieldRule = { accepts: () => true, mustBe: 'anything', optional: true };

export const MANIFEST: FieldRule = {
  accepts: (value) => typeof value === 'string' || isRecord(value),
  mustBe: 'YAML or JSON text, or a JSON object',
  convert: readManifest,
};

export const VERSION_RANGE: FieldRule = {
  ...ID,
  accepts: isVersionRange,
  mustBe: 'an npm version range that is not blank, such as ^1.2.0',
};

export const CAPABILITY: FieldRule = {
  accepts: isCapabilityId,
  mustBe: `text of 1 to ${LIMITS.capabilityBytes} bytes, with no space or control characters`,
  schema: { minLength: 1, maxLength: LIMITS.capabilityBytes },
};

export const CAPABILITIES: FieldRule = {
  accepts: (value) => isListOf(value, isCapabilityId),
  mustBe: `a list of at most ${LIMITS.listEntries} ids, each ${CAPABILITY.mustBe}`,
  schema: { maxItems: LIMITS.listEntries },
  convert: approvableList,
};

export const OPERATION_NEEDS: FieldRule = {
  accepts: (value) =>
    isRecord(value) &&
    isListOf(Object.keys(value), isId) &&
    Object.values(value).every(CAPABILITIES.accepts),
  mustBe: `an object of at most ${LIMITS.listEntries} names (${ID.mustBe}), each with ${CAPABILITIES.mustBe}`,
  schema: { maxProperties: LIMITS.listEntries },
  convert: (operations: Operations) =>
    Object.fromEntries(
      Object.entries(operations)
        .sort(([left], [right]) => compareBytes(left, right))
        .map(([name, ids]) => [name, approvableList(ids)]),
    ),
};

export const SCOPE_LIST: FieldRule = {
  accepts: (value) => isListOf(value, oneOf(SCOPES).accepts) && value.length > 0,
  mustBe: `a list of one or more of ${SCOPES.join(', ')}`,
  schema: { minItems: 1 },
  convert: canonicalList,
};

export function oneOf(values: readonly string[]): FieldRule {
  return {
    accepts: (value) => (values as readonly unknown[]).includes(value),
    mustBe: `one of ${values.join(', ')}`,
    schema: { enum: values },
  };
}

function isListOf(value: unknown, isItem: (item: unknown) => boolean): value is unknown[] {
  return Array.isArray(value) && value.length <= LIMITS.listEntries && value.every(isItem);
}

function approvableList(ids: readonly string[]): string[] {
  requireApprovable(ids);
  return canonicalList(ids);
}
