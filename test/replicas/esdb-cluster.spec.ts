import { setTimeout } from 'node:timers/promises';
import { grantRequest, ok } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { replicaSettings } from '../support/store-settings';
import { describeWith, useServer } from '../support/stores/describe-stores';
import { startEsdbCluster } from '../support/stores/esdb-cluster';
import type { EsdbServer } from '../support/stores/esdb-server';
import { eventually } from '../support/stores/processes';
import type { Json } from '../support/transports';
import {
  allPages,
  approved,
  during,
  inParallel,
  insist,
  PATIENT,
  preload,
  reasonFor,
  startPair,
  untilReason,
} from './replica-set';

jest.setTimeout(400_000);

describeWith('esdb-bin', 'replicas on a three-node EventStoreDB cluster', () => {
  const cluster = useServer(startEsdbCluster);
  let env: Record<string, string>;
  /** A gives up on a lost leader quickly, so that it writes while B could still be misled. */
  let a: LedgerProcess, b: LedgerProcess;
  beforeAll(async () => {
    env = { ...replicaSettings(cluster().url), ...PATIENT };
    [b, a] = await startPair(
      { ...env, LEDGER_DEADLINE_MS: '4000' },
      { env: { LEDGER_DEADLINE_MS: '500' } },
    );
  });

  async function allowedOn(...replicas: LedgerProcess[]) {
    const roles = await cluster().settled();
    const subject = await eventually(() => approved(b));
    for (const replica of replicas) await untilReason(replica, subject.ask, '');
    return { ...roles, ...subject };
  }

  test('a million decisions leave the log no longer', async () => {
    const { ask, leader } = await allowedOn(b);
    // The writer's position also counts records that no read shows, such as empty appends.
    const logLength = async () =>
      Math.max(...(await cluster().membersKnownTo(leader)).map((m: Json) => m.writerCheckpoint));
    await setTimeout(2000);
    const before = await logLength();
    const requests = Array(1000).fill(ask);
    await inParallel(1000, 2, async () => {
      await eventually(async () => {
        const { decisions } = await ok(b, 'authorizeBatch', { requests });
        expect(decisions.filter(({ allowed }: Json) => allowed)).toHaveLength(1000);
      });
    });
    expect(before).toBeGreaterThan(0);
    expect(await logLength()).toBe(before);
  });

  test('a cut-off leader misleads a replica without the true-leader check, and no other', async () => {
    const nodeFlags = preload('without-leader-check');
    const checkedReasons: string[] = [];
    // The old leader is unaware for only a few seconds, which a busy machine can miss.
    await eventually(async () => {
      await cluster().settled();
      const trusting = await startLedger({ env, nodeFlags });
      const { leader, ask, revoke } = await allowedOn(a, b, trusting);
      cluster().cutOff(leader);
      try {
        await insist(a, 'revoke', revoke);
        const [checked, unchecked] = await Promise.all(
          [b, trusting].map((replica) => reasonFor(replica, ask)),
        );
        checkedReasons.push(checked);
        expect(unchecked).toBe('');
      } finally {
        cluster().heal();
        await trusting.stop('SIGKILL');
      }
    }, 120_000);
    expect(checkedReasons).not.toContain('');
  });

  test.each<{ how: string; fail(node: EsdbServer): unknown; mend(node: EsdbServer): unknown }>([
    { how: 'cut off', fail: (node) => cluster().cutOff(node), mend: () => cluster().heal() },
    { how: 'paused', fail: (node) => node.pause(), mend: (node) => node.resume() },
    { how: 'killed', fail: (node) => node.kill(), mend: (node) => node.start() },
  ])('a leader that is $how loses no answered command and gives no stale allow', async (row) => {
    const { leader, installation, ask, revoke } = await allowedOn(a, b);
    const answered: Json[] = [];
    const write = async (index: number) => {
      const grant = grantRequest(installation, `ws-${index}`);
      const { sequence } = await insist(a, 'grant', grant);
      answered.push({ sequence, audit_id: grant.audit_id });
    };
    const reasons = new Set<string>();
    const askUntilAnswered = () =>
      eventually(async () => {
        const reason = await reasonFor(b, ask);
        reasons.add(reason);
        expect(reason).not.toBe('ledger_unavailable');
      });
    await during(async () => {
      await eventually(() => expect(answered.length).toBeGreaterThan(5));
      await row.fail(leader);
      try {
        await insist(a, 'revoke', revoke);
        await askUntilAnswered();
      } finally {
        await row.mend(leader);
      }
      await during(() => cluster().settled(), askUntilAnswered);
    }, write);

    reasons.delete('ledger_unavailable');
    expect([...reasons]).toEqual(['capability_revoked']);
    const filter = { installation_id: installation.installation_id, type: 'grant' };
    const grants = await eventually(() => allPages(b, 'listEvents', filter));
    expect(grants.slice(1)).toMatchObject(answered);
  });

  test('with either follower down, decisions and commands go on', async () => {
    for (const follower of (await cluster().settled()).followers) {
      const { ask, revoke } = await allowedOn(b);
      await follower.kill();
      try {
        for (let n = 0; n < 50; n++) expect(await reasonFor(b, ask)).toBe('');
        await insist(a, 'revoke', revoke);
        expect(await reasonFor(b, ask)).toBe('capability_revoked');
      } finally {
        await follower.start();
      }
    }
  });
});
