import type { ErrorCode, OperationName } from '#api';
import { manifestText, ok, READ_TASKS, why } from '../../support/examples';
import type { CallOptions, Endpoint, Json } from '../../support/transports';
import { validRequest } from './valid-requests';

export type Provocation = [name: OperationName, request: Json, options?: CallOptions];

/** These take more than a request. */
type Circumstantial = 'not_found' | 'overloaded' | 'ledger_unavailable';

/** For each error, prepares the ledger and gives a call that meets it. @param token Lacks `admin`. */
export function provocations(
  ledger: Endpoint,
  token: string,
): Record<Exclude<ErrorCode, Circumstantial>, () => Promise<Provocation>> {
  const changed =
    (name: OperationName, changes: Json, options: CallOptions = { token }) =>
    async (): Promise<Provocation> => [
      name,
      { ...(await validRequest(ledger, name)), ...changes },
      options,
    ];
  const after =
    (name: OperationName, prepare: (request: Json) => Promise<unknown>, changes: Json = {}) =>
    async (): Promise<Provocation> => {
      const request = await validRequest(ledger, name);
      await prepare(request);
      return [name, { ...request, ...changes }, { token }];
    };
  const repeated = (name: OperationName, changes: Json) =>
    after(name, (request) => ok(ledger, name, request), changes);
  const stop = (name: OperationName, { installation_id }: Json) =>
    ok(ledger, name, { ...why(), installation_id });

  return {
    unauthenticated: changed('listKeys', {}, { headers: { authorization: `Basic ${token}` } }),
    forbidden: changed('listKeys', {}),
    too_large: changed('install', { manifest: 'x'.repeat(1024 * 1024) }),
    invalid_request: changed('grant', { reason: ' ' }),
    invalid_manifest: changed('install', { manifest: '{' }),
    invalid_cursor: changed('listEvents', { cursor: token }),
    human_reserved: changed('grant', { capability_ids: ['host.v2.write:merge'] }),
    unsupported_capability: changed('grant', { capability_ids: ['host.v2.read:*'] }),
    installation_not_found: changed('grant', { installation_id: 'none' }),
    workspace_not_found: changed('getWorkspace', { workspace_id: 'none' }),
    release_not_found: changed('disableRelease', { version: '9.0.0' }),
    // A token where its key's id belongs is an easy slip.
    key_not_found: changed('revokeKey', { key_id: token }, {}),
    projection_not_found: changed('rebuildProjection', { name: 'none' }, {}),
    audit_id_conflict: repeated('grant', { reason: 'another' }),
    installation_tombstoned: after('grant', (request) => stop('tombstone', request)),
    already_installed: repeated('install', why()),
    already_exists: repeated('createWorkspace', why()),
    approval_not_found: changed('revoke', { workspace_id: 'none' }),
    revision_conflict: changed('grant', { expected_revision: 7 }),
    invalid_state: repeated('revoke', why()),
    manifest_digest_mismatch: changed('grant', { manifest_digest: '0'.repeat(64) }),
    undeclared_capability: changed('grant', { capability_ids: ['host.v2.read:users'] }),
    not_a_subset: changed('narrow', { capability_ids: [READ_TASKS, 'host.v2.read:users'] }),
    not_installed: changed('resolve', { version: '9.0.0' }),
    installation_disabled: after('resolve', async (request) =>
      stop('disable', (await ok(ledger, 'resolve', request)).installation),
    ),
    release_disabled: after('resolve', ({ plugin_id, version }) =>
      ok(ledger, 'disableRelease', { ...why(), plugin_id, version }),
    ),
    capability_not_allowed: changed('resolve', { operation: 'unlisted' }),
    internal: changed('install', { manifest: manifestText({ id: 'provoke-a-failure' }) }),
  };
}
