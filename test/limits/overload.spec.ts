import type { OperationName } from '#api';
import { LANE_CAPACITY, type Lane } from '../../libs/ledger/src/gateway/admission';
import { grantRequest, installPlugin, ok, question, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { replicaSettings } from '../support/store-settings';
import { describeWith, useServer } from '../support/stores/describe-stores';
import { startPostgres } from '../support/stores/postgres-server';
import { eventually } from '../support/stores/processes';
import { proxyFor } from '../support/stores/tcp-proxy';
import { fetchOperation, overGrpc, overHttp, type Json } from '../support/transports';
import { SOAK } from './support/effort';
import { openFeeds } from './support/feeds';
import { paddedGrpc, paddedHttp, PLACES_PER_CALL, startFlood } from './support/flood';
import { eventCount, laneUse, residentMiB, tally } from './support/observe';
import { hangUp } from './support/raw-clients';

const ALLOWED_GROWTH_MiB = 384;

const SETUP = { nodeFlags: ['--max-old-space-size=384'], env: { LEDGER_DEADLINE_MS: '30000' } };

describeWith('postgres', 'at ten times the capacity of a lane, with the store stalled', () => {
  const server = useServer(startPostgres);
  let proxy: Awaited<ReturnType<typeof proxyFor>>;
  let ledger: LedgerProcess;

  beforeAll(async () => {
    proxy = await proxyFor(server().url);
    ledger = await startLedger({ ...SETUP, env: { ...replicaSettings(proxy.url), ...SETUP.env } });
  });
  afterEach(() => proxy.heal());
  afterAll(() => proxy.close());

  it.each<[Lane, OperationName]>([
    ['commands', 'grant'],
    ['restrictions', 'revoke'],
    ['reads', 'explain'],
    ['decisions', 'authorize'],
  ])('sheds %s, leaves the other lanes open, and recovers', async (lane, flooded) => {
    const installation = await installPlugin(ledger);
    const { installation_id } = installation;
    for (const id of ['kept', 'lost']) await ok(ledger, 'grant', grantRequest(installation, id));
    const requests: Record<string, (workspace_id: string) => Json> = {
      grant: () => grantRequest(installation, why().audit_id),
      revoke: (workspace_id) => ({ ...why(), installation_id, workspace_id }),
      explain: () => question(installation, 'kept'),
      authorize: () => question(installation, 'kept'),
    };
    const room = LANE_CAPACITY[lane] / PLACES_PER_CALL;
    const [stored, resident] = [await eventCount(ledger), residentMiB(ledger)];

    proxy.inject('stall');
    const flood = startFlood(
      paddedHttp(ledger, flooded),
      () => requests[flooded]('none'),
      room,
      10 * room,
    );
    await eventually(() => expect(flood.codes).toContain('overloaded'));
    const shed = await fetchOperation(ledger, flooded, requests[flooded]('none'));
    const shedOverGrpc = await overGrpc(ledger, flooded, requests[flooded]('none'));
    const others = Object.keys(requests).filter((name) => name !== flooded) as OperationName[];
    const bystanders = others.map((name) => overHttp(ledger, name, requests[name]('lost')));
    await eventually(() => expect(flood.codes.length).toBeGreaterThanOrEqual(9 * room));
    const growth = residentMiB(ledger) - resident;
    proxy.heal();
    await flood.done;

    expect([shed.status, shed.headers.get('retry-after')]).toEqual([429, '1']);
    expect(await shed.json()).toMatchObject({ code: 'overloaded' });
    expect(shedOverGrpc.code).toBe('overloaded');
    expect(growth).toBeLessThan(ALLOWED_GROWTH_MiB);
    const admitted = flooded === 'revoke' ? 'approval_not_found' : 'ok';
    expect(tally(flood.codes)).toEqual({ [admitted]: room, overloaded: 9 * room });
    for (const { code, body } of await Promise.all(bystanders)) {
      expect([code, body.allowed ?? true]).toEqual([undefined, true]);
    }
    const commands = flooded === 'grant' ? room + 1 : flooded === 'revoke' ? 1 : 2;
    expect(await eventCount(ledger)).toBe(stored + commands);
    expect(await laneUse(ledger, lane)).toBeLessThanOrEqual(lane === 'reads' ? 1 : 0);
    await ok(ledger, flooded, requests[flooded]('lost'));
  });
});

describe('with a store that answers', () => {
  let ledger: LedgerProcess;

  beforeAll(async () => {
    ledger = await startLedger(SETUP);
  });

  it('answers a revoke and a decision in the middle of a flood of grants', async () => {
    const installation = await installPlugin(ledger);
    const { installation_id } = installation;
    await ok(ledger, 'grant', grantRequest(installation, 'acme'));
    const grant = () => grantRequest(installation, why().audit_id);
    const room = LANE_CAPACITY.commands / PLACES_PER_CALL;
    const flood = startFlood(paddedGrpc(ledger, 'grant'), grant, room, 100 * room);
    await eventually(() => expect(flood.codes).toContain('ok'));

    await ok(ledger, 'revoke', { ...why(), installation_id, workspace_id: 'acme' });
    const decision = await ok(ledger, 'authorize', question(installation, 'acme'));
    const unsent = flood.stop();
    await flood.done;

    expect(decision.reason).toBe('capability_revoked');
    expect(unsent).toBeGreaterThan(0);
    expect(['ok', 'overloaded']).toEqual(expect.arrayContaining([...new Set(flood.codes)]));
  });

  it('sheds feeds past their limit, goes on answering, and frees their places', async () => {
    const excess = SOAK ? 9 * LANE_CAPACITY.streams : 256;
    const fates = await openFeeds(ledger, LANE_CAPACITY.streams + excess);
    expect(tally(fates)).toEqual({ open: LANE_CAPACITY.streams, overloaded: excess });
    expect((await overHttp(ledger, 'readLog')).code).toBe('overloaded');
    await installPlugin(ledger);

    hangUp();
    await eventually(async () => expect(await laneUse(ledger, 'streams')).toBe(0));
    expect(await openFeeds(ledger, 1)).toEqual(['open']);
  });
});
