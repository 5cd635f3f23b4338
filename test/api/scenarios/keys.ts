import {
  by,
  allows,
  does,
  GRANTED,
  hoursPass,
  INSTALLED,
  key,
  refuses,
  type Scenarios,
} from './steps';

export const KEYS: Scenarios = {
  'a key works until it is revoked, and not a call longer': [
    ...GRANTED,
    key('host', ['authorize']),
    ...by('host', allows()),
    does('revokeKey', { key_id: '$host.key.key_id' }, { key: { revoked_at: expect.any(String) } }),
    ...by('host', refuses('authorize', {}, 'unauthenticated')),
    refuses('revokeKey', { key_id: '$host.key.key_id' }, 'invalid_state'),
  ],
  'a key works until it expires': [
    key('brief', ['read'], { expires_at: '$inAnHour' }),
    ...by('brief', does('listApprovals', { limit: 1 })),
    hoursPass(2),
    ...by('brief', refuses('listApprovals', {}, 'unauthenticated')),
  ],
  'a key mints nothing wider than itself, and is recorded as the creator': [
    key('admin', ['admin', 'read']),
    ...by(
      'admin',
      refuses('createKey', { scopes: ['read', 'approve'] }, 'forbidden'),
      refuses('createKey', { scopes: ['audit'] }, 'forbidden'),
      does(
        'createKey',
        { scopes: ['read'] },
        { key: { scopes: ['read'], created_by: '$admin.key.key_id', expires_at: null } },
      ),
    ),
  ],
  'a key mints nothing longer-lived than itself': [
    key('admin', ['admin', 'read'], { expires_at: '$inAnHour' }),
    ...by(
      'admin',
      refuses('createKey', {}, 'forbidden'),
      refuses('createKey', { expires_at: '$inADay' }, 'forbidden'),
      does('createKey', { expires_at: '$inAnHour' }),
    ),
  ],
  'a key needs a name, known scopes and an expiry in the future': [
    { name: '' },
    { scopes: [] },
    { scopes: ['root'] },
    { expires_at: '2001-01-01T00:00:00Z' },
    { workspace_id: '' },
    { principal: '' },
  ].map((fields) => refuses('createKey', fields, 'invalid_request')),
  'only an audit key may list the past': [
    key('reader', ['read']),
    key('auditor', ['audit']),
    ...by(
      'reader',
      refuses('listApprovals', { at_sequence: 0 }, 'forbidden'),
      refuses('listApprovals', { at_time: '2001-01-01T00:00:00Z' }, 'forbidden'),
    ),
    ...by('auditor', does('listApprovals', { at_sequence: 0 }, { items: [] })),
  ],
  "an approve key runs the whole life of a workspace's own installation, and of no other": [
    key('approver', ['approve']),
    does('publishRelease'),
    ...by(
      'approver',
      does('createWorkspace'),
      does('installInWorkspace'),
      does('disable'),
      does('enable'),
      does('disable'),
      does('tombstone'),
    ),
    ...INSTALLED,
    ...by('approver', refuses('disable', {}, 'forbidden'), refuses('tombstone', {}, 'forbidden')),
  ],
};
