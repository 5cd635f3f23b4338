import type { OperationName } from '#api';
import {
  grantRequest,
  installPlugin,
  manifestText,
  ok,
  question,
  READ_TASKS,
  why,
} from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { overHttp, TRANSPORTS, type Json } from '../support/transports';
import { OpenApi } from './support/openapi';
import { openOverGrpc, openOverHttp, openServerStream } from './support/streams';
import { allPages, headOf, mintKey, PATIENT } from './support/test-ledger';

const SCOPES = ['authorize', 'read', 'audit', 'restrict', 'approve', 'install', 'admin'];
const MINE = ['mine-1', 'mine-2'];
const LISTS = ['listApprovals', 'listInstallations', 'listEvents', 'listReleases'] as const;

let ledger: LedgerProcess;
let openApi: OpenApi;
let shared: Json;
let theirs: Json;
let token: string;

/** Everything of the other owner's has "foreign" in it, or is their installation's id. */
beforeAll(async () => {
  ledger = await startLedger({ env: PATIENT });
  openApi = await OpenApi.of(ledger);
  ({ token } = await mintKey(ledger, SCOPES, { principal: 'owner-1' }));
  const manifest = manifestText({ id: 'task-sync' });
  shared = await installPlugin(ledger, manifest);
  await ok(ledger, 'publishRelease', { ...why(), manifest, operations: { list_tasks: [] } });
  for (const workspace_id of ['mine-1', 'foreign', 'mine-2']) {
    const actor = workspace_id === 'foreign' ? 'foreign-owner' : 'owner-1';
    const command = (audit_id: string) => ({
      actor,
      reason: workspace_id,
      audit_id: `${workspace_id}-${audit_id}`,
      workspace_id,
    });
    await ok(ledger, 'createWorkspace', command('register'));
    await ok(ledger, 'grant', grantRequest(shared, workspace_id, command('grant')));
    const { installation } = await ok(ledger, 'installInWorkspace', {
      ...command('pin'),
      plugin_id: 'task-sync',
      version_constraint: '*',
      capability_ids: [READ_TASKS],
    });
    if (workspace_id === 'foreign') theirs = installation;
  }
  await mintKey(ledger, ['read'], { name: 'foreign-key', workspace_id: 'foreign' });
  const { installation_id } = shared;
  await ok(ledger, 'upgrade', { ...why(), installation_id, expected_revision: 1, manifest });
});

/** Without the time, and without the hash of the ids that were asked about. */
function comparable(answer: Json, ...asked: string[]): string {
  const text = JSON.stringify(answer, (field, value) =>
    field === 'observed_at' || (field === 'audit_id' && value.length === 64) ? '' : value,
  );
  return asked.reduce((rest, id) => rest.replaceAll(id, '?'), text);
}

function expectNothingForeign(value: unknown): void {
  expect(JSON.stringify(value)).not.toMatch(new RegExp(`foreign|${theirs.installation_id}`));
}

it.each(TRANSPORTS)(
  'over $name, an approval elsewhere looks exactly like one never heard of',
  async ({ send }) => {
    const ask = async (installation_id: string, revision: number) =>
      comparable(
        await send(ledger, 'authorize', question({ installation_id }, 'nowhere', { revision })),
        installation_id,
      );
    for (const revision of [0, 1, 2]) {
      const unheardOf = await ask('never-installed', revision);
      expect(unheardOf).toContain('missing_capability_approval');
      expect(await ask(shared.installation_id, revision)).toBe(unheardOf);
      expect(await ask(theirs.installation_id, revision)).toBe(unheardOf);
    }
  },
);

describe("a person's key", () => {
  it.each([
    ['HTTP', openOverHttp],
    ['gRPC', openOverGrpc],
  ])("over %s gets from every call the same for another's things as for none", async (_, send) => {
    const head = await headOf(ledger);
    const aimedAt = async (name: string, target: Json) => {
      const { parameters } = openApi.operations[name];
      const example = openApi.exampleOf(name);
      const takes = (field: string) =>
        field in example || parameters.some((given: Json) => given.name === field);
      const aim = Object.entries<string>(target).filter(([field]) => takes(field));
      const request = {
        ...example,
        ...Object.fromEntries(aim),
        ...(example.operations && { operations: {} }),
        ...(example.requests && { requests: [question(target, target.workspace_id)] }),
      };
      const answer = await send(ledger, name as OperationName, request, { token });
      return `${name}: ${comparable(answer, target.installation_id, target.workspace_id)}`;
    };
    const nothing = { workspace_id: 'nowhere', audit_id: 'unused' };
    const foreign = { workspace_id: 'foreign', audit_id: 'foreign-grant' };
    // Registering tells that an id is taken, as it must.
    for (const name of Object.keys(openApi.operations).filter(
      (name) => name !== 'createWorkspace',
    )) {
      const { installation_id } = shared;
      expect(await aimedAt(name, { ...foreign, installation_id })).toBe(
        await aimedAt(name, { ...nothing, installation_id }),
      );
      expect(await aimedAt(name, { ...foreign, installation_id: theirs.installation_id })).toBe(
        await aimedAt(name, { ...nothing, installation_id: 'never-installed' }),
      );
    }
    expect(await headOf(ledger)).toBe(head);
  });

  it('learns that an id is taken, but not whose it is or which audit ids it used', async () => {
    const register = (audit_id: string) =>
      overHttp(
        ledger,
        'createWorkspace',
        { reason: 'foreign', audit_id, workspace_id: 'foreign' },
        { token },
      );
    const answer = await register('unused');
    expect(answer.code).toBe('already_exists');
    expectNothingForeign(answer);
    expect(await register('foreign-register')).toEqual(answer);
  });

  it.each(LISTS)("finds nothing of another's in %s, not even an empty page", async (name) => {
    const pages = await allPages(ledger, name, { limit: 1 }, { options: { token } });
    expectNothingForeign(pages);
    expect(pages.map(({ items }) => items.length)).toEqual(
      Array({ listApprovals: 4, listInstallations: 3, listEvents: 9, listReleases: 1 }[name]).fill(
        1,
      ),
    );
  });

  it.each(LISTS.slice(0, 3))("gains nothing in %s from the host's cursors", async (name) => {
    for (const { next_cursor: cursor } of await allPages(ledger, name, { limit: 1 })) {
      expectNothingForeign(await overHttp(ledger, name, { cursor }, { token }));
    }
  });

  it("finds nothing of another's by actor, in the past, or in an export", async () => {
    expect(await ok(ledger, 'listEvents', { actor: 'foreign-owner' }, { token })).toEqual({
      items: [],
    });
    const past = await ok(
      ledger,
      'listApprovals',
      { at_sequence: await headOf(ledger) },
      { token },
    );
    const csv = await ok(ledger, 'exportEvents', { format: 'csv' }, { token });
    expect(past.items).toHaveLength(4);
    for (const id of MINE) expect(csv).toContain(id);
    expectNothingForeign([past, csv]);
  });

  it("is fed its own events, old and new, and none of another's", async () => {
    const feed = openServerStream(ledger, 'watchEvents', { after: 0 }, { token });
    feed.on('error', () => undefined);
    for (const workspace_id of ['foreign', 'mine-1'])
      await ok(ledger, 'revoke', {
        ...why(),
        installation_id: shared.installation_id,
        workspace_id,
      });
    const events = [];
    for await (const { event } of feed.iterator({ destroyOnReturn: false })) {
      if (event) events.push(event);
      if (event?.type === 'revoke') break;
    }
    feed.cancel();
    expect(events).toHaveLength(10);
    expectNothingForeign(events);
  });
});
