import type { OperationsOf } from '../operation';
import { because, CAPABILITY_ERRORS, EXAMPLE, STATE_READERS } from './shared';

const { workspace_id, plugin_id, capability_id } = EXAMPLE;

const create = { method: 'POST', status: 201, scopes: ['approve'], boundary: 'workspace' } as const;
const read = {
  method: 'GET',
  boundary: 'workspace',
  effect: 'read',
  example: { workspace_id },
} as const;

export const WORKSPACES: OperationsOf<
  'createWorkspace' | 'getWorkspace' | 'installInWorkspace' | 'listWorkspaceInstallations'
> = {
  createWorkspace: {
    ...create,
    summary: 'Register a workspace, owned by the actor',
    path: '/v1/workspaces',
    effect: 'confer',
    errors: ['already_exists'],
    example: { workspace_id, ...because('New customer', 'workspace-1') },
  },
  getWorkspace: {
    ...read,
    summary: 'Get a registered workspace',
    path: '/v1/workspaces/{workspace_id}',
    scopes: ['read', 'audit', 'approve'],
    errors: ['workspace_not_found'],
  },
  installInWorkspace: {
    ...create,
    summary: 'Pin the highest release in a range to a workspace, and approve it there',
    path: '/v1/workspaces/{workspace_id}/installations',
    effect: 'confer',
    errors: [
      ...CAPABILITY_ERRORS,
      'workspace_not_found',
      'release_not_found',
      'already_installed',
      'undeclared_capability',
    ],
    example: {
      workspace_id,
      plugin_id,
      version_constraint: '^1.0.0',
      capability_ids: [capability_id],
      ...because('Needed for sync', 'workspace-install-1'),
    },
  },
  listWorkspaceInstallations: {
    ...read,
    summary: "List a workspace's own installations, oldest first",
    path: '/v1/workspaces/{workspace_id}/installations',
    scopes: STATE_READERS,
    errors: ['invalid_cursor', 'workspace_not_found'],
  },
};
