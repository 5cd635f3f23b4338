import type { ErrorCode } from './errors';
import type { Calls, Decision, Key } from './generated/messages';

export type OperationName = keyof Calls;
export type RequestOf<Name extends OperationName> = Calls[Name]['request'];
export type ResponseOf<Name extends OperationName> = Calls[Name]['response'];

export type Scope = Key['scopes'][number];
export const SCOPES: readonly [Scope, ...Scope[]] = [
  'authorize',
  'read',
  'audit',
  'restrict',
  'approve',
  'install',
  'admin',
];

export type DenyReason = Exclude<Decision['reason'], ''>;

/** Confines a call to one workspace, percent-encoded, as if its key were bound to it. */
export const WORKSPACE_HEADER = 'ledger-workspace';

/** What both transports, the OpenAPI document and the client know about one call. */
export interface Operation<Request = object> {
  readonly summary: string;
  readonly method: 'GET' | 'POST';
  /** Request fields in braces go in the path; the rest in the query (GET) or a JSON body (POST). */
  readonly path: string;
  /** The HTTP status of success, if not 200. */
  readonly status?: 200 | 201 | 202;
  /**
   * The HTTP body, if not the response as JSON. `text` and `csv` send its first field, with the
   * cursor in `Next-Cursor`; `lines` streams that field; `sse` streams events and heartbeats.
   */
  readonly format?: 'text' | 'csv' | 'lines' | 'sse';
  /** Any one of these admits a key. */
  readonly scopes: readonly [Scope, ...Scope[]];
  /**
   * `host` is forbidden to confined keys. `installation` is `host` for a host-wide installation;
   * for a workspace's own it is `workspace`, and the `approve` scope admits a key too.
   */
  readonly boundary: 'workspace' | 'installation' | 'host';
  /** `restrict` can only take authority away, `confer` can give it, `manage` is any other write. */
  readonly effect: 'decide' | 'read' | 'restrict' | 'confer' | 'manage';
  /** Its errors beyond those that any call, or any command, can give. */
  readonly errors: readonly ErrorCode[];
  readonly example: Request;
}

export type OperationsOf<Names extends OperationName> = {
  readonly [Name in Names]: Operation<RequestOf<Name>>;
};

export function writes({ effect }: Operation): boolean {
  return effect !== 'decide' && effect !== 'read';
}

export function pathFieldsOf({ path }: Operation): string[] {
  return path.match(/(?<=\{)\w+/g) ?? [];
}

/** The `x-agent` member of each operation in the OpenAPI document. */
export interface AgentMetadata {
  /** The scope that is meant for it; `scopes` lists all that admit a key. */
  readonly scope: Scope;
  readonly scopes: readonly Scope[];
  readonly boundary: 'workspace' | 'host';
  readonly writes: boolean;
  /** What a caller must supply so that the change can be checked and retried. */
  readonly review: {
    readonly revision: 'required' | 'optional' | 'none';
    readonly audit_id: boolean;
  };
  /** Why it is never offered to an agent, or null if it may be. */
  readonly excluded: string | null;
}
