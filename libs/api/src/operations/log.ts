import type { OperationsOf } from '../operation';

const log = {
  method: 'GET',
  scopes: ['audit'],
  boundary: 'host',
  effect: 'read',
  errors: [],
} as const;

export const LOG: OperationsOf<
  'readLog' | 'getCheckpoint' | 'getVerifierKey' | 'proveInclusion' | 'proveConsistency'
> = {
  readLog: {
    ...log,
    summary: 'Stream the ledger itself as JSON Lines, exactly as stored',
    path: '/v1/log/entries',
    format: 'lines',
    errors: ['invalid_cursor'],
    example: { after: 0 },
  },
  getCheckpoint: {
    ...log,
    summary: 'Get a signed checkpoint that covers every command answered so far',
    path: '/v1/log/checkpoint',
    format: 'text',
    example: {},
  },
  getVerifierKey: {
    ...log,
    summary: 'Get the public key that checkpoints verify with',
    path: '/v1/log/key',
    example: {},
  },
  proveInclusion: {
    ...log,
    summary: 'Prove that an event is in the tree of a given size',
    path: '/v1/log/inclusion',
    example: { sequence: 1, size: 2 },
  },
  proveConsistency: {
    ...log,
    summary: 'Prove that an older tree is a prefix of a newer one',
    path: '/v1/log/consistency',
    example: { from: 1, to: 2 },
  },
};
