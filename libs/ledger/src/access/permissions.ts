import type { Operation } from '#api';
import { LedgerError, type LedgerState } from '#domain';
import type { Caller } from './caller';

/** What can be refused before the request is read. */
export function requireOperationAllowed(operation: Operation, caller: Caller): void {
  const mayOwnIt = operation.boundary === 'installation' && caller.has('approve');
  if (!mayOwnIt) requireScope(operation, caller);
  if (operation.boundary === 'host') requireUnconfined(caller);
}

/** What depends on the request. It comes before validation, as `forbidden` outranks a bad field. */
export function requireRequestAllowed(
  operation: Operation,
  caller: Caller,
  request: Record<string, unknown>,
  state: LedgerState,
): void {
  const { installation_id, at_sequence, at_time } = request;
  if (operation.boundary === 'installation' && typeof installation_id === 'string') {
    const installation = state.installations.byId.get(installation_id)?.current;
    if (installation && installation.workspace_id === undefined) {
      requireScope(operation, caller);
      requireUnconfined(caller);
    }
  }
  if (operation.effect === 'read' && (at_sequence ?? at_time ?? null) !== null) {
    requireScope({ scopes: ['audit'] }, caller);
  }
}

function requireScope({ scopes }: Pick<Operation, 'scopes'>, caller: Caller): void {
  if (!scopes.some((scope) => caller.has(scope))) {
    throw new LedgerError(
      'forbidden',
      `this call needs a key with the scope ${scopes.join(' or ')}`,
    );
  }
}

function requireUnconfined(caller: Caller): void {
  if (caller.confined) {
    throw new LedgerError('forbidden', 'this call affects the whole host, and the key is confined');
  }
}
