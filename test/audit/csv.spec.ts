import { allPages, inParallel, PATIENT } from '../replicas/replica-set';
import { grantRequest, installPlugin, ok, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { fetchOperation, overGrpc, overHttp, type Json } from '../support/transports';
import { addWideGrants } from './wide-grants';

let ledger: LedgerProcess;
beforeAll(async () => {
  ledger = await startLedger({ env: PATIENT });
});

/** RFC 4180, strictly: any text outside its grammar fails the test. */
function rowsOf(csv: string): Record<string, string>[] {
  const lines: string[][] = [[]];
  let length = 0;
  for (const [all, quoted, bare, end] of csv.matchAll(
    /(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r\n)/gy,
  )) {
    lines.at(-1)?.push(quoted?.replaceAll('""', '"') ?? bare);
    if (end !== ',') lines.push([]);
    length += all.length;
  }
  expect(length).toBe(csv.length);
  const [header, ...rows] = lines.slice(0, -1);
  expect(rows.filter((row) => row.length !== header.length)).toEqual([]);
  return rows.map((row) => Object.fromEntries(header.map((name, n) => [name, row[n]])));
}

async function exportedPages(filter: Json): Promise<string[]> {
  const pages: string[] = [];
  let cursor: string | undefined;
  do {
    const response = await fetchOperation(ledger, 'exportEvents', {
      format: 'csv',
      ...filter,
      cursor,
    });
    expect(response.headers.get('content-type')).toBe('text/csv; charset=utf-8');
    pages.push(await response.text());
    expect(
      (await overGrpc(ledger, 'exportEvents', { format: 'csv', ...filter, cursor })).body.csv,
    ).toBe(pages.at(-1));
    cursor = response.headers.get('next-cursor') ?? undefined;
  } while (cursor);
  const sequences = pages.flatMap(rowsOf).map(({ sequence }) => Number(sequence));
  expect(sequences).toEqual(
    (await allPages(ledger, 'listEvents', filter)).map(({ sequence }) => sequence),
  );
  return pages;
}

async function rowOfGrant(changes: Json) {
  const grant = grantRequest(await installPlugin(ledger), 'ws', changes);
  await ok(ledger, 'grant', grant);
  const [page] = await exportedPages({ installation_id: grant.installation_id, type: 'grant' });
  return { page, row: rowsOf(page)[0] };
}

describe('the CSV export', () => {
  test('says who changed what, why, and which capabilities went', async () => {
    const installation = await installPlugin(ledger);
    const {
      installation_id,
      declared_capability_ids: [kept, lost],
    } = installation;
    const change = { ...why(), installation_id, workspace_id: 'ws' };
    await ok(ledger, 'grant', grantRequest(installation, 'ws'));
    await ok(ledger, 'narrow', { ...change, expected_revision: 1, capability_ids: [kept] });
    expect(rowsOf(await ok(ledger, 'exportEvents', { installation_id }))).toMatchObject([
      { type: 'install', capability_ids: `${kept} ${lost}`, workspace_id: '' },
      { type: 'grant', added_capability_ids: `${kept} ${lost}`, credential_id: 'root' },
      {
        ...change,
        type: 'narrow',
        capability_ids: kept,
        removed_capability_ids: lost,
        after_revision: '2',
      },
    ]);
  });

  test.each(['=1+1', '+1+1', '-1+1', '@SUM(A1)', '＝1+1'])(
    'disarms the formula %s in any cell',
    async (text) => {
      const fields = ['actor', 'reason', 'audit_id', 'workspace_id'];
      const { row } = await rowOfGrant(Object.fromEntries(fields.map((field) => [field, text])));
      for (const field of fields) expect(row[field]).toBe(`'${text}`);
    },
  );

  test.each(['\t=1+1', '\r=1+1', '\n=1+1', ' =1+1'])(
    'disarms %j, which a spreadsheet may trim',
    async (reason) => {
      expect((await rowOfGrant({ reason })).row.reason).toBe(`'${reason}`);
    },
  );

  test.each([
    'a,=b',
    'a;=b',
    'a\t=b',
    'say "no"',
    '",=1+1,"',
    'two\n=lines',
    'two\r\nlines',
    'é 😀',
  ])('keeps %j whole in one quoted cell', async (reason) => {
    const { page, row } = await rowOfGrant({ reason });
    expect(row.reason).toBe(reason);
    expect(page).toContain(`,"${reason.replaceAll('"', '""')}",`);
  });

  test('ends a page at 1,000 events', async () => {
    const installation = await installPlugin(ledger);
    await inParallel(1010, 50, (n) => ok(ledger, 'grant', grantRequest(installation, `ws-${n}`)));
    const pages = await exportedPages({ installation_id: installation.installation_id });
    expect(pages.map((page) => rowsOf(page).length)).toEqual([1000, 11]);
  });

  test('ends a page at 1 MiB', async () => {
    const { installation_id } = await addWideGrants(ledger, 50);
    const sizes = (await exportedPages({ installation_id })).map((page) => Buffer.byteLength(page));
    expect(sizes).toHaveLength(3);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(2 ** 20);
  });

  test('is a header alone when nothing matches, and refuses other formats', async () => {
    expect(await ok(ledger, 'exportEvents', { actor: 'nobody' })).toMatch(/^sequence,.*\r\n$/);
    expect((await overHttp(ledger, 'exportEvents', { format: 'xlsx' })).code).toBe(
      'invalid_request',
    );
  });
});
