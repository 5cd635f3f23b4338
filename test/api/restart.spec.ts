import { rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  grantRequest,
  installPlugin,
  manifestText,
  ok,
  question,
  READ_TASKS,
  why,
} from '../support/examples';
import { startLedger } from '../support/ledger-process';
import { describeOnEachStore } from '../support/store-settings';
import { overGrpc, overHttp, type Json } from '../support/transports';
import { headOf, mintKey, PATIENT } from './support/test-ledger';

describeOnEachStore('a restart', (newLedger) => {
  it('keeps every answer, retry, cursor and key, after a kill, a stop and the loss of the projections', async () => {
    const ledger = await startLedger({ env: { ...newLedger(), ...PATIENT } });
    const { token } = await mintKey(ledger, ['authorize']);
    const installation = await installPlugin(ledger);
    const { installation_id, plugin_id } = installation;
    const grant = grantRequest(installation, 'ws');
    const first = await ok(ledger, 'grant', grant);
    const narrow = {
      ...why(),
      installation_id,
      workspace_id: 'ws',
      expected_revision: 1,
      capability_ids: [READ_TASKS],
    };
    const { body: narrowed } = await overGrpc(ledger, 'narrow', narrow);
    await ok(ledger, 'upgrade', {
      ...why(),
      installation_id,
      expected_revision: 1,
      manifest: manifestText({ id: plugin_id, write: [] }),
    });
    const { next_cursor: cursor } = await ok(ledger, 'listEvents', { limit: 2 });

    async function answers(): Promise<Json> {
      const { receipt, ...decision } = await ok(
        ledger,
        'authorize',
        question(installation, 'ws', { revision: 2 }),
        { token },
      );
      return {
        decision,
        grant: await ok(ledger, 'grant', grant),
        narrow: await ok(ledger, 'narrow', narrow),
        conflict: (await overHttp(ledger, 'grant', { ...grant, reason: 'another' })).code,
        approvals: await ok(ledger, 'listApprovals'),
        installations: await ok(ledger, 'listInstallations'),
        events: await ok(ledger, 'listEvents', { cursor }),
      };
    }
    const before = await answers();
    expect(before).toMatchObject({
      decision: { reason: 'unavailable_capability' },
      grant: { ...first, replayed: true },
      narrow: { sequence: narrowed.sequence, replayed: true },
      conflict: 'audit_id_conflict',
    });
    expect((await overGrpc(ledger, 'grant', grant)).body).toMatchObject({
      sequence: first.sequence,
      replayed: true,
      approval: { revision: 1, requires_review: false },
    });

    await ledger.stop('SIGKILL');
    await ledger.start();
    expect(await answers()).toEqual(before);
    expect(await ledger.stop()).toBe(0);
    await ledger.start();
    expect(await answers()).toEqual(before);
    await ledger.stop();
    rmSync(join(ledger.dataDir, 'projections'), { recursive: true });
    await ledger.start();
    expect(await answers()).toEqual(before);
    expect(await headOf(ledger)).toBe(5);
    await ledger.stop();
  });

  it("leaves each workspace's install absent or whole after a kill, and keeps those answered", async () => {
    const ledger = await startLedger({ env: { ...newLedger(), ...PATIENT } });
    const { release } = await ok(ledger, 'publishRelease', { ...why(), manifest: manifestText() });
    const workspaces = Array.from({ length: 60 }, (_, index) => `ws-${index}`);
    await Promise.all(
      workspaces.map((workspace_id) => ok(ledger, 'createWorkspace', { ...why(), workspace_id })),
    );
    const requests = workspaces.map((workspace_id) => ({
      ...why(),
      workspace_id,
      plugin_id: release.plugin_id,
      version_constraint: '*',
      capability_ids: [READ_TASKS],
    }));
    const installs = requests.map((request) => ok(ledger, 'installInWorkspace', request));
    const settled = Promise.allSettled(installs);
    await Promise.race(installs);
    await ledger.stop('SIGKILL');
    const answered = (await settled).flatMap((result) =>
      result.status === 'fulfilled' ? [result.value.installation.installation_id] : [],
    );
    await ledger.start();

    // An append that was on its way may land at any moment, so one read must give both kinds.
    const { items } = await ok(ledger, 'listEvents', { plugin_id: release.plugin_id, limit: 1000 });
    const idsOf = (type: string) =>
      items
        .filter((event: Json) => event.type === type)
        .map((event: Json) => event.installation_id);
    expect(idsOf('grant')).toEqual(idsOf('install'));
    expect(idsOf('install')).toEqual(expect.arrayContaining(answered));
    await Promise.all(requests.map((request) => ok(ledger, 'installInWorkspace', request)));
    expect(await headOf(ledger)).toBe(1 + 60 * 3);
    await ledger.stop();
  });
});
