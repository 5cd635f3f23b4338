import {
  allows,
  denies,
  digest,
  does,
  GRANTED,
  hoursPass,
  ID,
  INSTALLED,
  named,
  PINNED,
  READ,
  READ_USERS,
  refuses,
  WRITE,
  type Scenarios,
} from './steps';

const UNREAD = { sequence: null, current_revision: null };
const VECTOR = { installation_id: 'inst-1', workspace_id: 'ws-1', capability_id: READ };
const VECTOR_AUDIT_ID = '0fd8723edc4a87aae9cf39320e5d78d8a3ffdea846c5f51b8f7b91890a228ca8';
const question = {
  installation_id: ID,
  workspace_id: '$ws',
  capability_id: READ,
  revision: 1,
  request_digest: 'req',
  method_digest: 'method',
};

const MALFORMED: Record<string, unknown[]> = {
  installation_id: [undefined, '', ' padded', 'a\0b', 'x'.repeat(1025)],
  workspace_id: [undefined, 'padded ', 'a\nb', 'a\u0085b', 'é'.repeat(513)],
  capability_id: [undefined, ` ${READ}`, 'host.v2.read:a b', `${READ}\n`, 'x'.repeat(257)],
  revision: [undefined, -1],
  request_digest: [undefined, ' \t', 'a\0b', 'x'.repeat(4097)],
  method_digest: [undefined, '\n', 'a\0b', 'é'.repeat(2049)],
};

export const DECISIONS: Scenarios = {
  'a request that passes every gate is allowed, with an audit id and a full receipt': [
    ...INSTALLED,
    named('grant', does('grant')),
    named(
      'first',
      allows(
        {},
        {
          sequence: '$grant.sequence',
          current_revision: null,
          audit_id: expect.stringMatching(/^[\da-f]{64}$/),
          receipt: {
            ...question,
            request_digest: digest('req'),
            method_digest: digest('method'),
            result: 'allowed',
            observed_at: expect.stringMatching(/^\d{4}-.*Z$/),
          },
        },
      ),
    ),
    allows({}, { audit_id: '$first.audit_id', receipt: { audit_id: '$first.audit_id' } }),
  ],
  'a receipt holds deterministic digests of the trimmed inputs': ['req', ' req\n'].map(
    (request_digest) =>
      denies(
        'missing_capability_approval',
        { ...VECTOR, request_digest },
        {
          audit_id: VECTOR_AUDIT_ID,
          receipt: {
            ...VECTOR,
            revision: 1,
            request_digest: digest('req'),
            method_digest: digest('method'),
            audit_id: VECTOR_AUDIT_ID,
            result: 'denied',
          },
        },
      ),
  ),
  'a malformed request is denied before any lookup, and its receipt blanks the field': [
    ...GRANTED,
    ...Object.entries(MALFORMED).flatMap(([field, values]) =>
      values.map((value) =>
        denies(
          'malformed_request',
          { [field]: value },
          {
            ...UNREAD,
            receipt: {
              ...question,
              request_digest: digest('req'),
              method_digest: digest('method'),
              [field]: field === 'revision' ? 0 : '',
              result: 'denied',
            },
          },
        ),
      ),
    ),
  ],
  "a receipt stays bounded however large the request, and its audit id covers the receipt's own values":
    [
      denies(
        'malformed_request',
        { ...VECTOR, workspace_id: 'x'.repeat(100_000), request_digest: 'x'.repeat(100_000) },
        {
          audit_id: digest('inst-1', '', READ, '', digest('method'), '1'),
          receipt: { workspace_id: '', request_digest: '' },
        },
      ),
    ],
  'a reserved capability is denied as reserved, in any form': [
    ...GRANTED,
    ...[
      'merge',
      'host.v2.write:deploy',
      'host.v2.read:release',
      'legacy:rewrite_history',
      ':cross_workspace',
      'secret_scope_expand',
    ].map((capability_id) => denies('human_reserved', { capability_id }, UNREAD)),
    denies('unavailable_capability', { capability_id: 'host.v2.write:merge_requests' }),
  ],
  'a capability that is not exact is denied as unsupported': [
    ...GRANTED,
    ...[
      'tasks',
      '*',
      'host.v2.read:*',
      'host.v2.read:Tasks',
      'HOST.V2.READ:tasks',
      'hostxv2.read:tasks',
      'a:b:merge',
      'Merge',
    ].map((capability_id) => denies('unsupported_capability', { capability_id }, UNREAD)),
  ],
  'a missing, revoked or tombstoned approval is denied with its own reason, and nothing is written':
    [
      named('install', does('install')),
      denies('missing_capability_approval', {}, { sequence: '$install.sequence' }),
      does('grant'),
      named('revoke', does('revoke')),
      denies(
        'capability_revoked',
        { revision: 2 },
        { sequence: '$revoke.sequence', current_revision: null },
      ),
      does('tombstone'),
      denies('installation_tombstoned', { revision: 2 }),
    ],
  'an approval in another workspace is denied just as one that never existed': [
    ...GRANTED,
    denies('missing_capability_approval', { workspace_id: '$other' }, { current_revision: null }),
    denies(
      'missing_capability_approval',
      { installation_id: 'never-installed' },
      { current_revision: null },
    ),
    does('tombstone'),
    denies('missing_capability_approval', { workspace_id: '$other' }, { current_revision: null }),
  ],
  'another revision is denied as stale, and told the current one': [
    ...GRANTED,
    does('narrow'),
    ...[0, 1, 3].map((revision) =>
      denies(
        'stale_capability_revision',
        { revision },
        { current_revision: 2, receipt: { revision } },
      ),
    ),
  ],
  'what the manifest does not declare, or an approval of another manifest, is denied as unavailable':
    [
      ...GRANTED,
      denies('unavailable_capability', { capability_id: READ_USERS }),
      does('upgrade'),
      denies('unavailable_capability'),
      does('upgradeReview'),
      denies('unavailable_capability', { revision: 2, capability_id: WRITE }),
    ],
  'as faults pile up on a host-wide installation, the earliest row gives the reason': [
    ...INSTALLED,
    does('grant', { capability_ids: [], expires_at: '$inAnHour' }),
    denies('undeclared_capability'),
    does('upgrade'),
    denies('unavailable_capability'),
    denies('stale_capability_revision', { revision: 9 }),
    hoursPass(2),
    denies('capability_expired', { revision: 9 }, { current_revision: null }),
    does('disable'),
    denies('installation_disabled', { revision: 9 }),
    does('revoke'),
    denies('capability_revoked', { revision: 9 }),
    does('tombstone'),
    denies('installation_tombstoned', { revision: 9 }),
    denies('missing_capability_approval', { workspace_id: '$other' }),
    denies('unsupported_capability', { workspace_id: '$other', capability_id: 'tasks' }),
    denies('human_reserved', { workspace_id: '$other', capability_id: 'merge' }),
    denies('malformed_request', { workspace_id: '', capability_id: 'merge' }),
  ],
  'a disabled release outranks expiry, and yields to a disabled installation': [
    ...PINNED,
    does('grant', { expected_revision: 1, expires_at: '$inAnHour' }),
    hoursPass(2),
    does('disableRelease'),
    denies('release_disabled'),
    does('disable'),
    denies('installation_disabled'),
  ],
  'a batch answers in order from one state, and denies a malformed item alone': [
    ...INSTALLED,
    named('grant', does('grant')),
    does(
      'authorizeBatch',
      { requests: [question, {}, { ...question, revision: 2 }, question] },
      {
        decisions: [
          { allowed: true, sequence: '$grant.sequence' },
          { allowed: false, reason: 'malformed_request' },
          { reason: 'stale_capability_revision', sequence: '$grant.sequence', current_revision: 1 },
          { allowed: true, sequence: '$grant.sequence' },
        ],
      },
    ),
    does('authorizeBatch', { requests: [] }, { decisions: [] }),
  ],
  'a batch holds up to 1,000 requests': [
    ...GRANTED,
    does(
      'authorizeBatch',
      { requests: Array(1000).fill(question) },
      { decisions: Array(1000).fill({ allowed: true }) },
    ),
    refuses('authorizeBatch', { requests: Array(1001).fill(question) }, 'too_large'),
  ],
};
