import { randomUUID } from 'node:crypto';
import { OPERATIONS, type OperationName } from '#api';
import { grantRequest, installPlugin, manifestText, ok, why } from '../../support/examples';
import type { Endpoint, Json } from '../../support/transports';

const IN_CATALOG: OperationName[] = [
  'disableRelease',
  'getWorkspace',
  'installInWorkspace',
  'listWorkspaceInstallations',
  'resolve',
];

/**
 * An operation's example, with ids of its own and a ledger made ready for it. It would succeed, so
 * a refusal of a changed copy is due to the change.
 */
export async function validRequest(ledger: Endpoint, name: OperationName): Promise<Json> {
  const plugin_id = `plugin-${randomUUID()}`;
  const workspace_id = `workspace-${randomUUID()}`;
  const manifest = manifestText({ id: plugin_id });
  const own: Json = { ...why(), plugin_id, workspace_id, manifest };
  const send = (step: OperationName, changes: Json = {}) =>
    ok(ledger, step, { ...filled(OPERATIONS[step].example, { ...own, ...why() }), ...changes });

  if (IN_CATALOG.includes(name)) {
    await send('createWorkspace');
    await send('publishRelease');
    if (name === 'resolve') await send('installInWorkspace');
  } else if (name === 'revokeKey') {
    own.key_id = (await send('createKey')).key.key_id;
  } else if (name !== 'install' && name !== 'createWorkspace') {
    const installation = await installPlugin(ledger, manifest);
    own.installation_id = installation.installation_id;
    own.manifest_digest = installation.manifest_digest;
    if (name !== 'grant') await ok(ledger, 'grant', grantRequest(installation, workspace_id));
  }
  if (name === 'enable') own.expected_revision = (await send('disable')).installation.revision;
  if (name === 'upgradeReview') {
    const changed = manifestText({ id: plugin_id, version: '2.0.0', write: [] });
    const { installation } = await send('upgrade', { manifest: changed });
    own.manifest_digest = installation.manifest_digest;
  }
  if (name === 'upgrade') own.manifest = manifestText({ id: plugin_id, version: '2.0.0' });
  own.requests = [filled(OPERATIONS.authorize.example, own)];
  return filled(OPERATIONS[name].example, own);
}

function filled(example: object, values: Json): Json {
  return Object.fromEntries(
    Object.entries(example).map(([field, value]) => [field, values[field] ?? value]),
  );
}
