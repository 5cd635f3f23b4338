import { Option, type Command } from 'commander';
import { connectionOf, withConnectionOptions, type ConnectionFlags } from './connection';
import { withExamples } from './options';

interface McpFlags extends ConnectionFlags {
  readonly workspace?: string;
  readonly host?: true;
  readonly allowAdmin?: true;
  readonly allowWrite?: true;
}

const EXAMPLES = ['mcp --workspace acme', 'mcp --host --allow-admin --allow-write'];

export function addMcpCommand(program: Command): void {
  const command = withExamples(program.command('mcp'), EXAMPLES)
    .description('connect an AI agent, as an MCP server on standard input and output')
    .addOption(
      new Option(
        '--workspace <id>',
        "the one workspace that it sees; the key's by default",
      ).conflicts('host'),
    )
    .option('--host', 'let it see the whole host; needs --allow-admin')
    .option('--allow-admin', 'confirm --host')
    .option('--allow-write', 'let it narrow, revoke and disable; it can never grant');
  for (const option of withConnectionOptions(command).options) {
    if (option.name() === 'data-dir') option.hideHelp();
    if (option.name() === 'token') option.description = "a key's token, never the root token";
  }
  command.action(async (flags: McpFlags) => {
    const { workspace, host = false, allowAdmin = false, allowWrite = false } = flags;
    if (host !== allowAdmin)
      throw new Error('to let an agent see the whole host, give both --host and --allow-admin');
    if (flags.token === undefined)
      throw new Error('set LEDGER_TOKEN to a key made for the agent; the token file is never used');
    const { serveMcp } = await import('../mcp/serve-mcp.js');
    await serveMcp({ ...connectionOf(flags), workspace }, { host, allowWrite });
  });
}
