import { userInfo } from 'node:os';
import { Option, type Command } from 'commander';
import {
  LedgerRefusal,
  LedgerUnreachable,
  type Event,
  type Input,
  type LedgerClient,
  type ResponseOf,
  type UnaryName,
} from '#client';
import { setting } from '../serve/settings';
import { Failure, unless } from './failure';
import { clientCommand, wholeNumber, type ClientFlags, type Definition } from './options';
import { show, type Line } from './output';

export interface ChangeFlags extends ClientFlags {
  readonly actor?: string;
  readonly reason: string;
  readonly auditId?: string;
  readonly installation?: string;
  readonly revision?: number;
  readonly digest?: string;
}

const RECORD = 'For the record:';
const PINS = 'Instead of what is current:';
/** Within the 1,024 bytes of a reason, whatever the characters. */
const STATEMENT_LENGTH = 300;

/** The inputs that are looked up or computed, and so could differ in a second run. */
const FLAG_OF_INPUT = {
  installation_id: '--installation',
  expected_revision: '--revision',
  manifest_digest: '--digest',
  expires_at: '--expires',
};

export function actorOption(): Option {
  return setting('--actor <name>', 'who decided; the OS user by default');
}

export function actorOf({ actor }: { actor?: string }): string {
  try {
    return actor ?? userInfo().username;
  } catch {
    throw new Failure('the OS user has no name', 'Say who decided with --actor (LEDGER_ACTOR).');
  }
}

/** A command that appends to the ledger. */
export function changeCommand(...definition: Definition): Command {
  return clientCommand(...definition)
    .addOption(actorOption().helpGroup(RECORD))
    .addOption(new Option('--reason <text>', 'why; the command by default').helpGroup(RECORD))
    .addOption(new Option('--audit-id <id>', 'names the command, for retries').helpGroup(RECORD))
    .hook('preAction', (command) => {
      if (command.getOptionValue('reason') === undefined)
        command.setOptionValue('reason', statementOf(command));
    });
}

/** A change to an installation, or to one of its approvals. */
export function revisionCommand(...definition: Definition): Command {
  return changeCommand(...definition)
    .addOption(new Option('--installation <id>', 'only this installation').helpGroup(PINS))
    .addOption(
      new Option('--revision <n>', 'only at this revision').argParser(wholeNumber).helpGroup(PINS),
    );
}

export function digestOption(): Option {
  return new Option('--digest <hex>', 'only for this manifest').helpGroup(PINS);
}

export async function send<Name extends UnaryName>(
  client: LedgerClient,
  name: Name,
  flags: ChangeFlags,
  inputs: Omit<Input<Name>, 'actor' | 'reason'>,
): Promise<ResponseOf<Name>> {
  const request = {
    ...inputs,
    actor: actorOf(flags),
    reason: flags.reason,
    audit_id: flags.auditId,
  };
  const call = client.call.bind(client) as (name: Name, input: object) => Promise<ResponseOf<Name>>;
  try {
    return await call(name, request);
  } catch (error) {
    const isUnknown =
      error instanceof LedgerUnreachable ||
      (error instanceof LedgerRefusal && error.problem.status >= 429);
    if (!isUnknown) throw error;
    const values = inputs as Partial<Record<string, string | number>>;
    const pins = Object.entries(FLAG_OF_INPUT).flatMap(([input, flag]) =>
      values[input] === undefined ? [] : [flag, values[input]],
    );
    if (flags.auditId === undefined) pins.push('--audit-id', error.auditId ?? '');
    throw new Failure(
      error.message,
      'It may or may not be stored. To have it stored once, run the same command again' +
        (pins.length > 0 ? `, adding: ${pins.join(' ')}` : '.'),
    );
  }
}

/**
 * What an earlier run with this `--audit-id` stored, if the key may read history. That run moved
 * the revision on, and only the inputs that it had will replay.
 */
export async function earlierRun(
  client: LedgerClient,
  { auditId }: ChangeFlags,
  installation_id: string,
): Promise<Event | undefined> {
  if (auditId === undefined) return undefined;
  const page = await client
    .listEvents({ installation_id, audit_id: auditId })
    .catch(unless('forbidden'));
  return page?.items.at(-1);
}

export function showChange(
  flags: ChangeFlags,
  answer: { readonly sequence: number; readonly replayed: boolean },
  lines: readonly Line[],
): void {
  const replay = `This was done before, as event ${answer.sequence}. Nothing was stored now.`;
  show(flags, answer, answer.replayed ? [...lines, { colour: 'yellow', text: replay }] : lines);
}

function statementOf(command: Command): string {
  const group = command.parent?.parent ? [command.parent.name()] : [];
  const choices = ['all', 'none'].filter((flag) => command.getOptionValue(flag) === true);
  const words = [...group, command.name(), ...command.args, ...choices.map((flag) => `--${flag}`)];
  return `approval-ledger ${words.join(' ')}`.slice(0, STATEMENT_LENGTH).toWellFormed();
}
