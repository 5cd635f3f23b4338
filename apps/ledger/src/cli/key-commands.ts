import { Option, type Command } from 'commander';
import { SCOPES, type Key } from '#api';
import { changeCommand, send, showChange, type ChangeFlags } from './change';
import { clientOf } from './connection';
import { Failure } from './failure';
import { clientCommand, timeOf, withExamples, type ClientFlags } from './options';
import { collect, remark, show, showTable } from './output';

interface CreateFlags extends ChangeFlags {
  readonly scope: Key['scopes'];
  readonly workspace?: string;
  readonly principal?: string;
  readonly expires?: string;
}

export function addKeyCommands(program: Command): void {
  const keys = withExamples(program.command('keys'), ['keys list']).description(
    'make, list and revoke API keys',
  );

  changeCommand(
    keys,
    'create <name>',
    'make a key, and print its token, this once',
    'keys create plugin-host --scope authorize',
    'keys create team-a-admin --scope approve restrict --workspace team-a --expires 90d',
  )
    .addOption(
      new Option('--scope <scope...>', 'what it may do').choices(SCOPES).makeOptionMandatory(),
    )
    .option('--workspace <id>', 'confine it to this workspace')
    .option('--principal <name>', "make it this person's, confined to the workspaces they own")
    .option('--expires <time>', 'an RFC 3339 time, or a span such as 90d')
    .action(create);

  clientCommand(keys, 'list', 'list keys', 'keys list').action((flags: ClientFlags) =>
    showTable(flags, clientOf(flags).keys(), {
      name: (key) => key.name,
      key: (key) => key.key_id,
      scopes: (key) => key.scopes.join(', '),
      workspace: (key) => key.workspace_id,
      principal: (key) => key.principal,
      expires: (key) => key.expires_at,
      revoked: (key) => key.revoked_at,
    }),
  );

  changeCommand(
    keys,
    'revoke <key>',
    'revoke a key, by its id or name',
    'keys revoke plugin-host --reason "Host retired"',
  ).action(revoke);
}

async function create(name: string, flags: CreateFlags): Promise<void> {
  const answer = await send(clientOf(flags), 'createKey', flags, {
    name,
    scopes: flags.scope,
    workspace_id: flags.workspace,
    principal: flags.principal,
    expires_at: flags.expires === undefined ? undefined : timeOf(flags.expires),
  });
  const { key, token } = answer;
  if (token === undefined && !flags.json) {
    throw new Failure(
      `the key ${key.key_id} was made before, and its token cannot be shown again`,
      'If you do not have the token, revoke the key and make another.',
    );
  }
  if (!flags.json) remark(`Made the key ${name} (${key.key_id}). Its token is shown only now:`);
  show(flags, answer, [token ?? '']);
}

async function revoke(idOrName: string, flags: ChangeFlags): Promise<void> {
  const client = clientOf(flags);
  const keys = await collect(client.keys());
  const named = keys.filter(({ name }) => name === idOrName);
  const live = named.filter(({ revoked_at }) => revoked_at === null);
  const byId = keys.find(({ key_id }) => key_id === idOrName);
  if (!byId && live.length > 1)
    throw new Failure(
      `${live.length} keys are named "${idOrName}"`,
      'Give the id from "approval-ledger keys list".',
    );
  const key_id = (byId ?? live[0] ?? named.at(-1))?.key_id ?? idOrName;
  const answer = await send(client, 'revokeKey', flags, { key_id });
  showChange(flags, answer, [`Revoked the key ${answer.key.name} (${key_id})`]);
}
