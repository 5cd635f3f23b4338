import {
  allows,
  approvalIs,
  CHANGED_DIGEST,
  denies,
  DIGEST,
  does,
  GRANTED,
  hoursPass,
  ID,
  INSTALLED,
  lists,
  named,
  READ,
  READ_USERS,
  refuses,
  replays,
  WRITE,
  type Scenarios,
} from './steps';

const RESERVED = [
  'merge',
  'deploy',
  'release',
  'rewrite_history',
  'cross_workspace',
  'secret_scope_expand',
];
const INEXACT = [
  'tasks',
  'api_read:tasks',
  'host.v1.read:tasks',
  'host.v2.read:*',
  'host.v2.read:Tasks',
  'host.v2.read:',
  'host.v2.admin:tasks',
  'host.v2.read:a:merge',
];

export const APPROVALS: Scenarios = {
  'a first grant stores its list without repeats, in byte order, at revision 1': [
    ...INSTALLED,
    named(
      'first',
      does(
        'grant',
        { capability_ids: [WRITE, READ, WRITE], actor: 'owner-1' },
        {
          approval: {
            installation_id: ID,
            workspace_id: '$ws',
            revision: 1,
            manifest_digest: DIGEST,
            capability_ids: [READ, WRITE],
            state: 'active',
            requires_review: false,
            review: null,
            effective_capability_ids: [READ, WRITE],
            actor: 'owner-1',
            expires_at: null,
          },
        },
      ),
    ),
    approvalIs('$first.approval'),
  ],
  'a pair has one current approval, which a later grant replaces': [
    ...INSTALLED,
    named('first', does('grant', { capability_ids: [READ] })),
    hoursPass(1),
    does(
      'grant',
      { expected_revision: 1, capability_ids: [WRITE] },
      {
        approval: {
          revision: 2,
          capability_ids: [WRITE],
          created_at: '$first.approval.created_at',
        },
      },
    ),
    lists('listApprovals', { installation_id: ID }, 'revision', [2]),
    denies('undeclared_capability', { revision: 2 }),
    allows({ revision: 2, capability_id: WRITE }),
  ],
  'an approval may be empty, and then allows nothing': [
    ...INSTALLED,
    does('grant', { capability_ids: [] }, { approval: { state: 'active', capability_ids: [] } }),
    denies('undeclared_capability'),
  ],
  "a grant is refused unless its digest is the installed manifest's, which declares all of it": [
    ...INSTALLED,
    refuses('grant', { manifest_digest: CHANGED_DIGEST }, 'manifest_digest_mismatch'),
    refuses('grant', { manifest_digest: DIGEST.toUpperCase() }, 'manifest_digest_mismatch'),
    refuses('grant', { capability_ids: [READ, READ_USERS] }, 'undeclared_capability', {
      detail: expect.stringContaining(READ_USERS),
    }),
    refuses('getApproval', {}, 'approval_not_found'),
  ],
  'a grant is refused if it holds a reserved, malformed or inexact capability': [
    ...INSTALLED,
    ...RESERVED.flatMap((name) => [name, `host.v2.write:${name}`]).map((id) =>
      refuses('grant', { capability_ids: [READ, id] }, 'human_reserved'),
    ),
    ...['', ` ${READ}`, `${READ}\n`, 'a\0b'].map((id) =>
      refuses('grant', { capability_ids: [id] }, 'invalid_request'),
    ),
    ...INEXACT.map((id) =>
      refuses('grant', { capability_ids: [READ, id] }, 'unsupported_capability'),
    ),
  ],
  'a write at another revision conflicts, and leaves the approval as it was': [
    ...INSTALLED,
    refuses('grant', { expected_revision: 1 }, 'revision_conflict', { current_revision: 0 }),
    named('first', does('grant')),
    ...(['grant', 'narrow', 'revoke', 'upgradeReview'] as const).flatMap((call) =>
      [0, 2].map((expected_revision) =>
        refuses(call, { expected_revision }, 'revision_conflict', { current_revision: 1 }),
      ),
    ),
    approvalIs('$first.approval'),
  ],
  'an absent expected_revision is not 0, and only an emergency stop may leave it out': [
    ...GRANTED,
    ...(['grant', 'narrow', 'upgradeReview', 'upgrade', 'enable'] as const).map((call) =>
      refuses(call, { expected_revision: undefined }, 'invalid_request', {
        detail: expect.stringContaining('expected_revision'),
      }),
    ),
    does('revoke', { expected_revision: undefined }),
    does('disable', { expected_revision: undefined }),
    does('tombstone', { expected_revision: undefined }),
  ],
  'a narrow keeps a strict subset, down to nothing': [
    ...GRANTED,
    refuses('narrow', { capability_ids: [READ, WRITE] }, 'not_a_subset'),
    refuses('narrow', { capability_ids: [READ_USERS] }, 'not_a_subset'),
    does(
      'narrow',
      { capability_ids: [READ, READ] },
      { approval: { revision: 2, capability_ids: [READ] } },
    ),
    allows({ revision: 2 }),
    denies('undeclared_capability', { revision: 2, capability_id: WRITE }),
    refuses('narrow', { expected_revision: 2, capability_ids: [WRITE] }, 'not_a_subset'),
    does('narrow', { expected_revision: 2, capability_ids: [] }),
    refuses('narrow', { expected_revision: 3, capability_ids: [] }, 'not_a_subset'),
  ],
  'only a new grant changes a revoked approval': [
    ...GRANTED,
    does(
      'revoke',
      { expected_revision: 1 },
      { approval: { state: 'revoked', revision: 2, effective_capability_ids: [] } },
    ),
    ...(['narrow', 'revoke', 'upgradeReview'] as const).map((call) =>
      refuses(call, { expected_revision: 2 }, 'invalid_state'),
    ),
    refuses('grant', {}, 'revision_conflict', { current_revision: 2 }),
    does('grant', { expected_revision: 2 }, { approval: { state: 'active', revision: 3 } }),
    allows({ revision: 3 }),
  ],
  'a change in one workspace leaves the others alone': [
    ...GRANTED,
    does('grant', { workspace_id: '$other' }),
    does('revoke', { workspace_id: '$other' }),
    allows(),
  ],
  'an approval allows until it expires and no longer, without a write': [
    ...INSTALLED,
    named(
      'first',
      does('grant', { expires_at: '$inADay' }, { approval: { expires_at: '$inADay' } }),
    ),
    hoursPass(23),
    allows(),
    hoursPass(1),
    denies('capability_expired', {}, { sequence: '$first.sequence' }),
    approvalIs({ state: 'active', revision: 1, effective_capability_ids: [] }),
    replays('first'),
  ],
  'a narrow and a review keep the expiry, and a later grant without one clears it': [
    ...INSTALLED,
    does('grant', { expires_at: '$inAnHour' }),
    does('narrow', {}, { approval: { expires_at: '$inAnHour' } }),
    does('upgrade'),
    does('upgradeReview', { expected_revision: 2 }, { approval: { expires_at: '$inAnHour' } }),
    hoursPass(2),
    denies('capability_expired', { revision: 3 }),
    does(
      'grant',
      { expected_revision: 3, capability_ids: [READ] },
      { approval: { expires_at: null } },
    ),
    allows({ revision: 4 }),
  ],
  'an expiry is an RFC 3339 time in the future, and is shown in UTC': [
    ...INSTALLED,
    ...[
      'tomorrow',
      '2999-01-01',
      '2999-02-30T00:00:00Z',
      '2999-01-01T00:00:00',
      '2001-01-01T00:00:00Z',
    ].map((expires_at) =>
      refuses('grant', { expires_at }, 'invalid_request', {
        detail: expect.stringContaining('expires_at'),
      }),
    ),
    does(
      'grant',
      { expires_at: '2999-01-01T02:00:00+02:00' },
      { approval: { expires_at: '2999-01-01T00:00:00.000Z' } },
    ),
  ],
};
