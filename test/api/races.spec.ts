import type { OperationName } from '#api';
import { grantRequest, installPlugin, manifestText, ok, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { describeOnEachStore } from '../support/store-settings';
import { overGrpc, overHttp, type Answer, type Json } from '../support/transports';
import { allPages, headOf, PATIENT } from './support/test-ledger';

function tally(answers: Answer[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { code, body } of answers) {
    const outcome = code ?? (body.replayed ? 'replayed' : 'stored');
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  return counts;
}

describeOnEachStore('racing commands', (newLedger) => {
  let ledger: LedgerProcess;
  beforeAll(async () => {
    ledger = await startLedger({ env: { ...newLedger(), ...PATIENT } });
  });
  afterAll(() => ledger.stop());

  /** Sends them all at once, half over each transport. */
  async function race(count: number, name: OperationName, requestOf: (index: number) => Json) {
    const before = await headOf(ledger);
    const answers = await Promise.all(
      Array.from({ length: count }, (_, index) =>
        (index % 2 ? overGrpc : overHttp)(ledger, name, requestOf(index)),
      ),
    );
    return { answers, outcomes: tally(answers), events: (await headOf(ledger)) - before };
  }

  it('100 grants at one revision have one winner, whose grant is the one kept', async () => {
    const installation = await installPlugin(ledger);
    const { answers, ...result } = await race(100, 'grant', (index) =>
      grantRequest(installation, 'ws', { actor: `owner-${index}` }),
    );
    expect(result).toEqual({ outcomes: { stored: 1, revision_conflict: 99 }, events: 1 });
    const { installation_id } = installation;
    const { approval } = await ok(ledger, 'getApproval', { installation_id, workspace_id: 'ws' });
    expect(approval.actor).toBe(`owner-${answers.findIndex(({ code }) => !code)}`);
  });

  it('20 copies of one grant give one event and 20 successes', async () => {
    const grant = grantRequest(await installPlugin(ledger), 'ws');
    const { answers, ...result } = await race(20, 'grant', () => grant);
    expect(result).toEqual({ outcomes: { stored: 1, replayed: 19 }, events: 1 });
    expect(new Set(answers.map(({ body }) => body.sequence)).size).toBe(1);
  });

  it('20 different grants that share an audit id have one winner', async () => {
    const installation = await installPlugin(ledger);
    const result = await race(20, 'grant', (index) =>
      grantRequest(installation, `ws-${index}`, { audit_id: 'shared' }),
    );
    expect(result).toMatchObject({ outcomes: { stored: 1, audit_id_conflict: 19 }, events: 1 });
  });

  it('200 grants to different workspaces of one installation all succeed, with no gap in sequences', async () => {
    const installation = await installPlugin(ledger);
    const head = await headOf(ledger);
    const { answers, ...result } = await race(200, 'grant', (index) =>
      grantRequest(installation, `ws-${index}`),
    );
    expect(result).toEqual({ outcomes: { stored: 200 }, events: 200 });
    expect(answers.map(({ body }) => body.sequence).sort((a, b) => a - b)).toEqual(
      answers.map((_, index) => head + index + 1),
    );
  });

  it('50 installs of one plugin give one installation, which every loser is told of', async () => {
    const manifest = manifestText();
    const { answers, ...result } = await race(50, 'install', () => ({ ...why(), manifest }));
    expect(result).toEqual({ outcomes: { stored: 1, already_installed: 49 }, events: 1 });
    const named = answers.map(({ body }) => (body.installation ?? body).installation_id);
    expect(new Set(named).size).toBe(1);
  });

  it('20 registrations of a workspace give it one owner, and 100 installs there give one installation', async () => {
    const workspace = { workspace_id: 'contested' };
    expect(
      await race(20, 'createWorkspace', (index) => ({
        ...why(),
        ...workspace,
        actor: `owner-${index}`,
      })),
    ).toMatchObject({ outcomes: { stored: 1, already_exists: 19 }, events: 1 });
    const { release } = await ok(ledger, 'publishRelease', { ...why(), manifest: manifestText() });
    const pin = {
      ...workspace,
      plugin_id: release.plugin_id,
      version_constraint: '*',
      capability_ids: [],
    };
    expect(await race(100, 'installInWorkspace', () => ({ ...why(), ...pin }))).toMatchObject({
      outcomes: { stored: 1, already_installed: 99 },
      events: 2,
    });
  });

  it('no grant lands after the tombstone that it races', async () => {
    const installation = await installPlugin(ledger);
    const { installation_id } = installation;
    const grants = Array.from({ length: 60 }, (_, index) =>
      overHttp(ledger, 'grant', grantRequest(installation, `ws-${index}`)),
    );
    await Promise.race(grants);
    await ok(ledger, 'tombstone', { ...why(), installation_id });
    const { stored = 0, installation_tombstoned = 0 } = tally(await Promise.all(grants));
    expect(stored + installation_tombstoned).toBe(60);
    const [{ items }] = await allPages(ledger, 'listEvents', { installation_id });
    expect(items.map(({ type }: Json) => type)).toEqual([
      'install',
      ...Array(stored).fill('grant'),
      'tombstone',
    ]);
  });
});
