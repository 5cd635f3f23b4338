import {
  allows,
  approvalIs,
  CHANGED_DIGEST,
  denies,
  DIGEST,
  does,
  GRANTED,
  ID,
  INSTALLED,
  manifest,
  READ,
  READ_USERS,
  refuses,
  WRITE,
  type Scenarios,
} from './steps';

const CHANGES = {
  added: [READ_USERS],
  removed: [WRITE],
  fenced_added: [],
  fenced_removed: [],
  approvals_to_review: 1,
};

export const UPGRADES: Scenarios = {
  'an upgrade to another digest keeps the id, touches no approval, and denies until a review': [
    ...GRANTED,
    does(
      'upgrade',
      {},
      {
        changes: CHANGES,
        installation: { installation_id: ID, version: '2.0.0', manifest_digest: CHANGED_DIGEST },
      },
    ),
    approvalIs({
      state: 'active',
      revision: 1,
      manifest_digest: DIGEST,
      capability_ids: [READ, WRITE],
      effective_capability_ids: [],
      requires_review: true,
      review: { added: [READ_USERS], removed: [WRITE], carried_over: [READ] },
    }),
    denies('unavailable_capability'),
    does(
      'upgradeReview',
      { capability_ids: [READ, READ_USERS] },
      {
        approval: {
          revision: 2,
          manifest_digest: CHANGED_DIGEST,
          requires_review: false,
          review: null,
          effective_capability_ids: [READ, READ_USERS],
        },
      },
    ),
    allows({ revision: 2, capability_id: READ_USERS }),
  ],
  'an upgrade that keeps the digest needs no review, and reports what is newly fenced': [
    does('install', { manifest: manifest('1.0.0', { state: true }) }),
    does('grant'),
    does(
      'upgrade',
      { manifest: manifest('1.1.0', { secrets: true }) },
      {
        changes: {
          added: [],
          removed: [],
          fenced_added: ['secrets'],
          fenced_removed: ['state'],
          approvals_to_review: 0,
        },
      },
    ),
    allows(),
    refuses('upgradeReview', {}, 'invalid_state'),
  ],
  'a dry run reports the changes, stores nothing and leaves its audit id free': [
    ...GRANTED,
    does('upgrade', { dry_run: true, audit_id: '$once' }, { changes: CHANGES }),
    does('getInstallation', {}, { installation: { version: '1.0.0', revision: 1 } }),
    allows(),
    refuses('upgrade', { dry_run: true, expected_revision: 5 }, 'revision_conflict'),
    does('upgrade', { audit_id: '$once' }, { changes: CHANGES }),
  ],
  'a rollback clears the review of unreviewed approvals, and sets it on reviewed ones': [
    ...GRANTED,
    does('grant', { workspace_id: '$other' }),
    does('upgrade', {}, { changes: { approvals_to_review: 2 } }),
    does('upgradeReview', { workspace_id: '$other' }),
    does(
      'upgrade',
      { expected_revision: 2, manifest: manifest() },
      { changes: { added: [WRITE], removed: [READ_USERS], approvals_to_review: 1 } },
    ),
    approvalIs({ revision: 1, requires_review: false, review: null }),
    allows(),
    approvalIs({ requires_review: true }, { workspace_id: '$other' }),
    denies('unavailable_capability', { workspace_id: '$other', revision: 2 }),
  ],
  'a revoked or tombstoned approval never requires review': [
    ...GRANTED,
    does('grant', { workspace_id: '$other' }),
    does('revoke'),
    does('upgrade', {}, { changes: { approvals_to_review: 1 } }),
    approvalIs({ state: 'revoked', requires_review: false, review: null }),
    refuses('upgradeReview', { expected_revision: 2 }, 'invalid_state'),
    does('tombstone'),
    approvalIs({ state: 'tombstoned', requires_review: false }, { workspace_id: '$other' }),
  ],
  'a review must name the installed digest, and only what it declares': [
    ...GRANTED,
    does('upgrade'),
    refuses('upgradeReview', { manifest_digest: DIGEST }, 'manifest_digest_mismatch'),
    refuses('upgradeReview', { capability_ids: [WRITE] }, 'undeclared_capability'),
    refuses('upgradeReview', { capability_ids: ['deploy'] }, 'human_reserved'),
  ],
  'a narrow keeps the digest, so it is no way around a review; a new grant is a review': [
    ...GRANTED,
    does('upgrade'),
    does('narrow', {}, { approval: { manifest_digest: DIGEST, requires_review: true } }),
    denies('unavailable_capability', { revision: 2 }),
    does(
      'grant',
      { expected_revision: 2, capability_ids: [READ] },
      { approval: { requires_review: false } },
    ),
    allows({ revision: 3 }),
  ],
  'an upgrade must be of the same plugin': [
    ...INSTALLED,
    refuses('upgrade', { manifest: manifest('2.0.0', {}, '$other') }, 'invalid_manifest'),
  ],
};
