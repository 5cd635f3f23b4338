import { randomUUID } from 'node:crypto';
import type { Installation, OperationName } from '#api';
import { overHttp, type CallOptions, type Endpoint, type Json } from './transports';

export const READ_TASKS = 'host.v2.read:tasks';
export const WRITE_TASKS = 'host.v2.write:tasks';

/** The fields that every command needs, with a new audit id. */
export function why(): { actor: string; reason: string; audit_id: string } {
  return { actor: 'operator', reason: 'a test', audit_id: randomUUID() };
}

export function manifestText({
  id = `plugin-${randomUUID()}`,
  version = '1.0.0',
  read = ['tasks'],
  write = ['tasks'],
} = {}): string {
  return JSON.stringify({ id, version, capabilities: { api_read: read, api_write: write } });
}

/** A call over HTTP that must succeed. Gives its body. */
export async function ok(
  ledger: Endpoint,
  name: OperationName,
  request?: Json,
  options?: CallOptions,
): Promise<Json> {
  const { code, body } = await overHttp(ledger, name, request, options);
  if (code) throw new Error(`${name} was refused with ${code}: ${body.detail}`);
  return body;
}

export async function installPlugin(
  ledger: Endpoint,
  manifest = manifestText(),
): Promise<Installation> {
  return (await ok(ledger, 'install', { ...why(), manifest })).installation;
}

/** A first grant of all that the installation declares. */
export function grantRequest(
  installation: Installation,
  workspace_id: string,
  changes: Json = {},
): Json {
  const {
    installation_id,
    manifest_digest,
    declared_capability_ids: capability_ids,
  } = installation;
  return {
    ...why(),
    installation_id,
    workspace_id,
    expected_revision: 0,
    manifest_digest,
    capability_ids,
    ...changes,
  };
}

export function question(
  { installation_id }: { installation_id: string },
  workspace_id: string,
  changes: Json = {},
): Json {
  return {
    installation_id,
    workspace_id,
    capability_id: READ_TASKS,
    revision: 1,
    request_digest: 'req',
    method_digest: 'method',
    ...changes,
  };
}
