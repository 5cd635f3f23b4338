import { text } from 'node:stream/consumers';
import { problemOf, type ErrorCode, type Installation } from '#api';
import { LedgerClient, LedgerUnreachable, type LedgerClientOptions } from '#client';
import { installPlugin, manifestText, ok, question, why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { eventually, freePort } from '../support/stores/processes';
import { proxyFor } from '../support/stores/tcp-proxy';
import type { Json } from '../support/transports';
import { all, approvedPlugin, httpServer, tokenWith } from './fixtures';

const by = { actor: 'operator', reason: 'a test' };

let ledger: LedgerProcess;
let proxy: Awaited<ReturnType<typeof proxyFor>>;
let plugin: Installation;

const clientWith = (options?: Partial<LedgerClientOptions>) =>
  new LedgerClient({ url: proxy.url, token: ledger.token, decisionTimeoutMs: 30_000, ...options });

const answering = (status: number, body: string) =>
  httpServer((_, response) => response.writeHead(status).end(body));

beforeAll(async () => {
  ledger = await startLedger();
  proxy = await proxyFor(ledger.url);
  plugin = await approvedPlugin(ledger, 'acme');
});
afterEach(() => proxy.heal());
afterAll(() => proxy.close());

describe('retries', () => {
  const installsOf = async (plugin_id: string) =>
    (await ok(ledger, 'listEvents', { plugin_id })).items;

  test('a command whose answer was lost is sent again under the same audit id', async () => {
    proxy.inject('swallow');
    const manifest = manifestText({ id: 'lost-answer' });
    const answer = clientWith({ timeoutMs: 1000, retries: 30 }).install({ ...by, manifest });
    await eventually(async () => expect(await installsOf('lost-answer')).toHaveLength(1));
    proxy.heal();
    expect(await answer).toMatchObject({ replayed: true });
    expect(await installsOf('lost-answer')).toHaveLength(1);
  });

  test('when they run out, the error has the audit id to go on with', async () => {
    proxy.inject('swallow');
    const request = { ...by, manifest: manifestText({ id: 'given-up' }) };
    const impatient = clientWith({ timeoutMs: 500, retries: 1 });
    const error = await impatient.install(request).catch((error) => error);
    expect(error).toBeInstanceOf(LedgerUnreachable);
    await eventually(async () => expect(await installsOf('given-up')).toHaveLength(1));
    proxy.heal();
    const answer = await clientWith().install({ ...request, audit_id: error.auditId });
    expect(answer.replayed).toBe(true);
  });

  test.each<[ErrorCode, number]>([
    ['overloaded', 3],
    ['ledger_unavailable', 3],
    ['revision_conflict', 1],
    ['internal', 1],
  ])('after %s, with two allowed, there are %i attempts in all', async (code, attempts) => {
    const bodies: string[] = [];
    const problem = problemOf(code, 'for the test');
    const url = await httpServer(async (request, response) => {
      bodies.push(await text(request));
      response.writeHead(problem.status).end(JSON.stringify(problem));
    });
    const call = clientWith({ url, retries: 2 }).disable({ ...by, installation_id: 'any' });
    await expect(call).rejects.toMatchObject({ code });
    expect(bodies).toEqual(Array(attempts).fill(bodies[0]));
  });

  test.each(['stall', 'reset'] as const)('a signal ends them, during a %s', async (fault) => {
    proxy.inject(fault);
    const signal = AbortSignal.timeout(150);
    const error = await clientWith({ retries: 1000 })
      .getCaller({}, { signal })
      .catch((error) => error);
    expect(error).toBe(signal.reason);
  });
});

test.each([
  [200, '<html>Sign in</html>'],
  [200, 'null'],
  [302, ''],
  [404, '{"type":"about:blank","title":"Not Found"}'],
  [502, '{"type":'],
])("HTTP %i %j is not taken for the ledger's answer", async (status, body) => {
  const client = clientWith({ url: await answering(status, body), retries: 0 });
  await expect(client.getCaller()).rejects.toThrow(LedgerUnreachable);
});

describe('authorize', () => {
  const unavailable = (message: RegExp) => ({
    allowed: false,
    reason: 'ledger_unavailable',
    error: expect.objectContaining({ message: expect.stringMatching(message) }),
  });
  const ask = (options?: Partial<LedgerClientOptions>) =>
    clientWith(options).authorize(question(plugin, 'acme'));

  test('denies when the answer is late', async () => {
    proxy.inject('stall');
    expect(await ask({ decisionTimeoutMs: 200 })).toEqual(unavailable(/in 200 ms/));
  });

  test('denies when the answer drips in for ever', async () => {
    const url = await httpServer((_, response) => {
      const drip = setInterval(() => response.write(' '), 20);
      response.on('close', () => clearInterval(drip));
    });
    expect(await ask({ url, decisionTimeoutMs: 300 })).toEqual(unavailable(/in 300 ms/));
  });

  test('denies when nothing listens', async () => {
    const url = `http://127.0.0.1:${await freePort()}`;
    expect(await ask({ url })).toEqual(unavailable(/ECONNREFUSED/));
  });

  test('denies with a bad token, or a key without the scope', async () => {
    expect(await ask({ token: 'wrong' })).toEqual(unavailable(/unauthenticated/));
    expect(await ask({ token: await tokenWith(ledger, ['read']) })).toEqual(unavailable(/forbid/));
  });

  test.each([
    'OK',
    '{"allowed":true}',
    '{"decisions":[]}',
    '{"decisions":[null]}',
    '{"decisions":"y"}',
    '{"decisions":[{"allowed":"true"}]}',
    '{"decisions":[{"allowed":true},{"allowed":true}]}',
  ])('denies when the answer is %s', async (body) => {
    expect(await ask({ url: await answering(200, body) })).toEqual(unavailable(/./));
  });

  test('denies a malformed request alone', async () => {
    const client = clientWith();
    const good = question(plugin, 'acme');
    const circular: Json = { ...good };
    circular.self = circular;
    const bad = [undefined, null, 7, [], circular, { ...good, revision: 1n }];
    bad.push({ ...good, workspace_id: '\ud800' }, { ...good, request_digest: 'x'.repeat(2e6) });
    const verdicts = await Promise.all([good, ...bad].map((each) => client.authorize(each)));
    expect(verdicts.map(({ reason }) => reason)).toEqual([
      '',
      ...bad.map(() => 'malformed_request'),
    ]);
  });

  test('caches nothing', async () => {
    const client = clientWith();
    const { installation_id } = await approvedPlugin(ledger, 'acme');
    const asked = question({ installation_id }, 'acme');
    expect(await client.authorize(asked)).toMatchObject({ allowed: true });
    await ok(ledger, 'revoke', { ...why(), installation_id, workspace_id: 'acme' });
    expect(await client.authorize(asked)).toMatchObject({ reason: 'capability_revoked' });
  });

  test.each([
    { checks: 50, request_digest: 'short', requests: 1 },
    { checks: 2500, request_digest: 'short', requests: 3 },
    { checks: 400, request_digest: '€'.repeat(1365), requests: 2 },
  ])('sends $checks concurrent checks in $requests', async ({ checks, requests, ...changes }) => {
    const counter = await proxyFor(ledger.url);
    const client = clientWith({ url: counter.url });
    const workspaces = Array.from({ length: checks }, (_, at) => (at % 3 ? `w${at}` : 'acme'));
    const verdicts = await Promise.all(
      workspaces.map((workspace) => client.authorize(question(plugin, workspace, changes))),
    );
    // Requests that are under way together each have a connection.
    expect(counter.connections).toBe(requests);
    await counter.close();
    expect(
      verdicts.map((verdict: Json) => [verdict.receipt.workspace_id, verdict.allowed]),
    ).toEqual(workspaces.map((workspace) => [workspace, workspace === 'acme']));
  });
});

describe('feeds', () => {
  test('watch gives each event once and in order, across a crash and a restart', async () => {
    const stop = new AbortController();
    const seen: number[] = [];
    const watching = (async () => {
      const client = clientWith({ url: ledger.url, retries: 0 });
      for await (const { sequence } of client.watch({}, stop)) seen.push(sequence);
    })().catch((error) => error);
    for (const signal of ['SIGKILL', 'SIGTERM', undefined] as const) {
      const { sequence } = await ok(ledger, 'install', { ...why(), manifest: manifestText() });
      const expected = Array.from({ length: sequence }, (_, index) => index + 1);
      await eventually(() => expect(seen).toEqual(expected));
      if (signal) await ledger.stop(signal).then(() => ledger.start());
    }
    stop.abort();
    expect(await watching).toBe(stop.signal.reason);
  }, 120_000);

  test('watch ends with the refusal when its key is revoked', async () => {
    const { key, token } = await clientWith().createKey({ ...by, name: 'w', scopes: ['audit'] });
    const feed = clientWith({ token }).watch();
    await feed.next();
    await clientWith().revokeKey({ ...by, key_id: key.key_id });
    await installPlugin(ledger);
    await expect(all(feed)).rejects.toMatchObject({ code: 'unauthenticated' });
  });

  test('watch ends when the client is closed', async () => {
    const client = clientWith();
    const feed = client.watch();
    await feed.next();
    client.close();
    await expect(all(feed)).rejects.toThrow(/client is closed/);
  });

  test('readLog goes on from the last whole line after a cut', async () => {
    const lines = ['"é1"', '"é2"', '"é3"', '"é4"'];
    const url = await httpServer((request, response) => {
      const rest = lines.slice(Number(request.url?.split('after=')[1]));
      if (rest.length === 1) response.end(`${rest[0]}\n`);
      else response.write(`${rest[0]}\n"é`, () => response.socket?.end());
    });
    expect((await all(clientWith({ url }).readLog())).flat()).toEqual(lines);
  });
});
