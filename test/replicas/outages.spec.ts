import { grantRequest, ok, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { replicaSettings } from '../support/store-settings';
import { describeEachNetworkStore, describeEachOwnServer } from '../support/stores/describe-stores';
import { eventually } from '../support/stores/processes';
import { proxyFor, type Fault } from '../support/stores/tcp-proxy';
import { overGrpc, overHttp, type Json } from '../support/transports';
import {
  allPages,
  approved,
  inParallel,
  insist,
  mintKey,
  PATIENT,
  preload,
  reachableMegabytes,
  startPair,
  statusOf,
  untilReason,
} from './replica-set';

jest.setTimeout(180_000);

const DEADLINE_MS = 400;
const MARGIN_MS = 3000;
const IMPATIENT = { LEDGER_DEADLINE_MS: `${DEADLINE_MS}` };

async function expectOutage(replica: LedgerProcess, ask: Json, mintedToken: string) {
  const calls = [replica.token, mintedToken].flatMap((token) =>
    [overHttp, overGrpc].map(async (send) => {
      const started = performance.now();
      const { body } = await send(replica, 'authorize', ask, { token });
      expect(body).toMatchObject({ allowed: false, reason: 'ledger_unavailable' });
      expect(performance.now() - started).toBeLessThan(DEADLINE_MS + MARGIN_MS);
      expect((await send(replica, 'listApprovals', {}, { token })).code).toBe('ledger_unavailable');
    }),
  );
  const health = ['/readyz', '/healthz'].map((path) => statusOf(replica, path));
  expect((await Promise.all([...health, ...calls])).slice(0, 2)).toEqual([503, 200]);
}

function untilReady(replica: LedgerProcess) {
  return eventually(async () => expect(await statusOf(replica, '/readyz')).toBe(200));
}

describeEachNetworkStore('a replica behind a faulty network', (url) => {
  let proxy: Awaited<ReturnType<typeof proxyFor>>;
  let a: LedgerProcess, b: LedgerProcess;
  beforeAll(async () => {
    proxy = await proxyFor(url());
    [a, b] = await startPair(
      { ...replicaSettings(url()), ...PATIENT },
      { env: { LEDGER_STORE: proxy.url, ...IMPATIENT }, nodeFlags: preload('report-memory') },
    );
  });
  afterEach(() => proxy.heal());
  afterAll(() => proxy.close());

  test.each<Fault>(['stall', 'drop', 'reset'])(
    'denies through a %s, then learns by itself what it missed',
    async (fault) => {
      const { ask, revoke } = await approved(a);
      const { key, token } = await mintKey(a, 'authorize', 'read');
      await untilReason(b, ask, '', { token });
      proxy.inject(fault);
      await ok(a, 'revoke', revoke);
      await ok(a, 'revokeKey', { ...why(), key_id: key.key_id });
      await expectOutage(b, ask, token);
      proxy.heal();
      await untilReady(b);
      await untilReason(b, ask, 'capability_revoked');
      await eventually(async () =>
        expect((await overHttp(b, 'authorize', ask, { token })).status).toBe(401),
      );
    },
  );

  test('holds on to neither requests nor connections through a stall', async () => {
    const { ask } = await approved(a);
    const requests = Array(25).fill({ ...ask, request_digest: 'x'.repeat(4000) });
    const flood = (count: number) =>
      inParallel(count, 100, () => overHttp(b, 'authorizeBatch', { requests }));
    proxy.inject('stall');
    await flood(100);
    const before = await reachableMegabytes(b);
    await flood(400);
    expect((await reachableMegabytes(b)) - before).toBeLessThan(10);
    expect(proxy.connections).toBeLessThanOrEqual(4);
    proxy.heal();
    await untilReason(b, ask, '');
  });

  test('a command that was answered 503 is stored once when it is sent again', async () => {
    const grant = grantRequest((await approved(a)).installation, 'retried');
    proxy.inject('swallow');
    expect((await overHttp(b, 'grant', grant)).code).toBe('ledger_unavailable');
    proxy.heal();
    const { sequence } = await insist(b, 'grant', grant);
    expect(await allPages(a, 'listEvents', { audit_id: grant.audit_id })).toMatchObject([
      { sequence },
    ]);
  });
});

describeEachOwnServer('replicas whose store restarts', (server) => {
  test.each(['stop', 'kill'] as const)(
    'deny after a %s, and recover by themselves',
    async (end) => {
      const env = replicaSettings(server().url);
      const [a, b] = await startPair({ ...env, ...PATIENT }, { env: IMPATIENT });
      const [kept, revoked] = [await approved(a), await approved(a)];
      const { token } = await mintKey(a, 'authorize', 'read');
      await untilReason(b, revoked.ask, '', { token });
      await ok(a, 'revoke', revoked.revoke);
      await server()[end]();
      const latecomer = await startLedger({ env, until: 'listening' });
      await expectOutage(b, kept.ask, token);
      expect(await statusOf(latecomer, '/readyz')).toBe(503);
      await server().start();
      for (const replica of [a, b, latecomer]) {
        await untilReady(replica);
        await untilReason(replica, kept.ask, '', { token });
        await untilReason(replica, revoked.ask, 'capability_revoked');
        expect(await replica.stop()).toBe(0);
      }
    },
  );
});
