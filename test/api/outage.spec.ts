import { grantRequest, installPlugin, ok, question, why } from '../support/examples';
import { LedgerProcess } from '../support/ledger-process';
import { replicaSettings } from '../support/store-settings';
import { describeEachNetworkStore } from '../support/stores/describe-stores';
import { eventually } from '../support/stores/processes';
import { proxyFor } from '../support/stores/tcp-proxy';
import { fetchOperation, grpcClient, TRANSPORTS, type Json } from '../support/transports';
import { healthOf } from './support/health';
import { STATUSES } from './support/statuses';
import { mintKey } from './support/test-ledger';

describeEachNetworkStore('a replica that cannot reach its store', (url) => {
  let proxy: Awaited<ReturnType<typeof proxyFor>>;
  let ledger: LedgerProcess;
  let installation: Json;
  let reader: string;

  const expectProbes = (expected: unknown[]) =>
    eventually(async () => {
      const statusOf = async (path: string) => (await fetch(ledger.url + path)).status;
      expect([
        await statusOf('/healthz'),
        await statusOf('/readyz'),
        await healthOf(grpcClient(ledger)),
      ]).toEqual(expected);
    });

  beforeAll(async () => {
    proxy = await proxyFor(url());
    const env = { ...replicaSettings(proxy.url), LEDGER_DEADLINE_MS: '3000' };
    proxy.inject('reset');
    ledger = await new LedgerProcess({ env, until: 'listening' }).start();
  });
  afterAll(async () => {
    await ledger.stop('SIGKILL');
    await proxy.close();
  });

  it('is alive but not ready at its start, until it has caught up', async () => {
    await expectProbes([200, 503, 'NOT_SERVING']);
    proxy.heal();
    await expectProbes([200, 200, 'SERVING']);
  });

  describe('after it was ready', () => {
    beforeAll(async () => {
      proxy.heal();
      await expectProbes([200, 200, 'SERVING']);
      installation = await installPlugin(ledger);
      await ok(ledger, 'grant', grantRequest(installation, 'ws'));
      reader = (await mintKey(ledger, ['read'])).token;
      proxy.inject('reset');
    });

    it('is no longer ready', () => expectProbes([200, 503, 'NOT_SERVING']));

    it.each(TRANSPORTS)(
      'over $name denies as unavailable, after the rows that need no ledger',
      async ({ send }) => {
        const asked = [
          {},
          { workspace_id: 'unapproved' },
          { capability_id: 'tasks' },
          { capability_id: 'merge' },
          { revision: -1 },
        ];
        const answers = await Promise.all(
          asked.map((fields) => send(ledger, 'authorize', question(installation, 'ws', fields))),
        );
        expect(answers.map(({ body }) => body.reason)).toEqual([
          'ledger_unavailable',
          'ledger_unavailable',
          'unsupported_capability',
          'human_reserved',
          'malformed_request',
        ]);
        expect(answers[0].body).not.toHaveProperty('sequence');
      },
    );

    it.each(TRANSPORTS)(
      'over $name answers ledger_unavailable ahead of all that depends on stored state',
      async ({ name, send }) => {
        const revoke = { ...why(), installation_id: 'never-installed', workspace_id: 'ws' };
        const answers = await Promise.all([
          send(ledger, 'revoke', revoke),
          send(ledger, 'listApprovals'),
          send(ledger, 'revoke', revoke, { token: reader }),
          send(ledger, 'revoke', revoke, { token: null }),
          send(ledger, 'revoke', { ...revoke, reason: '' }),
        ]);
        expect(answers.map(({ code }) => code)).toEqual([
          ...Array(3).fill('ledger_unavailable'),
          'unauthenticated',
          'invalid_request',
        ]);
        expect(answers[0].status).toBe((STATUSES.ledger_unavailable as Json)[name]);
        expect(JSON.stringify(answers)).not.toMatch(new RegExp(`${proxy.port}\\b|ECONN`));
      },
    );

    it('says when to try again, and allows once the store is back', async () => {
      const response = await fetchOperation(ledger, 'listApprovals');
      expect(response.headers.get('retry-after')).toMatch(/^\d+$/);
      proxy.heal();
      await expectProbes([200, 200, 'SERVING']);
      expect(await ok(ledger, 'authorize', question(installation, 'ws'))).toMatchObject({
        allowed: true,
      });
    });
  });
});
