import {
  disable,
  enable,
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
  withdraw,
} from '../../../../test/support/rules';
import {
  BrokenLedgerError,
  checkEvent,
  decideCreateKey,
  decideRevokeKey,
  LedgerState,
  type LedgerEvent,
} from '..';

const KEY = { key_id: 'key-1', name: 'host', scopes: ['read'], expires_at: null } as const;
const own = { installation_id: 'inst-2' };

const { events } = given(
  install(),
  grant(),
  narrow({ capability_ids: ['host.v2.read:tasks'] }),
  upgrade(),
  review(),
  revoke(),
  disable(),
  enable(),
  tombstone(),
  register(),
  publish(),
  pin(own),
  withdraw(),
  () => decideCreateKey(KEY, 'hash', NOW),
  (state) => decideRevokeKey(state.keys, 'key-1'),
);

function check(history: readonly LedgerEvent[]): LedgerState {
  const state = new LedgerState();
  for (const event of history) {
    checkEvent(state, event);
    state.evolve(event);
  }
  return state;
}

function forged(index: number, changes: object): LedgerEvent[] {
  return [...events.slice(0, index), { ...events[index], ...changes }];
}

const first = (type: string) => events.findIndex((event) => event.type === type);
const last = (type: string) => events.findLastIndex((event) => event.type === type);

it('accepts a history of every command', () => {
  expect(check(events).sequence).toBe(16);
});

it.each([
  [
    'a grant of the undeclared',
    first('grant'),
    { capability_ids: ['host.v2.read:users'] },
    /does not declare/,
  ],
  [
    'a grant of another digest',
    first('grant'),
    { after_digest: V2.manifest_digest },
    /manifest_digest/,
  ],
  ['a grant that skips a revision', first('grant'), { after_revision: 2 }, /after_revision/],
  ['a grant to no installation', first('grant'), { installation_id: 'inst-9' }, /never installed/],
  ['a grant in another stream', first('grant'), { stream: 'keys' }, /its stream/],
  [
    'a grant from before its install',
    first('grant'),
    { observed_at: '2029-01-01T00:00:00.000Z' },
    /earlier/,
  ],
  [
    'a narrow that widens',
    first('narrow'),
    { capability_ids: V2.declared_capability_ids },
    /add nothing/,
  ],
  ['a narrow that moves the expiry', first('narrow'), { expires_at: LATER }, /expires_at/],
  [
    'a review that misstates the digest before',
    first('upgrade_review'),
    { before_digest: '' },
    /before_digest/,
  ],
  [
    'an install that declares the reserved',
    first('install'),
    { declared_capability_ids: ['host.v2.write:merge'] },
    /never be approved/,
  ],
  ['an upgrade to another plugin', first('upgrade'), { plugin_id: 'other' }, /installed plugin/],
  ['a disable that swaps the manifest', first('disable'), V1, /version/],
  ['a tombstone that leaves it enabled', first('tombstone'), { status: 'enabled' }, /status/],
  ['an install that reuses an id', last('install'), { installation_id: 'inst-1' }, /reuses/],
  ['a pin of no release', last('install'), { version: '9.0.0' }, /did not exist/],
  [
    'a pin that declares more than its release',
    last('install'),
    { declared_capability_ids: V2.declared_capability_ids },
    /declared_capability_ids/,
  ],
  [
    'a pin outside its own range',
    last('install'),
    { version_constraint: '^2.0.0' },
    /range|version_constraint/,
  ],
  ['a revocation of no key', first('revoke_key'), { key_id: 'key-9' }, /no key/],
])('rejects %s', (_, index, changes, cause) => {
  expect(() => check(forged(index, changes))).toThrow(BrokenLedgerError);
  expect(() => check(forged(index, changes))).toThrow(cause);
});

it.each([
  ['left out', events.toSpliced(first('narrow'), 1)],
  ['repeated', events.toSpliced(first('narrow'), 0, events[first('narrow')])],
])('rejects a history with an event %s', (_, history) => {
  expect(() => check(history)).toThrow(/missing, repeated or out of order/);
});

it('rejects a grant after the tombstone', () => {
  const stream_version = events[first('tombstone')].stream_version + 1;
  expect(() => check([...events, { ...events[first('grant')], stream_version }])).toThrow(
    /uninstalled/,
  );
});

it('rejects a key that takes the id of one that was revoked', () => {
  expect(() => check([...events, { ...events[first('create_key')], stream_version: 3 }])).toThrow(
    BrokenLedgerError,
  );
});
