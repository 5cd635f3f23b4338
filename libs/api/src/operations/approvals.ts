import type { OperationsOf } from '../operation';
import {
  APPROVAL,
  because,
  CAPABILITY_ERRORS,
  EXAMPLE,
  REVISION_ERRORS,
  STATE_READERS,
} from './shared';

const { installation_id, workspace_id, manifest_digest, capability_id } = EXAMPLE;
const pair = { installation_id, workspace_id };
const approved = { ...pair, manifest_digest, capability_ids: [capability_id] };

const change = { method: 'POST', boundary: 'workspace' } as const;
const confer = { ...change, scopes: ['approve'], effect: 'confer' } as const;
const restrict = { ...change, scopes: ['restrict'], effect: 'restrict' } as const;
const read = {
  method: 'GET',
  scopes: STATE_READERS,
  boundary: 'workspace',
  effect: 'read',
} as const;

const CONFER_ERRORS = [
  ...CAPABILITY_ERRORS,
  ...REVISION_ERRORS,
  'manifest_digest_mismatch',
  'undeclared_capability',
] as const;

export const APPROVALS: OperationsOf<
  'grant' | 'narrow' | 'revoke' | 'upgradeReview' | 'getApproval' | 'listApprovals'
> = {
  grant: {
    ...confer,
    summary: 'Approve capabilities in a workspace, replacing any earlier approval',
    path: `${APPROVAL}/grant`,
    errors: [...CONFER_ERRORS, 'workspace_not_found'],
    example: { ...approved, expected_revision: 0, ...because('Needed for sync', 'grant-1') },
  },
  narrow: {
    ...restrict,
    summary: 'Keep a strict subset of an approval',
    path: `${APPROVAL}/narrow`,
    errors: [...CAPABILITY_ERRORS, ...REVISION_ERRORS, 'approval_not_found', 'not_a_subset'],
    example: {
      ...pair,
      expected_revision: 1,
      capability_ids: [],
      ...because('Unused', 'narrow-1'),
    },
  },
  revoke: {
    ...restrict,
    summary: 'Revoke an approval',
    path: `${APPROVAL}/revoke`,
    errors: [...REVISION_ERRORS, 'approval_not_found'],
    example: { ...pair, ...because('The trial ended', 'revoke-1') },
  },
  upgradeReview: {
    ...confer,
    summary: 'Bind an approval that requires review to the installed manifest',
    path: `${APPROVAL}/upgrade-review`,
    errors: [...CONFER_ERRORS, 'approval_not_found'],
    example: { ...approved, expected_revision: 1, ...because('Read the changes', 'review-1') },
  },
  getApproval: {
    ...read,
    summary: "Get an installation's approval in a workspace",
    path: APPROVAL,
    errors: ['installation_not_found', 'approval_not_found'],
    example: pair,
  },
  listApprovals: {
    ...read,
    summary: 'List who may do what, now or at any moment in the past',
    path: '/v1/approvals',
    errors: ['invalid_cursor'],
    example: { workspace_id },
  },
};
