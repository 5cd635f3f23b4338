import {
  allows,
  CATALOGUED,
  DIGEST,
  does,
  GRANTED,
  manifest,
  named,
  PINNED,
  READ,
  READ_USERS,
  refuses,
  WRITE,
  type Scenarios,
} from './steps';

const publish = (...versions: string[]) =>
  versions.map((version) => does('publishRelease', { manifest: manifest(version) }));

function picks(published: string[], version_constraint: string, version: string) {
  return [
    does('createWorkspace'),
    ...publish(...published),
    does(
      'installInWorkspace',
      { version_constraint },
      { installation: { version, version_constraint } },
    ),
  ];
}

export const CATALOG: Scenarios = {
  'a release records its manifest, and never changes': [
    named(
      'release',
      does(
        'publishRelease',
        {},
        {
          release: {
            plugin_id: '$plugin',
            version: '1.0.0',
            manifest_digest: DIGEST,
            declared_capability_ids: [READ, WRITE],
            status: 'published',
            disabled_at: null,
          },
        },
      ),
    ),
    refuses(
      'publishRelease',
      { manifest: manifest('1.0.0', { api_write: [] }), operations: {} },
      'already_exists',
    ),
    does('listReleases', { plugin_id: '$plugin' }, { items: ['$release.release'] }),
    does('disableRelease', {}, { release: { status: 'disabled' } }),
    refuses('disableRelease', {}, 'invalid_state'),
    refuses('publishRelease', {}, 'already_exists'),
  ],
  'a version must be strict SemVer': [
    'v1.0.0',
    '=1.0.0',
    '1.0',
    '1',
    '01.0.0',
    '1.0.0-01',
    '1.0.0+',
    'latest',
  ].map((version) =>
    refuses('publishRelease', { manifest: manifest(version) }, 'invalid_manifest'),
  ),
  'an operation may need only what the release declares': [
    refuses('publishRelease', { operations: { list: [READ_USERS] } }, 'undeclared_capability'),
    refuses('publishRelease', { operations: { list: ['merge'] } }, 'human_reserved'),
    refuses('publishRelease', { operations: { list: ['state'] } }, 'unsupported_capability'),
    does('publishRelease', { operations: undefined }),
  ],
  'a range picks the highest version in it, by precedence': picks(
    ['1.9.0', '2.0.0', '1.10.0', '1.2.0'],
    '^1.0.0',
    '1.10.0',
  ),
  'a range that names no pre-release passes over a candidate': picks(
    ['1.0.0', '1.1.0-rc.1'],
    '>=1.0.0 <2.0.0',
    '1.0.0',
  ),
  'a range that names a pre-release picks the candidate': picks(
    ['1.0.0', '1.1.0-rc.1'],
    '>=1.1.0-0 <2.0.0',
    '1.1.0-rc.1',
  ),
  '+z beats +a when it is published later': picks(['1.0.1+a', '1.0.1+z'], '1.0.1', '1.0.1+z'),
  '+z beats +a when it is published earlier': picks(['1.0.1+z', '1.0.1+a'], '1.0.1', '1.0.1+z'),
  '+9 beats +10 when it is published later': picks(['1.0.1+10', '1.0.1+9'], '*', '1.0.1+9'),
  '+9 beats +10 when it is published earlier': picks(['1.0.1+9', '1.0.1+10'], '*', '1.0.1+9'),
  'a blank or senseless range is refused': [
    ...CATALOGUED,
    ...['', ' ', '||', '^2.0.0 ||', 'newest'].map((version_constraint) =>
      refuses('installInWorkspace', { version_constraint }, 'invalid_request'),
    ),
  ],
  'a disabled release is not selected again': [
    does('createWorkspace'),
    ...publish('1.0.0', '1.1.0+build'),
    does('disableRelease', { version: '1.1.0+build' }),
    refuses('installInWorkspace', { version_constraint: '1.1.0' }, 'release_not_found'),
    does('installInWorkspace', {}, { installation: { version: '1.0.0' } }),
  ],
  'a pin stays when a newer version appears': [
    ...PINNED,
    ...publish('1.1.0'),
    does('resolve', {}, { installation: { version: '1.0.0', revision: 1 } }),
    refuses('resolve', { version: '1.1.0' }, 'not_installed'),
  ],
  'disabling a release leaves alone a host-wide installation of that version': [
    does('publishRelease'),
    ...GRANTED,
    does('disableRelease'),
    allows(),
  ],
};
