/**
 * Every error, with its status on each transport. When several apply, the first wins, except that
 * `ledger_unavailable` comes before anything that depends on stored state.
 */
export const ERRORS = {
  unauthenticated: error(401, 'UNAUTHENTICATED', 'The token is missing or not valid'),
  forbidden: error(403, 'PERMISSION_DENIED', 'The key may not do this'),
  too_large: error(413, 'RESOURCE_EXHAUSTED', 'The request is past a size limit'),
  invalid_request: error(400, 'INVALID_ARGUMENT', 'A field is missing, unknown or not valid'),
  invalid_manifest: error(400, 'INVALID_ARGUMENT', 'The manifest cannot be used'),
  invalid_cursor: error(400, 'INVALID_ARGUMENT', 'The cursor does not fit this call'),
  human_reserved: error(400, 'INVALID_ARGUMENT', 'The capability is reserved for humans'),
  unsupported_capability: error(400, 'INVALID_ARGUMENT', 'The capability is not an exact one'),
  not_found: error(404, 'UNIMPLEMENTED', 'There is no such route'),
  installation_not_found: error(404, 'NOT_FOUND', 'There is no such installation'),
  workspace_not_found: error(404, 'NOT_FOUND', 'There is no such workspace'),
  release_not_found: error(404, 'NOT_FOUND', 'There is no such release'),
  key_not_found: error(404, 'NOT_FOUND', 'There is no such key'),
  projection_not_found: error(404, 'NOT_FOUND', 'There is no such projection'),
  audit_id_conflict: error(409, 'ALREADY_EXISTS', 'The audit id names a different command'),
  installation_tombstoned: error(409, 'FAILED_PRECONDITION', 'The plugin was uninstalled'),
  already_installed: error(409, 'ALREADY_EXISTS', 'The plugin is already installed'),
  already_exists: error(409, 'ALREADY_EXISTS', 'The workspace or release already exists'),
  approval_not_found: error(404, 'NOT_FOUND', 'There is no such approval'),
  revision_conflict: error(409, 'ABORTED', 'The expected revision is not the current one'),
  invalid_state: error(409, 'FAILED_PRECONDITION', 'The command does not apply in this state'),
  manifest_digest_mismatch: error(409, 'FAILED_PRECONDITION', 'Another manifest is installed'),
  undeclared_capability: error(400, 'INVALID_ARGUMENT', 'The manifest does not declare it'),
  not_a_subset: error(400, 'INVALID_ARGUMENT', 'The list is not a strict subset'),
  not_installed: error(404, 'NOT_FOUND', 'That version is not installed in the workspace'),
  installation_disabled: error(403, 'PERMISSION_DENIED', 'The installation is disabled'),
  release_disabled: error(403, 'PERMISSION_DENIED', 'The pinned release is disabled'),
  capability_not_allowed: error(403, 'PERMISSION_DENIED', 'The operation is not approved'),
  overloaded: error(429, 'RESOURCE_EXHAUSTED', 'Too many calls are waiting'),
  ledger_unavailable: error(503, 'UNAVAILABLE', 'The ledger cannot be shown to be current'),
  internal: error(500, 'INTERNAL', 'The service failed'),
};

export type ErrorCode = keyof typeof ERRORS;

/** The errors after which the same call, with the same audit id, should be sent again. */
export const RETRYABLE: readonly ErrorCode[] = ['overloaded', 'ledger_unavailable'];

export interface ProblemFacts {
  /** With `revision_conflict`. */
  current_revision?: number;
  /** With `already_installed`: the current installation. */
  installation_id?: string;
}

/** An RFC 9457 problem document. */
export interface Problem extends ProblemFacts {
  type: string;
  title: string;
  status: number;
  code: ErrorCode;
  detail: string;
}

export function problemOf(code: ErrorCode, detail: string, facts?: ProblemFacts): Problem {
  const { http, title } = ERRORS[code];
  return { type: `urn:approval-ledger:error:${code}`, title, status: http, code, detail, ...facts };
}

function error<const GrpcStatus>(http: number, grpc: GrpcStatus, title: string) {
  return { http, grpc, title };
}
