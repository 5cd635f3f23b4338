import { firstWhere } from './binary-search';
import { LedgerError } from './errors';
import { LIMITS } from './limits';
import { isText, quote } from './text';

/** What no approval can confer. There is deliberately no way to configure this. */
const RESERVED = new Set([
  'merge',
  'deploy',
  'release',
  'rewrite_history',
  'cross_workspace',
  'secret_scope_expand',
]);

const EXACT = /^host\.v2\.(?:read|write):[a-z0-9_]+$/;
const SPACE_OR_CONTROL = /[\s\p{Cc}]/u;

export function isCapabilityId(value: unknown): value is string {
  return (
    isText(value, LIMITS.capabilityBytes) && value.isWellFormed() && !SPACE_OR_CONTROL.test(value)
  );
}

export function isReserved(id: string): boolean {
  return RESERVED.has(id.slice(id.indexOf(':') + 1));
}

export function isExact(id: string): boolean {
  return EXACT.test(id);
}

export function isApprovable(id: string): boolean {
  return isCapabilityId(id) && isExact(id) && !isReserved(id);
}

export function requireApprovable(ids: readonly string[]): void {
  const reserved = ids.find(isReserved);
  if (reserved !== undefined) {
    throw new LedgerError('human_reserved', `${quote(reserved)} can never be approved`);
  }
  const inexact = ids.find((id) => !isExact(id));
  if (inexact !== undefined) {
    throw new LedgerError(
      'unsupported_capability',
      `${quote(inexact)} is not host.v2.read:<resource> or host.v2.write:<resource>`,
    );
  }
}

export function requireDeclared(ids: readonly string[], declared: readonly string[]): void {
  const undeclared = ids.find((id) => !lists(declared, id));
  if (undeclared !== undefined) {
    throw new LedgerError(
      'undeclared_capability',
      `the manifest does not declare ${quote(undeclared)}`,
    );
  }
}

/** Whether a canonical list of exact capabilities, which are ASCII, holds the id. */
export function lists(canonical: readonly string[], id: string): boolean {
  return canonical[firstWhere(canonical.length, (index) => (canonical[index] ?? id) >= id)] === id;
}
