import { setTimeout } from 'node:timers/promises';
import { allPages, inParallel, PATIENT } from '../replicas/replica-set';
import { ok, question } from '../support/examples';
import { startLedger } from '../support/ledger-process';
import { describeOnEachStore } from '../support/store-settings';
import type { Endpoint, Json } from '../support/transports';
import { CAPABILITIES, RandomHistory } from './random-history';

jest.setTimeout(300_000);

const STEPS = { least: 60, most: 1000 };
const REASONS = [
  '',
  'missing_capability_approval',
  'installation_tombstoned',
  'capability_revoked',
  'installation_disabled',
  'release_disabled',
  'capability_expired',
  'stale_capability_revision',
  'unavailable_capability',
  'undeclared_capability',
];

const verdictOf = ({ allowed, reason, sequence }: Json) => ({ allowed, reason, sequence });
const now = () => new Date().toISOString();

/** What the service says at one instant, by every way of asking. */
async function observe(ledger: Endpoint, requests: Json[], sampled: Json[]) {
  const began = now();
  const [{ decisions }, approvals, checks, explanations] = await Promise.all([
    ok(ledger, 'authorizeBatch', { requests }),
    allPages(ledger, 'listApprovals'),
    Promise.all(sampled.map((ask) => ok(ledger, 'authorize', ask))),
    Promise.all(sampled.map((ask) => ok(ledger, 'explain', ask))),
  ]);
  return { began, ended: now(), requests, decisions, approvals, sampled, checks, explanations };
}
type Observation = Awaited<ReturnType<typeof observe>>;

function expectAgreement({
  requests,
  decisions,
  approvals,
  sampled,
  checks,
  explanations,
}: Observation) {
  const inBatch = sampled.map((ask) => verdictOf(decisions[requests.indexOf(ask)]));
  expect(checks.map(verdictOf)).toEqual(inBatch);
  expect(explanations.map(verdictOf)).toEqual(inBatch);
  const keyOf = (row: Json, capability: string) =>
    `${row.installation_id} ${row.workspace_id} ${row.revision} ${capability}`;
  expect(
    requests
      .filter((_, n) => decisions[n].allowed)
      .map((ask) => keyOf(ask, ask.capability_id))
      .sort(),
  ).toEqual(
    approvals
      .flatMap((row) => row.effective_capability_ids.map((id: string) => keyOf(row, id)))
      .sort(),
  );
}

describeOnEachStore('a random history', (newLedger) => {
  test('gives every live decision and list again, by sequence and by time', async () => {
    const ledger = await startLedger({ env: { ...newLedger(), ...PATIENT } });
    const history = new RandomHistory([ledger]);
    const expiresWithin = (from: string, to: string) =>
      history.expiries.some((time) => from <= time && time <= to);
    const observations: Observation[] = [];
    const unseen = new Set(REASONS);
    await history.begin();
    while (observations.length < (unseen.size > 0 ? STEPS.most : STEPS.least)) {
      const requests = (await history.step()).flatMap((row) => [
        ...CAPABILITIES.map((capability_id) =>
          question(row, row.workspace_id, { capability_id, revision: row.revision }),
        ),
        question(row, row.workspace_id, { revision: row.revision - 1 }),
        question(row, 'elsewhere'),
      ]);
      if (requests.length === 0) continue;
      const { decisions } = await ok(ledger, 'authorizeBatch', { requests });
      const sampled = [
        ...requests.filter((_, n) => unseen.delete(decisions[n].reason)),
        ...Array.from({ length: 3 }, () => history.pick(requests)),
      ];
      let seen: Observation;
      do seen = await observe(ledger, requests, sampled);
      while (expiresWithin(seen.began, seen.ended));
      expectAgreement(seen);
      observations.push(seen);
      // The next event must fall in a later millisecond, or no time would name this moment.
      await setTimeout(2);
    }
    expect([...unseen]).toEqual([]);

    const events = await allPages(ledger, 'listEvents');
    let bySequence = 0;
    await inParallel(observations.length, 8, async (index) => {
      const { ended, sampled, explanations, approvals } = observations[index];
      const { sequence } = explanations[0];
      // A sequence names the instant of its event, when an approval may not have expired yet.
      const moments = expiresWithin(events[sequence - 1].observed_at, ended)
        ? [{ at_time: ended }]
        : [{ at_time: ended }, { at_sequence: sequence }];
      bySequence += moments.length - 1;
      for (const moment of moments) {
        const replayed = sampled.map((ask) => ok(ledger, 'explain', { ...ask, ...moment }));
        expect(await Promise.all(replayed)).toEqual(explanations);
        expect(await allPages(ledger, 'listApprovals', moment)).toEqual(approvals);
      }
    });
    expect(bySequence).toBeGreaterThan(observations.length / 2);
    await ledger.stop();
  });
});
