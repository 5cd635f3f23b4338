import {
  allows,
  approvalIs,
  denies,
  digest,
  does,
  GRANTED,
  ID,
  INSTALLED,
  lists,
  manifest,
  refuses,
  type Scenarios,
} from './steps';

/** Text of exactly this many bytes, in far fewer characters. */
const bytes = (count: number) => '€'.repeat(Math.floor(count / 3)) + 'x'.repeat(count % 3);
const resources = (count: number) => Array.from({ length: count }, (_, index) => `r${index}`);
const reads = (count: number) => resources(count).map((name) => `host.v2.read:${name}`);
const LONGEST_RESOURCE = 'x'.repeat(256 - 'host.v2.read:'.length);

const ODD_IDS = [
  'a/b',
  'a%2Fb',
  'a%252Fb',
  '100%',
  '%',
  'a?b=c&d#e',
  'a;b',
  'a+b',
  'a b',
  'a\\b',
  ':a*',
  '/',
  'grant',
  '__proto__',
  'constructor',
  '作業場',
  '😀',
  '\u00e9',
  'e\u0301',
  'team',
  'Team',
  'TEAM',
  '1',
  '01',
  bytes(1024),
  '%'.repeat(1024),
];

export const LIMITS: Scenarios = {
  'ids, actors, audit ids and reasons may be 1,024 bytes, and no more': [
    ...INSTALLED,
    ...['workspace_id', 'actor', 'audit_id', 'reason'].map((field) =>
      refuses('grant', { [field]: bytes(1025) }, 'invalid_request', {
        detail: expect.stringContaining(field),
      }),
    ),
    does('grant', {
      workspace_id: bytes(1024),
      actor: bytes(1024),
      audit_id: bytes(1024),
      reason: bytes(1024),
    }),
    lists(
      'listEvents',
      { installation_id: ID, workspace_id: bytes(1024), actor: bytes(1024), audit_id: bytes(1024) },
      'reason',
      [bytes(1024)],
    ),
    refuses('install', { manifest: manifest('1', {}, bytes(1025)) }, 'invalid_manifest'),
    does('install', { manifest: manifest('1', {}, bytes(1024)) }),
  ],
  'an id has no control characters and no space at either end, and is never trimmed to fit': [
    ...INSTALLED,
    ...['workspace_id', 'actor', 'audit_id'].flatMap((field) =>
      [' a', 'a ', 'a\0b', 'a\tb', 'a\x7fb', 'a\u0085b'].map((value) =>
        refuses('grant', { [field]: value }, 'invalid_request'),
      ),
    ),
  ],
  'a reason may span lines, but not be blank or hold NUL': [
    ...INSTALLED,
    ...[' \n', 'a\0b'].map((reason) => refuses('grant', { reason }, 'invalid_request')),
    does('grant', { reason: ' one\n\ttwo ' }),
    lists('listEvents', { workspace_id: '$ws' }, 'reason', [' one\n\ttwo ']),
  ],
  'a capability id may be 256 bytes, and no more': [
    does('install', {
      manifest: manifest('1', { api_read: [LONGEST_RESOURCE, `${LONGEST_RESOURCE}x`] }),
    }),
    refuses('grant', { capability_ids: [`host.v2.read:${LONGEST_RESOURCE}x`] }, 'invalid_request'),
    does('grant', { capability_ids: [`host.v2.read:${LONGEST_RESOURCE}`] }),
    allows({ capability_id: `host.v2.read:${LONGEST_RESOURCE}` }),
    denies('unsupported_capability', { capability_id: bytes(256) }),
    denies('malformed_request', { capability_id: bytes(257) }),
  ],
  'a list may have 1,024 entries, and no more': [
    refuses(
      'install',
      { manifest: manifest('1', { api_read: resources(1025), api_write: [] }) },
      'invalid_manifest',
    ),
    does('install', { manifest: manifest('1', { api_read: resources(1024), api_write: [] }) }),
    refuses('grant', { capability_ids: reads(1025) }, 'invalid_request'),
    does(
      'grant',
      { capability_ids: reads(1024) },
      { approval: { capability_ids: reads(1024).sort() } },
    ),
    allows({ capability_id: 'host.v2.read:r1023' }),
  ],
  'the digests of a decision may be any text of 4,096 bytes, and no more': [
    ...GRANTED,
    allows(
      { request_digest: bytes(4096), method_digest: 'GET /a\n\tb' },
      { receipt: { request_digest: digest(bytes(4096)) } },
    ),
    denies('malformed_request', { request_digest: bytes(4097) }),
  ],
  'a command whose event would pass 900 KiB is too large, though its request is not': [
    refuses(
      'install',
      { manifest: manifest('1', { events: resources(930).map((name) => name.padEnd(1000, 'x')) }) },
      'too_large',
    ),
    does('install', {
      manifest: manifest('1', { events: resources(880).map((name) => name.padEnd(1000, 'x')) }),
    }),
  ],
  'a page holds 1 to 1,000 items': [
    ...[0, -1, 1001].map((limit) => refuses('listApprovals', { limit }, 'invalid_request')),
    ...[1, 1000].map((limit) =>
      does('listApprovals', { limit, workspace_id: '$ws' }, { items: [] }),
    ),
  ],
  'odd ids work everywhere, and those that differ in case, encoding or composition never meet': [
    ...INSTALLED,
    ...ODD_IDS.flatMap((workspace_id) => [
      denies('missing_capability_approval', { workspace_id }),
      does('grant', { workspace_id, audit_id: workspace_id }, { approval: { workspace_id } }),
      approvalIs({ workspace_id }, { workspace_id }),
      allows({ workspace_id }),
      lists('listApprovals', { installation_id: ID, workspace_id }, 'workspace_id', [workspace_id]),
    ]),
  ],
  'ids that differ only in where a separator falls never meet': [
    '/',
    ':',
    '-',
    '|',
    '.',
    ' ',
  ].flatMap((mark) =>
    [
      [`p${mark}q`, 'r'],
      ['p', `q${mark}r`],
    ].flatMap(([left, right]) => {
      const [plugin_id, workspace_id] = [
        `${mark.charCodeAt(0)}${left}`,
        `${right}${mark.charCodeAt(0)}`,
      ];
      return [
        does('createWorkspace', { workspace_id }),
        does('publishRelease', { manifest: manifest('1.0.0', {}, plugin_id) }),
        does('installInWorkspace', { plugin_id, workspace_id, audit_id: '$once' }),
        does('resolve', { plugin_id, workspace_id }, { installation: { installation_id: ID } }),
        does('disableRelease', { plugin_id }, { release: { plugin_id } }),
      ];
    }),
  ),
  'plugin ids that differ only in case are different plugins': ['Sync/α', 'sync/α'].map((id) =>
    does('install', { manifest: manifest('1', {}, id) }, { installation: { plugin_id: id } }),
  ),
};
