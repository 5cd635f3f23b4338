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
  revoke,
  tombstone,
  upgrade,
  withdraw,
} from '../../../../test/support/rules';
import { authorize } from './authorize';

const QUESTION = {
  installation_id: 'inst-1',
  workspace_id: 'ws-1',
  capability_id: 'host.v2.read:tasks',
  revision: 1,
  request_digest: 'req',
  method_digest: 'method',
};
const GRANTED = [install(), grant()];

it('allows with the published audit id, and a receipt that shows no raw request text', () => {
  const audit_id = '0fd8723edc4a87aae9cf39320e5d78d8a3ffdea846c5f51b8f7b91890a228ca8';
  expect(given(...GRANTED).ask()).toEqual({
    allowed: true,
    reason: '',
    audit_id,
    sequence: 2,
    receipt: {
      ...QUESTION,
      request_digest: 'c3f7bdf537c46724392c4428e47e04c148c56966190c3c9ed92114800c9f35bb',
      method_digest: '5b7e6bf2dc4a32a6aa4770cd5639c2c7af890fc86c273b5c8567fe5382086bf3',
      audit_id,
      result: 'allowed',
      observed_at: NOW,
    },
  });
});

it.each([
  ['malformed_request', GRANTED, { revision: 1.5, capability_id: 'merge' }],
  ['human_reserved', GRANTED, { capability_id: 'host.v2.write:merge' }],
  ['unsupported_capability', GRANTED, { capability_id: 'host.v2.read:*' }],
  ['missing_capability_approval', [...GRANTED, tombstone()], { workspace_id: 'WS-1' }],
  ['installation_tombstoned', [...GRANTED, revoke(), tombstone()], {}],
  ['capability_revoked', [...GRANTED, disable(), revoke()], {}],
  ['installation_disabled', [register(), publish(), pin(), withdraw(), disable()], {}],
  ['release_disabled', [register(), publish(), pin(), withdraw()], { revision: 2 }],
  ['stale_capability_revision', [...GRANTED, upgrade()], { revision: 2 }],
  ['unavailable_capability', [...GRANTED, upgrade()], {}],
  ['unavailable_capability', GRANTED, { capability_id: 'host.v2.read:users' }],
  ['undeclared_capability', [...GRANTED, narrow()], { revision: 2 }],
])('denies with %s ahead of any later row (%#)', (reason, past, fields) => {
  expect(given(...past).ask(fields)).toMatchObject({
    allowed: false,
    reason,
    receipt: { result: 'denied' },
  });
});

it('allows until the millisecond before the expiry', () => {
  const story = given(install(), grant({ expires_at: LATER }));
  expect(story.ask({}, '2030-01-01T23:59:59.999Z').reason).toBe('');
  expect(story.ask({}, LATER).reason).toBe('capability_expired');
});

it.each([
  ['ledger_unavailable', QUESTION],
  ['unsupported_capability', { ...QUESTION, capability_id: 'tasks' }],
  ['malformed_request', null],
])('with no current ledger denies with %s, and names no sequence', (reason, request) => {
  expect(authorize(request, undefined, NOW)).toMatchObject({ reason, sequence: undefined });
});
