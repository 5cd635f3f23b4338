import {
  by,
  does,
  GRANTED,
  ID,
  INSTALLED,
  key,
  manifest,
  READ_USERS,
  refuses,
  type Scenarios,
} from './steps';

const HUGE = 'x'.repeat(1024 * 1024);
const WRONG = { expected_revision: 7, manifest_digest: 'another', capability_ids: [READ_USERS] };
const NOWHERE = { ...WRONG, installation_id: 'never-installed' };

export const ERROR_ORDER: Scenarios = {
  'a call with many faults gets the error of the first row, down to the last': [
    key('reader', ['read']),
    ...INSTALLED,
    does('grant', { audit_id: '$once' }),
    { ...refuses('grant', { ...NOWHERE, reason: HUGE }, 'unauthenticated'), token: null },
    ...by('reader', refuses('grant', { ...NOWHERE, reason: HUGE }, 'forbidden')),
    refuses('grant', { ...NOWHERE, reason: HUGE }, 'too_large'),
    refuses('grant', { ...NOWHERE, reason: '' }, 'invalid_request'),
    refuses('grant', { ...NOWHERE, capability_ids: ['merge'] }, 'human_reserved'),
    refuses('grant', { ...NOWHERE, capability_ids: ['state'] }, 'unsupported_capability'),
    refuses('grant', { ...NOWHERE, audit_id: '$once' }, 'installation_not_found'),
    refuses('grant', { ...WRONG, audit_id: '$once' }, 'audit_id_conflict'),
    refuses('grant', WRONG, 'revision_conflict', { current_revision: 1 }),
    refuses('upgradeReview', { ...WRONG, workspace_id: '$other' }, 'approval_not_found'),
    refuses('upgradeReview', WRONG, 'revision_conflict'),
    refuses('upgradeReview', { ...WRONG, expected_revision: 1 }, 'invalid_state'),
    refuses('grant', { ...WRONG, expected_revision: 1 }, 'manifest_digest_mismatch'),
    refuses(
      'grant',
      { expected_revision: 1, capability_ids: [READ_USERS] },
      'undeclared_capability',
    ),
    does('tombstone'),
    refuses('grant', { ...WRONG, audit_id: '$once' }, 'audit_id_conflict'),
    refuses('upgradeReview', { ...WRONG, workspace_id: '$other' }, 'installation_tombstoned'),
  ],
  'a revoked approval outranks a list that is no subset': [
    ...GRANTED,
    does('revoke'),
    refuses('narrow', { capability_ids: [READ_USERS] }, 'revision_conflict'),
    refuses('narrow', { expected_revision: 2, capability_ids: [READ_USERS] }, 'invalid_state'),
  ],
  'a bad manifest outranks all that is stored': [
    ...INSTALLED,
    does('tombstone', { audit_id: '$once' }),
    refuses(
      'upgrade',
      { installation_id: 'never-installed', manifest: 'id: [' },
      'invalid_manifest',
    ),
    refuses(
      'upgrade',
      { audit_id: '$once', manifest: manifest('1.0.0', {}, '$other') },
      'invalid_manifest',
    ),
    refuses('install', { manifest: 'id: no-version' }, 'invalid_manifest', {
      detail: expect.stringContaining('version'),
    }),
  ],
  'an expiry in the past outranks all that is stored': [
    ...INSTALLED,
    does('tombstone', { audit_id: '$once' }),
    refuses('grant', { audit_id: '$once', expires_at: '2001-01-01T00:00:00Z' }, 'invalid_request'),
  ],
  "a workspace's install checks the workspace, the release, the slot and then the list": [
    refuses('installInWorkspace', { capability_ids: ['merge'] }, 'human_reserved'),
    refuses('installInWorkspace', { capability_ids: [READ_USERS] }, 'workspace_not_found'),
    does('createWorkspace'),
    refuses('installInWorkspace', { capability_ids: [READ_USERS] }, 'release_not_found'),
    does('publishRelease'),
    refuses('installInWorkspace', { capability_ids: [READ_USERS] }, 'undeclared_capability'),
    does('installInWorkspace', { audit_id: '$once' }),
    refuses(
      'installInWorkspace',
      { audit_id: '$once', version_constraint: '9' },
      'release_not_found',
    ),
    refuses('installInWorkspace', { audit_id: '$once', capability_ids: [] }, 'audit_id_conflict'),
    refuses('installInWorkspace', { capability_ids: [READ_USERS] }, 'already_installed', {
      installation_id: ID,
    }),
  ],
  'every command needs an actor, a reason and an audit id, and names the one it lacks': [
    ...GRANTED,
    ...(
      ['install', 'revoke', 'tombstone', 'createWorkspace', 'publishRelease', 'createKey'] as const
    ).flatMap((call) =>
      ['actor', 'reason', 'audit_id'].map((field) =>
        refuses(call, { [field]: undefined }, 'invalid_request', {
          detail: expect.stringContaining(field),
        }),
      ),
    ),
  ],
  'what does not exist is not found': [
    ...(['getInstallation', 'getApproval', 'revoke', 'disable', 'tombstone'] as const).map((call) =>
      refuses(call, { installation_id: 'never-installed' }, 'installation_not_found'),
    ),
    refuses('getWorkspace', {}, 'workspace_not_found'),
    refuses('listWorkspaceInstallations', {}, 'workspace_not_found'),
    refuses('disableRelease', {}, 'release_not_found'),
    refuses('revokeKey', { key_id: 'never-minted' }, 'key_not_found'),
    refuses('rebuildProjection', { name: 'unknown' }, 'projection_not_found'),
  ],
};
