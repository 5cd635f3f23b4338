import { randomUUID } from 'node:crypto';
import type { OperationName } from '#api';
import { grantRequest, installPlugin, manifestText, ok, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { TRANSPORTS, type Json } from '../support/transports';
import { allPages, headOf, mintKey, PATIENT } from './support/test-ledger';

let ledger: LedgerProcess;
let installation: Json;
const times = (count: number, act: () => Promise<unknown>) =>
  Promise.all(Array.from({ length: count }, act));
const grant = () => ok(ledger, 'grant', grantRequest(installation, randomUUID()));

beforeAll(async () => {
  ledger = await startLedger({ env: PATIENT });
  installation = await installPlugin(ledger);
  await times(101, grant);
});

it('gives 100 items by default, and leaves next_cursor out of the last page', async () => {
  const [first, second] = await allPages(ledger, 'listApprovals', {});
  expect([first.items.length, second.items.length]).toEqual([100, 1]);
  expect(Object.keys(second)).toEqual(['items']);
  expect(Object.keys(await ok(ledger, 'listApprovals', { limit: 101 }))).toEqual(['items']);
});

describe.each(TRANSPORTS)('over $name', ({ send }) => {
  it.each<[OperationName, string, () => Promise<unknown>]>([
    ['listApprovals', 'workspace_id', grant],
    ['listEvents', 'sequence', grant],
    ['listInstallations', 'installation_id', () => installPlugin(ledger)],
    [
      'listReleases',
      'plugin_id',
      () => ok(ledger, 'publishRelease', { ...why(), manifest: manifestText() }),
    ],
    ['listKeys', 'key_id', () => mintKey(ledger, ['read'])],
  ])('%s neither repeats nor skips a row while rows are added', async (name, field, add) => {
    await times(16, add);
    const idsOf = (pages: Json[]) =>
      pages.flatMap(({ items }) => items.map((item: Json) => item[field]));
    const before = idsOf(await allPages(ledger, name, { limit: 1000 }));
    const pages = await allPages(
      ledger,
      name,
      { limit: 7 },
      { send, between: async () => void (await add()) },
    );
    const seen = idsOf(pages);
    expect(pages.length).toBeGreaterThan(2);
    expect(seen.slice(0, before.length)).toEqual(before);
    expect(new Set(seen).size).toBe(seen.length);
  });

  it('skips no row when those already given leave the filter', async () => {
    const own = await installPlugin(ledger);
    const { installation_id } = own;
    const workspaces = [...'zyxwvutsr'];
    for (const id of workspaces) await ok(ledger, 'grant', grantRequest(own, id));
    const given = workspaces.values();
    const between = async () =>
      void (await ok(ledger, 'revoke', {
        ...why(),
        installation_id,
        workspace_id: given.next().value,
      }));
    const pages = await allPages(
      ledger,
      'listApprovals',
      { installation_id, state: 'active', limit: 2 },
      { send, between },
    );
    expect(pages.flatMap(({ items }) => items.map((item: Json) => item.workspace_id))).toEqual(
      workspaces,
    );
  });

  it('gives the whole history oldest first, numbered from 1 with no gaps', async () => {
    const pages = await allPages(ledger, 'listEvents', {}, { send });
    expect(pages.flatMap(({ items }) => items.map((event: Json) => event.sequence))).toEqual(
      Array.from({ length: await headOf(ledger) }, (_, index) => index + 1),
    );
  });
});
