import fc from 'fast-check';
import type { OperationName } from '#api';
import { installPlugin, manifestText, ok, READ_TASKS, why, WRITE_TASKS } from '../support/examples';
import { startLedger } from '../support/ledger-process';
import { overGrpc, overHttp, type Answer, type Json } from '../support/transports';
import { allPages, headOf, PATIENT } from './support/test-ledger';

const seed = Number(process.env.LEDGER_SEED ?? 20_300_101);

const step = fc.record({
  name: fc.constantFrom<OperationName>(
    'grant',
    'grant',
    'grant',
    'narrow',
    'revoke',
    'upgradeReview',
    'upgrade',
    'disable',
    'enable',
    'tombstone',
  ),
  workspace_id: fc.constantFrom('ws-1', 'ws-2'),
  capability_ids: fc.subarray([READ_TASKS, WRITE_TASKS]),
  write: fc.subarray(['tasks']),
  revisionError: fc.constantFrom(0, 0, 0, 0, 1),
});

type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

function requestOf(step: Step, installation: Json, revisions: Record<string, number>): Json {
  const { name, workspace_id, capability_ids, write, revisionError } = step;
  const { installation_id, plugin_id: id, manifest_digest, revision } = installation;
  const ofInstallation = { ...why(), installation_id, expected_revision: revision + revisionError };
  const ofApproval = {
    ...ofInstallation,
    workspace_id,
    expected_revision: (revisions[workspace_id] ?? 0) + revisionError,
  };
  const consent = { ...ofApproval, capability_ids, manifest_digest };
  const requests: Json = {
    grant: consent,
    upgradeReview: consent,
    narrow: { ...ofApproval, capability_ids },
    revoke: ofApproval,
    upgrade: { ...ofInstallation, manifest: manifestText({ id, write }) },
  };
  return requests[name] ?? ofInstallation;
}

it(`for any commands, a refusal or a retry appends nothing, and a restart changes no answer (seed ${seed})`, async () => {
  const ledger = await startLedger({ env: PATIENT });
  const accepted: { name: OperationName; request: Json; answer: Answer }[] = [];

  async function expectReplayed(commands: typeof accepted): Promise<void> {
    const head = await headOf(ledger);
    await Promise.all(
      commands.map(async ({ name, request, answer }) => {
        expect(await overHttp(ledger, name, request)).toEqual({
          ...answer,
          body: { ...answer.body, replayed: true },
        });
        expect((await overGrpc(ledger, name, request)).body).toMatchObject({
          sequence: answer.body.sequence,
          replayed: true,
        });
      }),
    );
    expect(await headOf(ledger)).toBe(head);
  }

  const property = fc.asyncProperty(
    fc.array(step, { minLength: 6, maxLength: 16 }),
    async (steps) => {
      let installation: Json = await installPlugin(ledger);
      const { installation_id } = installation;
      const revisions: Record<string, number> = {};
      const [start, head] = [accepted.length, await headOf(ledger)];
      for (const step of steps) {
        const request = requestOf(step, installation, revisions);
        const answer = await overHttp(ledger, step.name, request);
        expect(answer.status).toBeLessThan(500);
        if (answer.code) continue;
        accepted.push({ name: step.name, request, answer });
        installation = answer.body.installation ?? installation;
        if (answer.body.approval) revisions[step.workspace_id] = answer.body.approval.revision;
      }
      await expectReplayed(accepted.slice(start));
      expect(await headOf(ledger)).toBe(head + accepted.length - start);
      expect(await ok(ledger, 'getInstallation', { installation_id })).toEqual({ installation });
    },
  );
  await fc.assert(property, { seed, numRuns: 20, endOnFailure: true });
  expect(accepted.length).toBeGreaterThan(30);

  const lists = () =>
    Promise.all(
      (['listInstallations', 'listApprovals', 'listEvents'] as const).map((name) =>
        allPages(ledger, name, {}),
      ),
    );
  const before = await lists();
  await ledger.stop('SIGKILL');
  await ledger.start();
  expect(await lists()).toEqual(before);
  await expectReplayed(accepted);
});
