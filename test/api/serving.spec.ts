import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { connect as connectHttp2 } from 'node:http2';
import { get as httpsGet } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { connect as connectTls } from 'node:tls';
import { Client, credentials } from '@grpc/grpc-js';
import { grantRequest, installPlugin, manifestText, ok, question, why } from '../support/examples';
import { startLedger, temporaryDirectory, type LedgerProcess } from '../support/ledger-process';
import { makeCertificates } from '../support/stores/certificates';
import { eventually } from '../support/stores/processes';
import {
  answerOfGrpcError,
  fetchOperation,
  grpcClient,
  headersOf,
  overHttp,
  TRANSPORTS,
} from '../support/transports';
import { healthOf } from './support/health';
import { openDecisionStream } from './support/streams';
import { headOf, mintKey, PATIENT } from './support/test-ledger';

describe('with the default settings', () => {
  let ledger: LedgerProcess;
  const logged = (request_id: string) =>
    eventually(() => {
      const lines = ledger.logs.filter((line) => line.request_id === request_id);
      expect(lines).toHaveLength(1);
      return lines[0];
    }, 10_000);
  beforeAll(async () => {
    ledger = await startLedger({ env: PATIENT });
  });

  it('reports itself as serving to gRPC health checks, which need no token', async () => {
    expect(await healthOf(grpcClient(ledger))).toBe('SERVING');
    expect(await healthOf(grpcClient(ledger), 'approval_ledger.v1.AuthorizerService')).toBe(
      'SERVING',
    );
    await expect(healthOf(grpcClient(ledger), 'unknown')).rejects.toMatchObject({ code: 5 });
  });

  it.each(TRANSPORTS)(
    'logs a command refused over $name with its key, actor, code, request and trace',
    async ({ name, send }) => {
      const trace_id = 'ab'.repeat(16);
      const installation = await installPlugin(ledger);
      for (const [scope, code] of [
        ['read', 'forbidden'],
        ['approve', 'revision_conflict'],
      ]) {
        const { key, token } = await mintKey(ledger, [scope]);
        const headers = {
          'x-request-id': `${name}-${code}`,
          traceparent: `00-${trace_id}-${'cd'.repeat(8)}-01`,
        };
        await send(
          ledger,
          'grant',
          grantRequest(installation, 'ws', { expected_revision: 3, actor: 'owner-1' }),
          { token, headers },
        );
        expect(await logged(`${name}-${code}`)).toMatchObject({
          msg: 'refused',
          operation: 'grant',
          key_id: key.key_id,
          actor: 'owner-1',
          code,
          trace_id,
        });
      }
    },
  );

  it('gives a request without an id one, by which its log line is found', async () => {
    const response = await fetchOperation(ledger, 'install', {
      ...why(),
      manifest: manifestText(),
    });
    expect(await logged(response.headers.get('x-request-id') as string)).toMatchObject({
      operation: 'install',
      key_id: 'root',
    });
  });

  it('tells HTTP clients how long a connection may stay idle', async () => {
    const { headers } = await fetchOperation(ledger, 'listKeys');
    expect(headers.get('keep-alive')).toBe('timeout=60');
  });

  it('writes only JSON lines, and no token to them, the history or the database', async () => {
    const { token } = await mintKey(ledger, ['read']);
    await overHttp(ledger, 'install', why(), { token });
    await overHttp(ledger, 'install', why(), {
      token: `${token}x`,
      headers: { 'x-request-id': 'last' },
    });
    await logged('last');
    expect(ledger.logs).toHaveLength(ledger.output.length);
    const stored = readdirSync(ledger.dataDir)
      .filter((file) => file.startsWith('ledger.db'))
      .map((file) => readFileSync(join(ledger.dataDir, file), 'latin1'));
    const written = JSON.stringify([
      ledger.output,
      stored,
      await ok(ledger, 'listKeys'),
      await ok(ledger, 'listEvents'),
    ]);
    expect([token, ledger.token].map((secret) => written.includes(secret))).toEqual([false, false]);
  });

  it('keeps its files for their owner alone', async () => {
    await ok(ledger, 'getCheckpoint');
    const files = readdirSync(ledger.dataDir, { recursive: true }) as string[];
    expect(files).toEqual(
      expect.arrayContaining(['ledger.db', 'token', 'signing-key', 'checkpoint', 'projections']),
    );
    expect(
      ['.', ...files].filter((file) => statSync(join(ledger.dataDir, file)).mode & 0o077),
    ).toEqual([]);
    expect(ledger.token.length).toBeGreaterThanOrEqual(32);
  });

  it('keeps a second process out of its data directory', async () => {
    await expect(startLedger({ dataDir: ledger.dataDir })).rejects.toThrow(
      /another approval-ledger is using/,
    );
  });

  it('accepts both tokens during a rotation, then only the new one, and minted keys throughout', async () => {
    const [old, next, minted] = [
      ledger.token,
      'n'.repeat(32),
      (await mintKey(ledger, ['read'])).token,
    ];
    const statusesWith = async (env: Record<string, string>) => {
      await ledger.stop();
      await ledger.start(env);
      return Promise.all(
        [old, next, minted].map(
          async (token) => (await overHttp(ledger, 'listEvents', {}, { token })).status,
        ),
      );
    };
    expect(await statusesWith({ LEDGER_TOKEN: next, LEDGER_TOKEN_PREVIOUS: old })).toEqual([
      200, 200, 200,
    ]);
    expect(await statusesWith({ LEDGER_TOKEN: next })).toEqual([401, 200, 200]);
  });
});

async function startWithTls() {
  const { caFile, certificateFile, keyFile } = makeCertificates(temporaryDirectory());
  const ledger = await startLedger({
    env: { ...PATIENT, LEDGER_TLS_CERT_FILE: certificateFile, LEDGER_TLS_KEY_FILE: keyFile },
  });
  return { ledger, ca: readFileSync(caFile) };
}

it('serves TLS, and only TLS, on both listeners', async () => {
  const { ledger, ca } = await startWithTls();
  const [response] = await once(
    httpsGet(`${ledger.url}/v1/keys`, { ca, headers: headersOf(ledger), agent: false }),
    'response',
  );
  expect(await json(response)).toEqual({ items: [] });
  const client = new Client(ledger.grpcAddress, credentials.createSsl(ca), {
    'grpc.ssl_target_name_override': 'localhost',
  });
  expect(await healthOf(client).finally(() => client.close())).toBe('SERVING');

  await expect(fetch(`${ledger.url.replace('https', 'http')}/healthz`)).rejects.toThrow();
  await expect(healthOf(grpcClient(ledger))).rejects.toMatchObject({ code: 14 });
});

it('stops without waiting on a gRPC connection whose handshake ends after SIGTERM', async () => {
  const { ledger, ca } = await startWithTls();
  const address = new URL(`https://${ledger.grpcAddress}`);
  const socket = connect(Number(address.port), address.hostname);
  await once(socket, 'connect');
  // A later connection that is answered shows that this one has been accepted.
  const later = connectHttp2(address, { ca, servername: 'localhost' });
  await once(later, 'remoteSettings');
  const exitCode = ledger.stop();
  await once(later, 'goaway');
  const session = connectHttp2(address, {
    createConnection: () =>
      connectTls({ socket, ca, servername: 'localhost', ALPNProtocols: ['h2'] }),
  });
  await once(session, 'goaway', { signal: AbortSignal.timeout(5000) });
  expect(await exitCode).toBe(0);
});

it('on SIGTERM finishes a command in flight, ends open streams, and exits with 0', async () => {
  const ledger = await startLedger({ env: PATIENT });
  const stream = openDecisionStream(ledger);
  const streamEnded = once(stream, 'error');
  stream.write(question({ installation_id: 'none' }, 'ws'));
  await once(stream, 'data');
  // "100 Continue" shows that the server has taken the request, whose body is sent after the signal.
  const install = httpRequest(`${ledger.url}/v1/installations`, {
    method: 'POST',
    headers: { ...headersOf(ledger), expect: '100-continue' },
  });
  await once(install, 'continue');
  const exitCode = ledger.stop();
  expect(answerOfGrpcError((await streamEnded)[0]).code).toBe('ledger_unavailable');
  const [response] = await once(
    install.end(JSON.stringify({ ...why(), manifest: manifestText() })),
    'response',
  );
  expect(await json(response)).toMatchObject({ sequence: 1, replayed: false });
  expect(await exitCode).toBe(0);
  expect(await headOf(await ledger.start())).toBe(1);
});
