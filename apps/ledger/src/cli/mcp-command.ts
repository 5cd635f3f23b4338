import type { Command } from 'commander';

export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .description('connect an AI agent, as an MCP server on standard input and output')
    .action(async () => {
      const { serveMcp } = await import('../mcp/serve-mcp.js');
      await serveMcp();
    });
}
