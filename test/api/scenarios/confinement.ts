import {
  by,
  allows,
  approvalIs,
  CATALOGUED,
  denies,
  does,
  GRANTED,
  historyIs,
  ID,
  INSTALLED,
  key,
  lists,
  named,
  PINNED,
  refuses,
  type Scenarios,
} from './steps';

const ALL = ['authorize', 'read', 'audit', 'restrict', 'approve', 'install', 'admin'];
const there = { workspace_id: '$other' };
const within = (workspace: string) => ({ headers: { 'ledger-workspace': workspace } });

/** What a key confined to `$ws` gets, while `$other` has an approval and an installation of its own. */
const CONFINED = [
  allows(),
  denies('missing_capability_approval', there),
  refuses('getApproval', there, 'approval_not_found'),
  refuses('revoke', there, 'approval_not_found'),
  refuses('grant', { ...there, expected_revision: 1 }, 'workspace_not_found'),
  refuses('getWorkspace', there, 'workspace_not_found'),
  refuses('installInWorkspace', there, 'workspace_not_found'),
  refuses('resolve', there, 'not_installed'),
  ...(['getInstallation', 'disable', 'tombstone'] as const).map((call) =>
    refuses(
      call,
      { installation_id: '$theirs.installation.installation_id' },
      'installation_not_found',
    ),
  ),
  lists('listApprovals', {}, 'workspace_id', ['$ws']),
  lists('listInstallations', { plugin_id: '$plugin' }, 'installation_id', [ID]),
  lists('listReleases', { plugin_id: '$plugin' }, 'version', ['1.0.0']),
  historyIs({}, ['create_workspace', 'grant']),
  historyIs(there, []),
  ...(
    [
      'install',
      'upgrade',
      'disable',
      'enable',
      'tombstone',
      'publishRelease',
      'disableRelease',
      'createKey',
    ] as const
  ).map((call) => refuses(call, {}, 'forbidden')),
  does('narrow'),
];

const TWO_WORKSPACES = [
  ...CATALOGUED,
  does('createWorkspace', { ...there, actor: 'owner-2' }),
  named('theirs', does('installInWorkspace', there)),
  ...GRANTED,
  does('grant', there),
];

export const CONFINEMENT: Scenarios = {
  'a key bound to a workspace sees and touches only that one': [
    ...TWO_WORKSPACES,
    key('bound', ALL, { workspace_id: '$ws' }),
    ...by('bound', ...CONFINED),
  ],
  "a person's key sees and touches only the workspaces that the person owns": [
    ...TWO_WORKSPACES,
    key('person', ALL, { principal: '$owner' }),
    ...by('person', ...CONFINED),
  ],
  'the ledger-workspace header confines one call as a bound key would': [
    ...TWO_WORKSPACES,
    ...CONFINED.map((step) => ({ ...step, ...within('$ws') })),
  ],
  'the ledger-workspace header is percent-encoded, and never widens a key': [
    ...GRANTED,
    does('grant', { workspace_id: 'é/%' }),
    key('bound', ALL, there),
    key('person', ALL, { principal: '$owner' }),
    { ...allows({ workspace_id: 'é/%' }), ...within('%C3%A9%2F%25') },
    { ...refuses('listApprovals', {}, 'invalid_request'), ...within('%E9') },
    { ...refuses('listApprovals', {}, 'invalid_request'), ...within('') },
    ...by('bound', { ...refuses('getApproval', {}, 'forbidden'), ...within('$ws') }),
    ...by('person', { ...refuses('getApproval', {}, 'approval_not_found'), ...within('$ws') }),
  ],
  "with a person's key, the actor is that person whatever the request says": [
    key('person', ALL, { principal: '$owner' }),
    ...INSTALLED,
    ...by(
      'person',
      does('createWorkspace', { actor: 'owner-2' }, { workspace: { owner_id: '$owner' } }),
      does('grant', { actor: undefined }, { approval: { actor: '$owner' } }),
    ),
  ],
  'a person may act in each workspace that they register, and in none that is unregistered': [
    key('person', ALL, { principal: '$owner' }),
    ...INSTALLED,
    ...by(
      'person',
      refuses('grant', {}, 'workspace_not_found'),
      does('createWorkspace'),
      does('createWorkspace', there),
      does('grant'),
      does('grant', there),
      lists('listApprovals', {}, 'workspace_id', ['$ws', '$other']),
    ),
  ],
  'a confined key cannot register an id that has history, but the host can': [
    ...GRANTED,
    key('person', ALL, { principal: '$owner' }),
    key('bound', ALL, { workspace_id: '$ws' }),
    ...by('person', refuses('createWorkspace', {}, 'already_exists')),
    ...by(
      'bound',
      refuses('createWorkspace', {}, 'already_exists'),
      refuses('createWorkspace', there, 'forbidden'),
    ),
    does('createWorkspace'),
    ...by('person', approvalIs({ revision: 1 })),
  ],
  'a confined key can enable what it disabled, but not what the host did': [
    ...PINNED,
    key('person', ['approve'], { principal: '$owner' }),
    ...by('person', does('disable'), does('enable')),
    does('disable'),
    ...by('person', refuses('enable', { expected_revision: 4 }, 'forbidden')),
    does('enable', { expected_revision: 4 }),
  ],
};
