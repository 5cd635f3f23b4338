import { ok, why } from '../support/examples';
import { startLedger } from '../support/ledger-process';
import { replicaSettings } from '../support/store-settings';
import { describeWith, useServer } from '../support/stores/describe-stores';
import { startEsdb } from '../support/stores/esdb-server';
import { eventually } from '../support/stores/processes';
import { overHttp } from '../support/transports';
import { approved, mintKey, PATIENT, reasonFor, startPair, statusOf } from './replica-set';

const PASSWORD = 'store-password';

describeWith('esdb-bin', 'replicas on EventStoreDB with TLS', () => {
  const server = useServer(() => startEsdb({ tls: true }));

  test('work from end to end as a user who is no administrator', async () => {
    const url = await server().addLedgerUser('ledger', PASSWORD);
    const env = { ...replicaSettings(url), ...PATIENT };
    const [a, b] = await startPair(env);
    const { key, token } = await mintKey(b, 'authorize');
    for (let round = 0; round < 20; round++) {
      const { ask, revoke } = await approved(a);
      expect(await reasonFor(b, ask, { token })).toBe('');
      await ok(a, 'revoke', revoke);
      expect(await reasonFor(b, ask, { token })).toBe('capability_revoked');
    }
    await ok(a, 'revokeKey', { ...why(), key_id: key.key_id });
    expect((await overHttp(b, 'authorize', {}, { token })).code).toBe('unauthenticated');

    const newcomer = await startLedger({ env });
    expect(await ok(newcomer, 'getCheckpoint')).toBe(await ok(a, 'getCheckpoint'));
    expect([a, b, newcomer].flatMap(({ output }) => output).join()).not.toContain(PASSWORD);
  });

  test('wait, and say why, until their user is given its rights', async () => {
    await server().addUser('hopeful', PASSWORD);
    const env = { ...replicaSettings(server().urlFor('hopeful', PASSWORD)), ...PATIENT };
    const replica = await startLedger({ env, until: 'listening' });
    await eventually(() => expect(replica.output.join()).toContain('lacks rights'));
    expect(await statusOf(replica, '/readyz')).toBe(503);
    for (const stream of ['$all', '$mem-gossip']) await server().allowReading(stream, 'hopeful');
    await eventually(async () => expect(await statusOf(replica, '/readyz')).toBe(200));
    expect(replica.output.join()).not.toContain(PASSWORD);
  });
});
