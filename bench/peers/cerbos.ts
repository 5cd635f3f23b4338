import { join } from 'node:path';
import { parse } from 'protobufjs';
import { temporaryDirectory } from '../../test/support/ledger-process';
import { freePort, ServerProcess } from '../../test/support/stores/processes';
import type { GrpcWork } from '../load/grpc';
import { wrk } from '../load/wrk';
import { CORES, onCores } from '../machine';
import { inBatches, type Check } from '../workload';

/** The fields of CheckResources that are used here. */
const { root } = parse(`
  syntax = "proto3";
  message Value { oneof kind { double number = 2; string text = 3; List list = 6; } }
  message List { repeated Value values = 1; }
  message Principal { string id = 1; repeated string roles = 3; }
  message Resource { string kind = 1; string id = 3; map<string, Value> attr = 4; }
  message Entry { repeated string actions = 1; Resource resource = 2; }
  message Request { Principal principal = 3; repeated Entry resources = 4; }
  message Result { map<string, int32> actions = 2; }
  message Response { repeated Result results = 2; }
`);
type Response = { results: { actions: Record<string, number> }[] };
const EFFECT_ALLOW = 1;

export async function startCerbos() {
  const [http, grpc] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const settings = [
    `server.httpListenAddr=${http}`,
    `server.grpcListenAddr=${grpc}`,
    'server.requestLimits.maxResourcesPerRequest=100',
    'telemetry.disabled=true',
    'storage.driver=disk',
    `storage.disk.directory=${join(__dirname, 'cerbos-policies')}`,
  ];
  const name = `cerbos-${process.platform}-${process.arch}`;
  const args = ['server', '--log-level=error', ...settings.map((setting) => `--set=${setting}`)];
  const env = { ...process.env, CERBOS_NO_TELEMETRY: '1' };
  const log = join(temporaryDirectory(), 'cerbos.log');
  const server = await onCores(
    CORES.server,
    async () => new ServerProcess(require.resolve(`@cerbos/${name}/${name}`), args, log, { env }),
  );
  await server.ready(() => fetch(`http://${http}/_cerbos/health`));

  return {
    http(checks: Check[], size: number) {
      const requests = inBatches(checks, size).map((batch) => ({
        path: '/api/check/resources',
        body: requestOf(batch, (value) => value),
        marks: batch.filter(({ allowed }) => allowed).length,
      }));
      return wrk({ url: `http://${http}` }, 'EFFECT_ALLOW', requests, size);
    },
    grpc(checks: Check[]): GrpcWork {
      const [request, response] = [root.lookupType('Request'), root.lookupType('Response')];
      return {
        address: grpc,
        path: '/cerbos.svc.v1.CerbosService/CheckResources',
        requests: checks.map((check) => ({
          message: request.encode(requestOf([check], protoValue)).finish(),
          allowed: check.allowed,
        })),
        isAllowed: (bytes) =>
          (response.decode(bytes) as unknown as Response).results[0].actions.use === EFFECT_ALLOW,
      };
    },
    stop: () => server.end('SIGTERM'),
  };
}

function requestOf(checks: Check[], valueOf: (value: unknown) => unknown): object {
  const resources = checks.map(({ request, installation, approval }) => {
    const facts = {
      capability: request.capability_id,
      asked_revision: request.revision,
      status: installation.status,
      installed_digest: installation.manifest_digest,
      declared: installation.declared_capability_ids,
      state: 'active',
      revision: 1,
      approved_digest: approval.manifest_digest,
      approved: approval.capability_ids,
    };
    const attr = Object.fromEntries(
      Object.entries(facts).map(([name, value]) => [name, valueOf(value)]),
    );
    return { actions: ['use'], resource: { kind: 'capability', id: request.workspace_id, attr } };
  });
  return { principal: { id: checks[0].request.installation_id, roles: ['plugin'] }, resources };
}

function protoValue(value: unknown): object {
  if (Array.isArray(value)) return { list: { values: value.map(protoValue) } };
  return typeof value === 'number' ? { number: value } : { text: value };
}
