import type { OperationsOf } from '../operation';
import { EXAMPLE } from './shared';

const { installation_id, workspace_id, capability_id } = EXAMPLE;

const history = {
  method: 'GET',
  scopes: ['audit'],
  boundary: 'workspace',
  effect: 'read',
  errors: ['invalid_cursor'],
} as const;

export const AUDIT: OperationsOf<'listEvents' | 'watchEvents' | 'exportEvents' | 'explain'> = {
  listEvents: {
    ...history,
    summary: 'List events, oldest first',
    path: '/v1/events',
    scopes: ['read', 'audit'],
    example: { workspace_id },
  },
  watchEvents: {
    ...history,
    summary: 'Follow events in order, each once, from any sequence',
    path: '/v1/events/watch',
    format: 'sse',
    example: { after: 0 },
  },
  exportEvents: {
    ...history,
    summary: 'Export a page of events as CSV',
    path: '/v1/events/export',
    format: 'csv',
    example: { format: 'csv' },
  },
  explain: {
    ...history,
    summary: 'Explain a decision, now or at any moment in the past',
    method: 'POST',
    path: '/v1/authorize/explain',
    errors: [],
    example: { installation_id, workspace_id, capability_id },
  },
};
