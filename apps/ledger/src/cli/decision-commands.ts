import type { Command } from 'commander';
import type { Decision, GateVerdict, LedgerClient } from '#client';
import { withBackupOption, withLedger, type SourceFlags } from './backup-source';
import { clientOf } from './connection';
import { EXIT_NO, Failure, isRefusal, unless } from './failure';
import {
  findInstallation,
  findInstallationThen,
  installationById,
  looksLikeInstallationId,
} from './find-installation';
import {
  atSequenceOption,
  atTimeOption,
  clientCommand,
  fullCapability,
  wholeNumber,
  type ClientFlags,
  type MomentFlags,
} from './options';
import { show, type Line } from './output';
import { storyOf } from './story';

interface RevisionFlags {
  readonly revision?: number;
}

const ASKED = '<plugin> <workspace> <capability>';
const AS_A_HOST = ['--revision <n>', 'ask as a host that holds this revision'] as const;
/** The first tells the revision; the rest allow for an approval that is changing meanwhile. */
const ATTEMPTS = 5;

const GATE_COLOURS = { passed: 'green', failed: 'red', skipped: 'dim' } as const;

export function addDecisionCommands(program: Command): void {
  clientCommand(
    program,
    `check ${ASKED}`,
    'ask for a decision: exit 0 allows, 1 denies, 2 is an error',
    'check task-sync team-a read:tasks',
    'check --json -- "$PLUGIN" "$WORKSPACE" host.v2.write:tasks',
  )
    .option(...AS_A_HOST, wholeNumber)
    .action(check);

  withBackupOption(
    clientCommand(
      program,
      `explain ${ASKED}`,
      'show why it is, or was, allowed or denied',
      'explain task-sync team-a write:tasks',
      'explain task-sync team-a read:tasks --at-sequence 2 --backup ledger.jsonl',
    ),
  )
    .option(...AS_A_HOST, wholeNumber)
    .addOption(atSequenceOption())
    .addOption(atTimeOption())
    .action(explain);

  clientCommand(
    program,
    'resolve <plugin> <workspace> <version> <operation>',
    'ask whether a router may call an operation; exits as check does',
    'resolve task-sync team-a 1.0.0 pull',
  ).action(resolve);
}

async function check(
  plugin: string,
  workspace_id: string,
  capability: string,
  flags: ClientFlags & RevisionFlags,
): Promise<void> {
  const client = clientOf(flags);
  const request = {
    installation_id: await installationIdOf(client, plugin, workspace_id),
    workspace_id,
    capability_id: fullCapability(capability),
    request_digest: 'approval-ledger check',
    method_digest: 'approval-ledger check',
  };
  let decision = await client.call('authorize', { ...request, revision: flags.revision ?? 0 });
  for (let left = ATTEMPTS - 1; left > 0 && flags.revision === undefined; left--) {
    if (decision.current_revision === undefined) break;
    decision = await client.call('authorize', { ...request, revision: decision.current_revision });
  }
  requireDecided(decision);
  if (!decision.allowed) process.exitCode = EXIT_NO;
  show(flags, decision, [verdictLine(decision)]);
}

/** An unknown name goes to the ledger as it is, and is denied there. */
async function installationIdOf(
  client: LedgerClient,
  plugin: string,
  workspace: string,
): Promise<string> {
  try {
    return (await findInstallation(client, plugin, workspace))?.installation_id ?? plugin;
  } catch (error) {
    if (!isRefusal(error, 'forbidden')) throw error;
    if (looksLikeInstallationId(plugin)) return plugin;
    throw new Failure(
      'this key may not look plugins up',
      'Give the installation id, or use a key that also has the scope read.',
    );
  }
}

function requireDecided({ reason }: Decision): void {
  if (reason === 'ledger_unavailable')
    throw new Failure(
      'ledger_unavailable: the ledger cannot show that it is current',
      'Try again shortly.',
    );
  if (reason === 'malformed_request')
    throw new Failure(
      'malformed_request: an argument is empty or too long, or holds a stray space or control character',
    );
}

function explain(
  plugin: string,
  workspace_id: string,
  capability: string,
  flags: SourceFlags & MomentFlags & RevisionFlags,
): Promise<void> {
  return withLedger(flags, async (client) => {
    const installation = await findInstallationThen(client, plugin, workspace_id, flags);
    const explanation = await client.explain({
      installation_id: installation?.installation_id ?? plugin,
      workspace_id,
      capability_id: fullCapability(capability),
      revision: flags.revision,
      at_sequence: flags.atSequence,
      at_time: flags.atTime,
    });
    const { gates, events, conferred_by, sequence } = explanation;
    show(flags, explanation, [
      verdictLine(explanation, ` (as of event ${sequence})`),
      ...(installation ? [] : [`No installation of "${plugin}" was found.`]),
      ...gates.map(gateLine),
      ...(conferred_by === undefined ? [] : ['', `Last conferred by event ${conferred_by}.`]),
      ...events.flatMap((event) => ['', ...storyOf(event)]),
    ]);
  });
}

async function resolve(
  plugin: string,
  workspace_id: string,
  version: string,
  operation: string,
  flags: ClientFlags,
): Promise<void> {
  const client = clientOf(flags);
  const named = await installationById(client, plugin).catch(unless('forbidden'));
  const plugin_id = named?.plugin_id ?? plugin;
  try {
    const answer = await client.resolve({ plugin_id, workspace_id, version, operation });
    const { installation_id } = answer.installation;
    const note = `: installation ${installation_id}, revision ${answer.approval.revision}`;
    show(flags, answer, [verdictLine({ allowed: true, reason: '' }, note)]);
  } catch (error) {
    if (
      !isRefusal(
        error,
        'not_installed',
        'installation_disabled',
        'release_disabled',
        'capability_not_allowed',
      )
    )
      throw error;
    process.exitCode = EXIT_NO;
    show(flags, error.problem, [verdictLine({ allowed: false, reason: error.message })]);
  }
}

function verdictLine({ allowed, reason }: { allowed: boolean; reason: string }, note = ''): Line {
  return allowed
    ? { colour: 'green', text: `allowed${note}` }
    : { colour: 'red', text: `denied: ${reason}${note}` };
}

function gateLine({ gate, verdict }: GateVerdict): Line {
  return { colour: GATE_COLOURS[verdict], text: `    ${verdict.padEnd(8)} ${gate}` };
}
