import { StoreUnavailableError } from '../errors';
import { causeOf, errorCode, socketCause, type Causes } from '../socket-errors';

const SQLSTATE = /^[\dFHPX][\dA-Z]{4}$/;

const CAUSES_BY_SQLSTATE: Causes = [
  [/^28P01$/, 'it refused the credentials'],
  [/^28...$/, 'it refused the credentials: no such user, or pg_hba.conf does not admit it'],
  [/^42501$/, 'the user lacks rights on the approval_ledger schema, or to create it'],
  [/^3D000$/, 'the database does not exist'],
  [/^(3F000|42P01|42883)$/, 'the approval_ledger schema is missing or incomplete'],
  [/^25006$/, 'it is a standby or read-only, not the primary'],
  [/^(55P03|57014)$/, 'it timed out waiting for another writer'],
  [/^57P0.$/, 'it is starting or shutting down, or it ended the connection'],
  [/^53100$/, 'its disk is full'],
  [/^53300$/, 'it has too many connections'],
];

/** For the driver's own errors, which have no code. */
const CAUSES_BY_MESSAGE: Causes = [
  [/^SASL: /, 'it refused the credentials: the password is missing or cannot be used'],
  [/does not support SSL/, 'it does not offer TLS'],
];

export function failure(cause: string): StoreUnavailableError {
  return new StoreUnavailableError(`the PostgreSQL store failed: ${cause}`);
}

/** Says what a driver's error means, in none of its words. */
export function explain(error: unknown): StoreUnavailableError {
  if (error instanceof StoreUnavailableError) return error;
  const code = errorCode(error);
  if (SQLSTATE.test(code)) {
    return failure(causeOf(code, CAUSES_BY_SQLSTATE) ?? `it reported SQLSTATE ${code}`);
  }
  const message = String((error as { message?: unknown } | undefined)?.message);
  return failure(causeOf(message, CAUSES_BY_MESSAGE) ?? socketCause(error));
}
