export const INSTALLATION = '/v1/installations/{installation_id}';
export const APPROVAL = `${INSTALLATION}/approvals/{workspace_id}`;

/** Whoever acts on installations and approvals may read them too. */
export const STATE_READERS = ['read', 'audit', 'restrict', 'approve', 'install'] as const;

export const CAPABILITY_ERRORS = ['human_reserved', 'unsupported_capability'] as const;

export const REVISION_ERRORS = [
  'installation_not_found',
  'installation_tombstoned',
  'revision_conflict',
  'invalid_state',
] as const;

/** Values that the examples share, so that they tell one story. */
export const EXAMPLE = {
  installation_id: '6f1c0b1e-8d0a-4c55-9a43-2f6e4f0b7d11',
  workspace_id: 'acme',
  plugin_id: 'task-sync',
  capability_id: 'host.v2.read:tasks',
  manifest: 'id: task-sync\nversion: 1.0.0\ncapabilities:\n  api_read: [tasks]\n',
  manifest_digest: '5e31cbe3d06ba07264b61862b847ac386601f17c7f85e0248aac4bc68a1d9173',
};

export function because(reason: string, audit_id: string) {
  return { actor: 'workspace-admin', reason, audit_id };
}
