import type { OperationsOf } from '../operation';
import { EXAMPLE } from './shared';

const { installation_id, workspace_id, capability_id, plugin_id } = EXAMPLE;

const question = {
  installation_id,
  workspace_id,
  capability_id,
  revision: 1,
  request_digest: 'request-7',
  method_digest: 'GET /tasks',
};

const router = { method: 'POST', scopes: ['authorize'], boundary: 'workspace' } as const;

export const AUTHORIZER: OperationsOf<'authorize' | 'authorizeBatch' | 'resolve'> = {
  authorize: {
    ...router,
    summary: 'Decide whether an installation may use a capability in a workspace',
    path: '/v1/authorize',
    effect: 'decide',
    errors: [],
    example: question,
  },
  authorizeBatch: {
    ...router,
    summary: 'Make up to 1,000 decisions from one state of the ledger',
    path: '/v1/authorize/batch',
    effect: 'decide',
    errors: [],
    example: { requests: [question] },
  },
  resolve: {
    ...router,
    summary: 'Find the installed release that may serve an operation in a workspace',
    path: '/v1/resolve',
    effect: 'read',
    errors: [
      'not_installed',
      'installation_disabled',
      'release_disabled',
      'capability_not_allowed',
    ],
    example: { workspace_id, plugin_id, version: '1.0.0', operation: 'list_tasks' },
  },
};
