import { join } from 'node:path';
import { temporaryDirectory } from '../../test/support/ledger-process';
import { runCli } from '../../test/support/run-cli';
import { startServer, type BenchLedger } from '../ledgers';
import { median, msOf } from '../measure';
import { approvalAt, checksOf, draw, manifestOf } from '../workload';

const SAMPLES = 41;

/** The median milliseconds of each call that users make, one at a time, through the client or CLI. */
export async function everydayCalls(ledger: BenchLedger): Promise<Record<string, number>> {
  const { client, approvals, installations } = ledger;
  const checks = checksOf(installations, approvals, 1000);
  const anyOf = (index: number) => approvalAt(installations, draw(`everyday ${index}`, approvals));
  const sequenceOf = (index: number) => 1 + draw(`sequence ${index}`, approvals);
  const why = { actor: 'operator', reason: 'Measure it' };
  const workspace_id = `pinned-${approvals}`;
  const plugin_id = `plugin-${approvals}`;
  await client.createWorkspace({ ...why, workspace_id });
  await client.publishRelease({
    ...why,
    manifest: manifestOf(approvals),
    operations: { list: ['host.v2.read:tasks'] },
  });
  await client.installInWorkspace({
    ...why,
    workspace_id,
    plugin_id,
    version_constraint: '^1',
    capability_ids: ['host.v2.read:tasks'],
  });
  // An explanation of the past needs approvals that have changed since.
  const changing = { ...anyOf(0), audit_id: undefined };
  const { sequence: past } = await client.grant({ ...changing, workspace_id });
  const since = new Date().toISOString();

  const calls: Record<string, (index: number) => Promise<unknown>> = {
    'A lone command': (index) =>
      client.grant({ ...changing, workspace_id, expected_revision: index + 1 }),
    'A lone decision': (index) => client.authorize(checks[index].request),
    '1,000 concurrent checks': () =>
      Promise.all(checks.map(({ request }) => client.authorize(request))),
    Resolve: () => client.resolve({ workspace_id, plugin_id, version: '1.0.0', operation: 'list' }),
    "A workspace's approvals": (index) =>
      client.listApprovals({ workspace_id: anyOf(index).workspace_id }),
    "100 of a plugin's approvals, in the past": () =>
      client.listApprovals({ plugin_id: 'plugin-7', at_sequence: past }),
    'A list that scans every approval': () => client.listApprovals({ state: 'revoked' }),
    "A workspace's history": (index) =>
      client.listEvents({ workspace_id: anyOf(index).workspace_id }),
    '100 events by plugin and capability': () =>
      client.listEvents({ plugin_id: 'plugin-7', capability_id: 'host.v2.read:comments' }),
    'An event by audit id': (index) => client.listEvents({ audit_id: anyOf(index).audit_id }),
    'Events since a time': () => client.listEvents({ since }),
    'Explain in the past': () =>
      client.explain({
        installation_id: changing.installation_id,
        workspace_id,
        capability_id: changing.capability_ids[0],
        at_sequence: past,
      }),
    'An inclusion proof': (index) => client.proveInclusion({ sequence: sequenceOf(index) }),
    'A consistency proof': (index) => client.proveConsistency({ from: sequenceOf(index) }),
    'A CSV page of 1,000': () => client.exportEvents(),
    'Watch 1,000 events': async () => {
      for await (const { sequence } of client.watch({ after: approvals - 1000 }))
        if (sequence === approvals) break;
    },
    'CLI check, start to exit': (index) =>
      cli(
        ledger,
        'check',
        anyOf(index).installation_id,
        anyOf(index).workspace_id,
        anyOf(index).capability_ids[0],
      ),
  };
  const figures: Record<string, number> = {};
  for (const [name, call] of Object.entries(calls)) {
    const samples: number[] = [];
    for (let index = 0; index < (name.startsWith('CLI') ? 5 : SAMPLES); index++)
      samples.push(await msOf(() => call(index)));
    figures[name] = median(samples);
  }
  return figures;
}

/** Milliseconds for the whole ledger, from one run of each CLI command. */
export async function backUpAndVerify(ledger: BenchLedger): Promise<Record<string, number>> {
  const file = join(temporaryDirectory(), 'backup.jsonl');
  const { verifier_key } = await ledger.client.getVerifierKey();
  return {
    Backup: await msOf(() => cli(ledger, 'backup', file)),
    Verify: await msOf(() => cli(ledger, 'verify', file, '--key', verifier_key)),
  };
}

export async function restoreMs(ledger: BenchLedger): Promise<number> {
  const file = join(temporaryDirectory(), 'backup.jsonl');
  await cli(ledger, 'backup', file);
  const server = await startServer(ledger.store);
  const store = server.url ? ['--store', server.url, '--name', `restored-${Date.now()}`] : [];
  const ms = await msOf(() =>
    cli(ledger, 'restore', file, '--data-dir', temporaryDirectory(), ...store),
  );
  await server.dispose?.();
  return ms;
}

async function cli({ process: { url, token } }: BenchLedger, ...args: string[]): Promise<void> {
  const { code, stdout, stderr } = await runCli(args, {
    env: { LEDGER_URL: url, LEDGER_TOKEN: token },
  });
  if (code !== 0) throw new Error(`${args[0]} failed:\n${stdout}${stderr}`);
}
