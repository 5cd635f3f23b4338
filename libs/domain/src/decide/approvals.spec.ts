import {
  disable,
  given,
  grant,
  install,
  LATER,
  narrow,
  NOW,
  pin,
  publish,
  register,
  review,
  revoke,
  tombstone,
  upgrade,
  V1,
  V2,
} from '../../../../test/support/rules';

const READ = 'host.v2.read:tasks';
const WRITE = 'host.v2.write:tasks';
const USERS = 'host.v2.read:users';

const FIRST_GRANT = {
  type: 'grant',
  installation_id: 'inst-1',
  workspace_id: 'ws-1',
  plugin_id: 'sync',
  before_revision: 0,
  after_revision: 1,
  before_digest: '',
  after_digest: V1.manifest_digest,
  before_capability_ids: [],
  capability_ids: [READ, WRITE],
  expires_at: null,
};
const SECOND = {
  ...FIRST_GRANT,
  before_revision: 1,
  after_revision: 2,
  before_digest: V1.manifest_digest,
  before_capability_ids: [READ, WRITE],
};
const GRANTED = [install(), grant()];
const EXPIRING = [install(), grant({ expires_at: LATER })];

it.each([
  [
    'a first grant starts from revision 0',
    [install()],
    grant({ expected_revision: 0 }),
    FIRST_GRANT,
  ],
  ['a disabled installation can be granted', [install(), disable()], grant(), FIRST_GRANT],
  [
    'each workspace has its own revisions',
    GRANTED,
    grant({ workspace_id: 'ws-2' }),
    { ...FIRST_GRANT, workspace_id: 'ws-2' },
  ],
  [
    'a grant replaces the list and the expiry',
    EXPIRING,
    grant({ capability_ids: [WRITE] }),
    { ...SECOND, capability_ids: [WRITE] },
  ],
  [
    'a grant replaces a revoked approval, which held nothing',
    [...GRANTED, revoke()],
    grant({ expected_revision: 2 }),
    { ...SECOND, before_revision: 2, after_revision: 3, before_capability_ids: [] },
  ],
  [
    'a narrow keeps the digest and the expiry, even after an upgrade',
    [...EXPIRING, upgrade()],
    narrow({ capability_ids: [WRITE] }),
    { ...SECOND, type: 'narrow', capability_ids: [WRITE], expires_at: LATER },
  ],
  ['a revoke advances the revision', GRANTED, revoke(), { ...SECOND, type: 'revoke' }],
  [
    'a review binds to the installed digest, and keeps the expiry',
    [...EXPIRING, upgrade()],
    review(),
    {
      ...SECOND,
      type: 'upgrade_review',
      after_digest: V2.manifest_digest,
      capability_ids: [READ, USERS],
      expires_at: LATER,
    },
  ],
])('%s', (_, past, command, facts) => {
  expect(given(...past).when(command)).toStrictEqual(facts);
});

it.each([
  ['a grant that expires this instant', 'invalid_request', [install()], grant({ expires_at: NOW })],
  ['a grant of another digest', 'manifest_digest_mismatch', [install(), upgrade()], grant()],
  [
    'a grant of more than is declared',
    'undeclared_capability',
    [install()],
    grant({ capability_ids: [USERS] }),
  ],
  [
    'a grant after the tombstone',
    'installation_tombstoned',
    [install(), tombstone()],
    grant({ expected_revision: 9 }),
  ],
  [
    "a grant outside an installation's own workspace",
    'invalid_state',
    [register(), publish(), pin()],
    grant({ workspace_id: 'ws-2' }),
  ],
  ['a narrow of no approval', 'approval_not_found', [install()], narrow({ expected_revision: 9 })],
  ['a narrow to the same list', 'not_a_subset', GRANTED, narrow({ capability_ids: [READ, WRITE] })],
  [
    'a narrow to a shorter list with something new',
    'not_a_subset',
    GRANTED,
    narrow({ capability_ids: [USERS] }),
  ],
  ['a narrow of a revoked approval', 'invalid_state', [...GRANTED, revoke()], narrow()],
  ['a second revoke', 'invalid_state', [...GRANTED, revoke()], revoke()],
  ['a revoke after the tombstone', 'installation_tombstoned', [...GRANTED, tombstone()], revoke()],
  ['a review with no upgrade', 'invalid_state', GRANTED, review()],
  [
    'a review after a rollback',
    'invalid_state',
    [...GRANTED, upgrade(), upgrade({ manifest: V1 })],
    review(),
  ],
  ['a review of a revoked approval', 'invalid_state', [...GRANTED, upgrade(), revoke()], review()],
  [
    'a review of the old digest',
    'manifest_digest_mismatch',
    [...GRANTED, upgrade()],
    review({ manifest_digest: V1.manifest_digest }),
  ],
  [
    'a review that keeps what is no longer declared',
    'undeclared_capability',
    [...GRANTED, upgrade()],
    review({ capability_ids: [WRITE] }),
  ],
])('refuses %s with %s', (_, refused, past, command) => {
  expect(given(...past).when(command)).toStrictEqual({ refused });
});

it.each(Object.entries({ grant, narrow, revoke, review }))(
  'refuses a %s at another revision, and gives the current one',
  (_, command) => {
    expect(given(...GRANTED, upgrade()).when(command({ expected_revision: 2 }))).toStrictEqual({
      refused: 'revision_conflict',
      current_revision: 1,
    });
  },
);
