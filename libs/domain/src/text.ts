import { LIMITS } from './limits';

const CONTROL = /\p{Cc}/u;

/** Ids, actors and audit ids. */
export function isId(value: unknown): value is string {
  return (
    isText(value, LIMITS.idBytes) &&
    value.trim().length === value.length &&
    value.isWellFormed() &&
    !CONTROL.test(value)
  );
}

export function isReason(value: unknown): value is string {
  return isProse(value, LIMITS.reasonBytes) && value.isWellFormed();
}

export function isDigestInput(value: unknown): value is string {
  return isProse(value, LIMITS.digestInputBytes);
}

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A string of 1 to `maxBytes` bytes in UTF-8. */
export function isText(value: unknown, maxBytes: number): value is string {
  if (typeof value !== 'string' || value === '') return false;
  // No UTF-16 unit takes more than three bytes, so most strings need no counting.
  return value.length * 3 <= maxBytes || Buffer.byteLength(value) <= maxBytes;
}

function isProse(value: unknown, maxBytes: number): value is string {
  return isText(value, maxBytes) && value.trim() !== '' && !value.includes('\0');
}

/** Orders by UTF-8 bytes, which differs from JavaScript's order beyond U+FFFF. */
export function compareBytes(left: string, right: string): number {
  const shared = Math.min(left.length, right.length);
  for (let index = 0; index < shared; index++) {
    const difference = (left.codePointAt(index) ?? 0) - (right.codePointAt(index) ?? 0);
    if (difference !== 0) return difference;
  }
  return left.length - right.length;
}

/** The form that every list is stored in: without repeats, in byte order. */
export function canonicalList<Item extends string>(items: Iterable<Item>): Item[] {
  return [...new Set(items)].sort(compareBytes);
}

export function without(items: readonly string[], removed: readonly string[]): string[] {
  const gone = new Set(removed);
  return items.filter((item) => !gone.has(item));
}

/** A caller's text as it appears in a message: cut short, quoted, with controls escaped. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 120 ? `${text.slice(0, 120)}…` : text);
}
