import type { IncomingMessage } from 'node:http';
import type { PluginIdentity } from 'approval-ledger/nest';

/**
 * This example believes the headers, so that curl can play the plugin. A real host must take the
 * installation from the plugin's credential, or one plugin could use another's approval.
 */
export function identifyPlugin({ headers }: IncomingMessage): PluginIdentity | undefined {
  const { 'x-installation': installation_id, 'x-workspace': workspace_id } = headers;
  if (typeof installation_id !== 'string' || typeof workspace_id !== 'string') return undefined;
  return { installation_id, workspace_id, revision: Number(headers['x-revision']) };
}
