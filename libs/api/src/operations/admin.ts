import { SCOPES, type OperationsOf } from '../operation';
import { because } from './shared';

const change = { method: 'POST', scopes: ['admin'], boundary: 'host', effect: 'manage' } as const;
const read = { ...change, method: 'GET', effect: 'read', errors: [], example: {} } as const;

export const ADMIN: OperationsOf<
  | 'createKey'
  | 'revokeKey'
  | 'listKeys'
  | 'getCaller'
  | 'listProjections'
  | 'rebuildProjection'
  | 'getMetrics'
> = {
  createKey: {
    ...change,
    summary: 'Mint an API key, no wider or longer-lived than the one that asks',
    path: '/v1/keys',
    status: 201,
    effect: 'confer',
    errors: [],
    example: { name: 'plugin-host', scopes: ['authorize'], ...because('New host', 'key-1') },
  },
  revokeKey: {
    ...change,
    summary: 'Revoke an API key, at once on every replica',
    path: '/v1/keys/{key_id}/revoke',
    errors: ['key_not_found', 'invalid_state'],
    example: {
      key_id: '0b9d7c52-3c1e-4f0a-8a77-5d2c9e61f4a8',
      ...because('Host retired', 'revoke-key-1'),
    },
  },
  listKeys: {
    ...read,
    summary: 'List API keys, oldest first',
    path: '/v1/keys',
    errors: ['invalid_cursor'],
  },
  getCaller: {
    ...read,
    summary: 'Describe the key that sends this call',
    path: '/v1/caller',
    scopes: SCOPES,
    boundary: 'workspace',
  },
  listProjections: { ...read, summary: "List this replica's projections", path: '/v1/projections' },
  rebuildProjection: {
    ...change,
    summary: "Start rebuilding one of this replica's projections from the store, while it serves",
    path: '/v1/projections/{name}/rebuild',
    status: 202,
    errors: ['projection_not_found'],
    example: { name: 'history' },
  },
  getMetrics: {
    ...read,
    summary: "Get this replica's Prometheus metrics",
    path: '/metrics',
    format: 'text',
  },
};
