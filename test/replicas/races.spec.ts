import type { OperationName } from '#api';
import { grantRequest, installPlugin, manifestText, ok, why } from '../support/examples';
import type { LedgerProcess } from '../support/ledger-process';
import { replicaSettings } from '../support/store-settings';
import { describeEachNetworkStore } from '../support/stores/describe-stores';
import { overHttp, type Answer, type Json } from '../support/transports';
import { allPages, PATIENT, startPair } from './replica-set';

describeEachNetworkStore('commands that race across replicas', (url) => {
  let pair: LedgerProcess[];
  beforeAll(async () => {
    pair = await startPair({ ...replicaSettings(url()), ...PATIENT });
  });

  const race = (count: number, name: OperationName, request: (index: number) => Json) =>
    Promise.all(Array.from({ length: count }, (_, n) => overHttp(pair[n % 2], name, request(n))));
  const eventsOf = (filter: Json) => allPages(pair[1], 'listEvents', filter);

  function onlyWinner(answers: Answer[], refusal: string): Json {
    const losers = answers.filter(({ code }) => code).map(({ code }) => code);
    expect(losers).toEqual(Array(answers.length - 1).fill(refusal));
    return answers.find(({ code }) => !code)?.body;
  }

  test('one grant sent 20 times gives one event, and one answer', async () => {
    const grant = grantRequest(await installPlugin(pair[0]), 'ws');
    const bodies = (await race(20, 'grant', () => grant)).map(({ body }) => body);
    const events = await eventsOf({ audit_id: grant.audit_id });
    expect(events).toHaveLength(1);
    const { approval } = bodies[0];
    for (const body of bodies)
      expect(body).toMatchObject({ approval, sequence: events[0].sequence });
    expect(bodies.filter(({ replayed }) => !replayed)).toHaveLength(1);
  });

  test('one install sent 20 times gives one installation', async () => {
    const install = { ...why(), manifest: manifestText() };
    const answers = await race(20, 'install', () => install);
    const events = await eventsOf({ audit_id: install.audit_id });
    expect(events).toHaveLength(1);
    expect(answers.map(({ body }) => body.installation.installation_id)).toEqual(
      Array(20).fill(events[0].installation_id),
    );
  });

  test('one key sent 20 times gives one token, which works', async () => {
    const key = { ...why(), name: 'host', scopes: ['read'] };
    const tokens = (await race(20, 'createKey', () => key)).flatMap(({ body }) => body.token ?? []);
    expect(tokens).toHaveLength(1);
    expect(await ok(pair[1], 'getCaller', {}, { token: tokens[0] })).toMatchObject({
      name: 'host',
    });
  });

  test('of 20 first grants to one workspace, one wins', async () => {
    const installation = await installPlugin(pair[0]);
    const answers = await race(20, 'grant', () => grantRequest(installation, 'ws'));
    const { sequence } = onlyWinner(answers, 'revision_conflict');
    const { installation_id } = installation;
    expect(await eventsOf({ installation_id, type: 'grant' })).toMatchObject([{ sequence }]);
  });

  test('100 grants to different workspaces all win', async () => {
    const installation = await installPlugin(pair[0]);
    const answers = await race(100, 'grant', (n) => grantRequest(installation, `ws-${n}`));
    expect(answers.filter(({ code }) => code)).toEqual([]);
    expect(new Set(answers.map(({ body }) => body.sequence)).size).toBe(100);
  });

  test('20 installs of one plugin give one installation', async () => {
    const manifest = manifestText({ id: 'contested' });
    const answers = await race(20, 'install', () => ({ ...why(), manifest }));
    const { installation } = onlyWinner(answers, 'already_installed');
    for (const replica of pair) {
      const listed = await allPages(replica, 'listInstallations', { plugin_id: 'contested' });
      expect(listed).toEqual([installation]);
    }
  });

  test('100 installs into one workspace give one installation and one approval', async () => {
    const place = { workspace_id: 'owned', plugin_id: 'published' };
    await ok(pair[0], 'createWorkspace', { ...why(), workspace_id: place.workspace_id });
    await ok(pair[1], 'publishRelease', { ...why(), manifest: manifestText({ id: 'published' }) });
    const install = { ...place, version_constraint: '^1', capability_ids: [] };
    const answers = await race(100, 'installInWorkspace', () => ({ ...why(), ...install }));
    const { installation, approval } = onlyWinner(answers, 'already_installed');
    for (const replica of pair) {
      expect(await allPages(replica, 'listInstallations', place)).toEqual([installation]);
      expect(await allPages(replica, 'listApprovals', place)).toEqual([approval]);
    }
  });

  test('no grant lands after a tombstone that it raced', async () => {
    const installation = await installPlugin(pair[0]);
    const { installation_id } = installation;
    const [answers] = await Promise.all([
      race(40, 'grant', (n) => grantRequest(installation, `ws-${n}`)),
      ok(pair[1], 'tombstone', { ...why(), installation_id }),
    ]);
    const refused = answers.filter(({ code }) => code === 'installation_tombstoned');
    expect((await eventsOf({ installation_id })).map(({ type }) => type)).toEqual([
      'install',
      ...Array(40 - refused.length).fill('grant'),
      'tombstone',
    ]);
  });

  test('both replicas give the same log and the same checkpoint', async () => {
    await installPlugin(pair[0]);
    for (const name of ['readLog', 'getCheckpoint', 'getVerifierKey'] as const) {
      expect(await ok(pair[1], name)).toEqual(await ok(pair[0], name));
    }
  });
});
