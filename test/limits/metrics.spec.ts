import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse } from 'yaml';
import { ERRORS, SCOPES } from '#api';
import { grantRequest, installPlugin, ok, question, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { overGrpc, overHttp, TRANSPORTS } from '../support/transports';
import { eventCount, samplesOf, times } from './support/observe';

const ALERTS = resolve(__dirname, '../../examples/alerts.yml');
const FAMILIES = {
  decisions_total: 'counter',
  calls_total: 'counter',
  call_duration_seconds: 'histogram',
  catch_up_duration_seconds: 'histogram',
  ready: 'gauge',
  sequence: 'gauge',
  projection_lag_seconds: 'gauge',
  projection_lag_events: 'gauge',
  in_progress: 'gauge',
};

let ledger: LedgerProcess;

beforeAll(async () => {
  ledger = await startLedger({ env: { LEDGER_DEADLINE_MS: '30000' } });
});

it.each(Object.entries(FAMILIES))('has %s as a %s', async (name, type) => {
  expect(await ok(ledger, 'getMetrics')).toContain(`# TYPE approval_ledger_${name} ${type}\n`);
});

it('counts each decision and call once, on either transport', async () => {
  const installation = await installPlugin(ledger);
  const grant = grantRequest(installation, 'acme');
  const [allowed, unapproved] = [question(installation, 'acme'), question(installation, 'other')];
  const before = await samplesOf(ledger);
  await ok(ledger, 'grant', grant);
  for (const { send } of TRANSPORTS) {
    await send(ledger, 'grant', { ...grant, ...why() });
    await send(ledger, 'authorize', allowed);
    await send(ledger, 'authorize', allowed, { token: null });
    await send(ledger, 'authorizeBatch', { requests: [allowed, allowed, unapproved, {}] });
    await send(ledger, 'explain', allowed);
  }
  await samplesOf(ledger);
  const after = await samplesOf(ledger);

  const expected = {
    'decisions_total{reason="allowed"}': 6,
    'decisions_total{reason="missing_capability_approval"}': 2,
    'decisions_total{reason="malformed_request"}': 2,
    'calls_total{operation="grant",code="ok"}': 1,
    'calls_total{operation="grant",code="revision_conflict"}': 2,
    'calls_total{operation="authorize",code="ok"}': 2,
    'calls_total{operation="authorize",code="unauthenticated"}': 2,
    'call_duration_seconds_count{operation="authorize"}': 4,
    // Every call with a token, the last two scrapes among them.
    catch_up_duration_seconds_count: 11,
    sequence: 1,
  };
  const rise = (series: string) => after[series] - (before[series] ?? 0);
  const rises = Object.keys(expected).map((name) => [name, rise(`approval_ledger_${name}`)]);
  expect(Object.fromEntries(rises)).toEqual(expected);
  expect(after).toMatchObject({
    approval_ledger_ready: 1,
    approval_ledger_sequence: await eventCount(ledger),
    'approval_ledger_in_progress{lane="commands"}': 0,
  });
});

it('gains no series from new ids, paths or keys', async () => {
  const callWithNewIds = async () => {
    const id = randomUUID();
    const installation = await installPlugin(ledger);
    const { token } = await ok(ledger, 'createKey', { ...why(), name: id, scopes: ['authorize'] });
    await ok(ledger, 'grant', grantRequest(installation, id, { actor: id }));
    await overGrpc(ledger, 'authorize', question(installation, id), { token });
    await overHttp(ledger, 'authorize', question(installation, id, { capability_id: id }));
    await overHttp(ledger, 'rebuildProjection', { name: id });
    await (await fetch(`${ledger.url}/${id}`)).text();
  };
  const series = async () =>
    Object.keys(await samplesOf(ledger)).filter((name) => name.startsWith('approval_ledger_'));
  await callWithNewIds();
  const before = await series();
  await Promise.all(times(10, callWithNewIds));
  expect(await series()).toEqual(before);
});

it.each(TRANSPORTS)('needs the admin scope over $name', async ({ send }) => {
  const codeWith = async (scopes: string[]) => {
    const { token } = await ok(ledger, 'createKey', { ...why(), name: 'scraper', scopes });
    return (await send(ledger, 'getMetrics', {}, { token })).code;
  };
  expect((await send(ledger, 'getMetrics', {}, { token: null })).code).toBe('unauthenticated');
  expect(await codeWith(SCOPES.filter((scope) => scope !== 'admin'))).toBe('forbidden');
  expect(await codeWith(['admin'])).toBeUndefined();
});

describe('the example alerts', () => {
  const rules: { alert: string; expr: string }[] = parse(readFileSync(ALERTS, 'utf8')).groups[0]
    .rules;
  const expressions = rules.map(({ expr }) => expr).join('\n');

  it.each([...new Set(expressions.match(/approval_ledger_\w+/g))])('find %s', async (name) => {
    await ok(ledger, 'authorize');
    expect(Object.keys(await samplesOf(ledger)).map((key) => key.split('{')[0])).toContain(name);
  });

  it('select only codes that exist', () => {
    const codes = [...expressions.matchAll(/code=~?"(.+?)"/g)].flatMap(([, is]) => is.split('|'));
    expect(codes).not.toEqual([]);
    expect(Object.keys(ERRORS)).toEqual(expect.arrayContaining(codes));
  });

  const promtool = spawnSync('promtool', ['check', 'rules', ALERTS], { encoding: 'utf8' });
  if (promtool.error) process.stderr.write('SKIPPED checking the alerts: put promtool on PATH\n');
  (promtool.error ? it.skip : it)("pass Prometheus's own check", () => {
    expect(promtool).toMatchObject({ status: 0, stdout: expect.stringContaining('SUCCESS') });
  });
});
