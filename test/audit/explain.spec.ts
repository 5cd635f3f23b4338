import {
  grantRequest,
  installPlugin,
  manifestText,
  ok,
  READ_TASKS,
  why,
  WRITE_TASKS,
} from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { TRANSPORTS, type Json } from '../support/transports';

let ledger: LedgerProcess;
let place: Json;

beforeAll(async () => {
  ledger = await startLedger();
  const installation = await installPlugin(ledger, manifestText({ id: 'sync' }));
  const { installation_id } = installation;
  place = { installation_id, workspace_id: 'ws' };
  const manifest = manifestText({ id: 'sync', read: ['tasks', 'files'] });
  const onlyRead = { ...place, capability_ids: [READ_TASKS] };
  await ok(
    ledger,
    'grant',
    grantRequest(installation, 'ws', { expires_at: '2999-01-01T00:00:00Z' }),
  );
  await ok(ledger, 'narrow', { ...why(), ...onlyRead, expected_revision: 1 });
  const upgraded = await ok(ledger, 'upgrade', {
    ...why(),
    installation_id,
    manifest,
    expected_revision: 1,
  });
  const { manifest_digest } = upgraded.installation;
  await ok(ledger, 'upgradeReview', {
    ...why(),
    ...onlyRead,
    manifest_digest,
    expected_revision: 2,
  });
  await ok(ledger, 'disable', { ...why(), installation_id });
  await ok(ledger, 'revoke', { ...why(), ...place });
  await ok(ledger, 'tombstone', { ...why(), installation_id });
});

describe.each(TRANSPORTS)('explain over $name', ({ send }) => {
  const explain = (changes: Json) =>
    send(ledger, 'explain', { ...place, capability_id: READ_TASKS, ...changes });

  test.each<[Json, string[], number[], number | undefined]>([
    [{ at_sequence: 0 }, ['missing_capability_approval'], [], undefined],
    [{ at_sequence: 1 }, ['missing_capability_approval'], [], undefined],
    [{ at_time: '2000-01-01T00:00:00Z' }, ['missing_capability_approval'], [], undefined],
    [{ at_sequence: 2 }, [], [1, 2], 2],
    [{ at_sequence: 2, revision: 2 }, ['stale_capability_revision'], [1, 2], 2],
    [{ at_sequence: 3 }, [], [1, 2, 3], 2],
    [{ at_sequence: 3, capability_id: WRITE_TASKS }, ['undeclared_capability'], [1, 2, 3], 2],
    [{ at_sequence: 4 }, ['unavailable_capability'], [2, 3, 4], 2],
    [{ at_sequence: 5 }, [], [4, 5], 5],
    [
      { at_sequence: 5, capability_id: 'host.v2.read:files' },
      ['undeclared_capability'],
      [4, 5],
      undefined,
    ],
    [{ at_sequence: 6 }, ['installation_disabled'], [4, 5, 6], 5],
    [{ at_sequence: 7 }, ['capability_revoked', 'installation_disabled'], [4, 5, 6, 7], 5],
    [{}, ['installation_tombstoned', 'capability_revoked'], [4, 5, 7, 8], 5],
    [
      { at_time: '2999-01-01T00:00:00Z' },
      ['installation_tombstoned', 'capability_revoked', 'capability_expired'],
      [4, 5, 7, 8],
      5,
    ],
    [{ capability_id: 'host.v2.write:merge' }, ['human_reserved'], [], undefined],
    [{ capability_id: 'host.v2.read:*' }, ['unsupported_capability'], [], undefined],
    [{ workspace_id: '' }, ['malformed_request'], [], undefined],
  ])('%j fails the gates %j, on the events %j', async (ask, failed, sequences, conferredBy) => {
    const { body } = await explain(ask);
    expect(body).toMatchObject({ allowed: failed.length === 0, reason: failed[0] ?? '' });
    const failedGates = body.gates.filter(({ verdict }: Json) => verdict === 'failed');
    expect(failedGates.map(({ denies_with }: Json) => denies_with)).toEqual(failed);
    expect(body.events.map(({ sequence }: Json) => sequence)).toEqual(sequences);
    expect(body.conferred_by).toBe(conferredBy);
    expect(body).not.toHaveProperty('receipt');
  });

  test('skips only the revision gate when no revision is given', async () => {
    const { body } = await explain({ at_sequence: 2 });
    expect(body.gates.filter(({ verdict }: Json) => verdict !== 'passed')).toMatchObject([
      { verdict: 'skipped', denies_with: 'stale_capability_revision' },
    ]);
  });

  test.each([
    [{ at_sequence: 9 }, /beyond the head, 8/],
    [{ at_sequence: -1 }, /at_sequence/],
    [{ at_time: 'yesterday' }, /at_time/],
    [{ at_sequence: 1, at_time: '2999-01-01T00:00:00Z' }, /not both/],
  ])('refuses the moment %j, as the list of approvals does', async (moment, detail) => {
    const refusal = { code: 'invalid_request', detail: expect.stringMatching(detail) };
    expect((await explain(moment)).body).toMatchObject(refusal);
    expect((await send(ledger, 'listApprovals', moment)).body).toMatchObject(refusal);
  });
});
