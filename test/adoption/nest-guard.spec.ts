import { Controller, Get, Module, UnauthorizedException, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { Installation } from '#api';
import {
  ApprovalLedgerModule,
  LedgerClient,
  Receipts,
  RequiresCapability,
} from '../../libs/client/src/nest';
import { ok, question, READ_TASKS, why, WRITE_TASKS } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { proxyFor } from '../support/stores/tcp-proxy';
import type { Json } from '../support/transports';
import { approvedPlugin, tokenWith } from './fixtures';

let handled = 0;

function handle(receipts: Json[]) {
  handled++;
  return receipts;
}

@Controller('class')
@RequiresCapability(READ_TASKS)
class ClassGuarded {
  @Get('only')
  only(@Receipts() receipts: Json) {
    return handle(receipts);
  }

  @Get('and-method')
  @RequiresCapability(WRITE_TASKS)
  andMethod(@Receipts() receipts: Json) {
    return handle(receipts);
  }
}

@Controller('subclass')
@RequiresCapability(WRITE_TASKS)
class Subclass extends ClassGuarded {}

@Controller('method')
class MethodGuarded {
  @Get('listed')
  @RequiresCapability(READ_TASKS, WRITE_TASKS)
  listed(@Receipts() receipts: Json) {
    return handle(receipts);
  }

  @Get('stacked')
  @RequiresCapability(WRITE_TASKS)
  @RequiresCapability(READ_TASKS)
  stacked(@Receipts() receipts: Json) {
    return handle(receipts);
  }

  @Get('open')
  open(@Receipts() receipts: Json) {
    return handle(receipts);
  }
}

@Module({ controllers: [ClassGuarded, Subclass, MethodGuarded] })
class Routes {}

function moduleOf(metadata: Json): Type {
  @Module(metadata)
  class Host {}
  return Host;
}

async function identify({ headers }: Json) {
  if (headers.plugin === '"unknown"') throw new UnauthorizedException();
  if (headers.plugin === '"bug"') throw new Error('a fault in the host');
  return JSON.parse(headers.plugin) ?? undefined;
}

let ledger: LedgerProcess;
let proxy: Awaited<ReturnType<typeof proxyFor>>;
let options: Json;
let plugins: Record<'reader' | 'writer' | 'both', Installation>;

beforeAll(async () => {
  ledger = await startLedger();
  proxy = await proxyFor(ledger.url);
  const token = await tokenWith(ledger, ['authorize']);
  options = { url: proxy.url, token, identify, decisionTimeoutMs: 30_000 };
  plugins = {
    reader: await approvedPlugin(ledger, 'acme', { capability_ids: [READ_TASKS] }),
    writer: await approvedPlugin(ledger, 'acme', { capability_ids: [WRITE_TASKS] }),
    both: await approvedPlugin(ledger, 'acme'),
  };
});
afterEach(() => proxy.heal());
afterAll(() => proxy.close());

const forRoot = () => ApprovalLedgerModule.forRoot(options);
const forRootAsync = () =>
  ApprovalLedgerModule.forRootAsync({
    imports: [
      moduleOf({ providers: [{ provide: 'CONFIG', useValue: options }], exports: ['CONFIG'] }),
    ],
    inject: ['CONFIG'],
    useFactory: async (config) => config,
  });

describe.each([
  ['Express, with forRoot', ExpressAdapter, forRoot],
  ['Fastify, with forRootAsync', FastifyAdapter, forRootAsync],
])('on %s', (_, Adapter, ledgerModule) => {
  let app: Json;

  beforeAll(async () => {
    const host = moduleOf({ imports: [ledgerModule(), Routes] });
    app = await NestFactory.create(host, new Adapter(), { logger: false, abortOnError: false });
    await app.listen(0, '127.0.0.1');
  });
  afterAll(() => app.close());

  const as = ({ installation_id }: Installation, changes?: Json) => ({
    installation_id,
    workspace_id: 'acme',
    revision: 1,
    ...changes,
  });

  async function get(path: string, plugin: Json) {
    const before = handled;
    const headers = { plugin: JSON.stringify(plugin) };
    const response = await fetch(`${await app.getUrl()}${path}`, { headers });
    expect(handled - before).toBe(response.ok ? 1 : 0);
    return { status: response.status, body: (await response.json()) as Json };
  }

  const denied = (statusCode: number, message: string) => ({
    status: statusCode,
    body: { statusCode, message },
  });

  test.each([
    ['/method/open', []],
    ['/class/only', [READ_TASKS]],
    ['/class/and-method', [READ_TASKS, WRITE_TASKS]],
    ['/subclass/only', [READ_TASKS, WRITE_TASKS]],
    ['/method/listed', [READ_TASKS, WRITE_TASKS]],
    ['/method/stacked', [READ_TASKS, WRITE_TASKS]],
  ])('%s needs %j, and has their receipts', async (path, needs) => {
    const { body } = await get(path, as(plugins.both));
    expect(body).toMatchObject(
      needs.map((capability_id) => ({ capability_id, result: 'allowed' })),
    );
    expect((await get(path, as(plugins.reader))).status).toBe(needs[1] ? 403 : 200);
    expect((await get(path, as(plugins.writer))).status).toBe(needs[0] ? 403 : 200);
  });

  test.each([
    [{ workspace_id: 'other' }, 'missing_capability_approval'],
    [{ revision: 2 }, 'stale_capability_revision'],
    [{ revision: undefined }, 'malformed_request'],
    [{ capability_id: WRITE_TASKS }, 'undeclared_capability'],
  ])('an identity with %j is denied with %s', async (changes, reason) => {
    expect(await get('/class/only', as(plugins.writer, changes))).toEqual(denied(403, reason));
  });

  test.each([
    [null, 403],
    ['unknown', 401],
    ['bug', 500],
  ])('a request identified as %j gets %i', async (plugin, status) => {
    expect((await get('/class/only', plugin)).status).toBe(status);
  });

  test('a revocation denies the next request', async () => {
    const plugin = as(await approvedPlugin(ledger, 'acme'));
    expect((await get('/class/only', plugin)).status).toBe(200);
    const { revision, ...pair } = plugin;
    await ok(ledger, 'revoke', { ...why(), ...pair });
    expect(await get('/class/only', plugin)).toEqual(denied(403, 'capability_revoked'));
  });

  test('an unreachable ledger is a 503', async () => {
    proxy.inject('reset');
    expect(await get('/class/only', as(plugins.both))).toEqual(denied(503, 'ledger_unavailable'));
  });

  test("the digests are the request and the handler, or the host's own", async () => {
    const digests = { request_digest: 'GET /class/only?a=1', method_digest: 'ClassGuarded.only' };
    const { audit_id } = await app
      .get(LedgerClient)
      .authorize(question(plugins.both, 'acme', digests));
    expect((await get('/class/only?a=1', as(plugins.both))).body).toMatchObject([{ audit_id }]);
    const own = await get('/subclass/only', as(plugins.both, digests));
    expect(own.body[0]).toMatchObject({ audit_id });
    expect((await get(`/class/only?a=${'x'.repeat(5000)}`, as(plugins.both))).status).toBe(200);
  });
});

test('a host that forgets the module does not start', async () => {
  await expect(NestFactory.create(Routes, { logger: false, abortOnError: false })).rejects.toThrow(
    /ApprovalLedgerModule\.forRoot/,
  );
});

test('a requirement of nothing is refused', () => {
  expect(RequiresCapability).toThrow(/needs a capability/);
});
