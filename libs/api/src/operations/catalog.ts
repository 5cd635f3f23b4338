import type { OperationsOf } from '../operation';
import { because, CAPABILITY_ERRORS, EXAMPLE } from './shared';

const { plugin_id, manifest, capability_id } = EXAMPLE;

export const CATALOG: OperationsOf<'publishRelease' | 'disableRelease' | 'listReleases'> = {
  publishRelease: {
    summary: 'Publish a version of a plugin, which then never changes',
    method: 'POST',
    path: '/v1/releases',
    status: 201,
    scopes: ['install'],
    boundary: 'host',
    effect: 'manage',
    errors: ['invalid_manifest', ...CAPABILITY_ERRORS, 'already_exists', 'undeclared_capability'],
    example: {
      manifest,
      operations: { list_tasks: [capability_id] },
      ...because('First release', 'publish-1'),
    },
  },
  disableRelease: {
    summary: 'Withdraw a release for good, denying the installations pinned to it',
    method: 'POST',
    path: '/v1/releases/{plugin_id}/{version}/disable',
    scopes: ['install', 'restrict'],
    boundary: 'host',
    effect: 'restrict',
    errors: ['release_not_found', 'invalid_state'],
    example: { plugin_id, version: '1.0.0', ...because('Leaks task titles', 'withdraw-1') },
  },
  listReleases: {
    summary: 'List releases in the order that they were published',
    method: 'GET',
    path: '/v1/releases',
    scopes: ['read', 'audit', 'approve', 'install'],
    boundary: 'workspace',
    effect: 'read',
    errors: ['invalid_cursor'],
    example: { plugin_id },
  },
};
