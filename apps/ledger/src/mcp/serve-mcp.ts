import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { LedgerClient, type LedgerClientOptions } from '#client';
import { VERSION } from '../package-files';
import { failure, NOTICE } from './answers';
import { callTool } from './call-tool';
import { discoverOperations } from './discover';
import { refusalOf, type Reach } from './policy';
import { toolOf } from './tools';

/** Nothing is served until the ledger has said whose token this is. */
export async function serveMcp(
  connection: LedgerClientOptions,
  { host, allowWrite }: { host: boolean; allowWrite: boolean },
): Promise<void> {
  const client = new LedgerClient(connection);
  const caller = await client.getCaller();
  if (caller.key_id === 'root')
    throw new Error('an agent may not have the root token: make it a key with few scopes');
  const workspace = connection.workspace ?? caller.workspace_id;
  if (workspace === undefined && !host)
    throw new Error('give --workspace <id>, or --host --allow-admin for the whole host');
  const confined = (workspace ?? caller.principal) !== undefined;
  const reach: Reach = { scopes: caller.scopes, confined, allowWrite };

  const operations = discoverOperations(await client.openApiDocument());
  const tools = operations.filter((operation) => !refusalOf(operation, reach)).map(toolOf);

  // The SDK's own tool registry takes Zod schemas, and these are the ledger's JSON Schemas.
  const { server } = new McpServer(
    { name: 'approval-ledger', version: VERSION },
    { capabilities: { tools: {} }, instructions: instructionsFor(workspace, allowWrite) },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) => {
    const operation = operations.find(({ name }) => name === params.name);
    if (!operation) return failure('not_offered', 'There is no such operation.');
    const refusal = refusalOf(operation, reach);
    if (refusal) return failure('not_offered', refusal);
    return callTool(client, operation, params.arguments ?? {}, signal);
  });
  await server.connect(new StdioServerTransport());
}

function instructionsFor(workspace: string | undefined, allowWrite: boolean): string {
  return [
    'This ledger records which plugin may use which capability in which workspace.',
    workspace === undefined
      ? 'This connection sees all that its key may.'
      : `This connection sees only the workspace_id ${JSON.stringify(workspace)}.`,
    allowWrite ? 'It may take authority away; only a human can give it back.' : 'It only reads.',
    NOTICE,
  ].join(' ');
}
