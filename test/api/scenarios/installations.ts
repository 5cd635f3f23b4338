import {
  allows,
  approvalIs,
  CHANGED,
  denies,
  DIGEST,
  digest,
  does,
  GRANTED,
  hoursPass,
  ID,
  INSTALLED,
  manifest,
  named,
  READ,
  refuses,
  WRITE,
  type Scenarios,
} from './steps';

const UTC = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/);
const RANDOM_UUID = expect.stringMatching(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f-]{16}$/);
const LEGACY = manifest('1.0.0', { api_read: ['tasks', '*'], api_write: ['merge'], secrets: true });

export const INSTALLATIONS: Scenarios = {
  'an install gets a random id, minted by the ledger, and records what the manifest declares': [
    does(
      'install',
      {},
      {
        installation: {
          installation_id: RANDOM_UUID,
          plugin_id: '$plugin',
          version: '1.0.0',
          manifest_digest: DIGEST,
          declared_capability_ids: [READ, WRITE],
          fenced_declarations: [],
          status: 'enabled',
          revision: 1,
          installed_at: UTC,
          updated_at: UTC,
          uninstalled_at: null,
          workspace_id: null,
        },
      },
    ),
    does('getInstallation', {}, { installation: '$installation' }),
  ],
  'a second install of a plugin is refused, and names the current one': [
    ...INSTALLED,
    refuses('install', { manifest: CHANGED }, 'already_installed', { installation_id: ID }),
    does('disable'),
    refuses('install', {}, 'already_installed', { installation_id: ID }),
  ],
  'legacy, wildcard and reserved declarations install, are fenced, and gain no authority': [
    does(
      'install',
      { manifest: LEGACY },
      {
        installation: {
          declared_capability_ids: [READ],
          manifest_digest: digest(READ),
          fenced_declarations: ['api_read:*', 'api_write:merge', 'secrets'],
        },
      },
    ),
    refuses('grant', { capability_ids: ['secrets'] }, 'unsupported_capability'),
    refuses('grant', { capability_ids: ['host.v2.read:*'] }, 'unsupported_capability'),
    refuses('grant', { capability_ids: ['host.v2.write:merge'] }, 'human_reserved'),
    does('grant', { capability_ids: [READ] }),
    denies('unsupported_capability', { capability_id: 'secrets' }),
    denies('unsupported_capability', { capability_id: 'api_read:tasks' }),
    denies('human_reserved', { capability_id: 'host.v2.write:merge' }),
    allows(),
  ],
  "an installation's revision counts its own changes, and not its approvals'": [
    ...GRANTED,
    does('narrow'),
    does(
      'getInstallation',
      {},
      { installation: { revision: 1, updated_at: '$installation.installed_at' } },
    ),
    does(
      'upgrade',
      {},
      { installation: { revision: 2, installed_at: '$installation.installed_at' } },
    ),
    refuses('tombstone', { expected_revision: 1 }, 'revision_conflict', { current_revision: 2 }),
    does('tombstone', { expected_revision: 2 }, { installation: { revision: 3 } }),
  ],
  'an uninstall is one event, and denies every later request in every workspace': [
    ...GRANTED,
    does('grant', { workspace_id: '$other' }),
    does('tombstone'),
    does(
      'getInstallation',
      {},
      { installation: { status: 'uninstalled', uninstalled_at: '$installation.updated_at' } },
    ),
    denies('installation_tombstoned'),
    denies('installation_tombstoned', { workspace_id: '$other' }),
    approvalIs({ state: 'tombstoned', revision: 1, effective_capability_ids: [] }),
  ],
  'a tombstone is final: every command after it is refused': [
    ...GRANTED,
    does('tombstone'),
    ...(
      [
        'grant',
        'narrow',
        'revoke',
        'upgradeReview',
        'upgrade',
        'disable',
        'enable',
        'tombstone',
      ] as const
    ).map((call) => refuses(call, {}, 'installation_tombstoned')),
  ],
  'a reinstall has a new id, to which no earlier approval attaches': [
    named('old', does('install')),
    does('grant'),
    does('tombstone'),
    does('install', {}, { installation: { revision: 1, status: 'enabled' } }),
    denies('missing_capability_approval'),
    refuses('getApproval', {}, 'approval_not_found'),
    does('grant', {}, { approval: { revision: 1 } }),
    allows(),
    denies('installation_tombstoned', { installation_id: '$old.installation.installation_id' }),
  ],
  'enabled and disabled alternate, and approvals keep their revisions': [
    ...GRANTED,
    refuses('enable', { expected_revision: 1 }, 'invalid_state'),
    does('disable', {}, { installation: { status: 'disabled', revision: 2 } }),
    refuses('disable', {}, 'invalid_state'),
    denies('installation_disabled'),
    approvalIs({ state: 'active', revision: 1, effective_capability_ids: [] }),
    refuses('enable', { expected_revision: 1 }, 'revision_conflict', { current_revision: 2 }),
    does('enable', {}, { installation: { status: 'enabled', revision: 3 } }),
    allows(),
    refuses('disable', { expected_revision: 2 }, 'revision_conflict', { current_revision: 3 }),
    does('disable', { expected_revision: 3 }),
  ],
  'an upgrade does not enable a disabled installation': [
    ...INSTALLED,
    does('disable'),
    does('upgrade', { expected_revision: 2 }, { installation: { status: 'disabled' } }),
  ],
  "an installation's times never go backwards, even if the clock does": [
    ...INSTALLED,
    hoursPass(-1),
    does('grant', {}, { approval: { created_at: '$installation.installed_at' } }),
    does('tombstone', {}, { installation: { updated_at: '$installation.installed_at' } }),
    hoursPass(1),
  ],
};
