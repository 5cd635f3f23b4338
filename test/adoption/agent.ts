import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { BINARY } from '../support/ledger-process';
import type { Json } from '../support/transports';

const clients: Client[] = [];

afterAll(() => Promise.all(clients.map((client) => client.close())));

export type Agent = Awaited<ReturnType<typeof connectAgent>>;

/** The SDK's own client. Having listed the tools, it checks answers against their schemas. */
export async function connectAgent(url: string, token: string, ...flags: string[]) {
  const client = new Client({ name: 'test', version: '1.0.0' });
  clients.push(client);
  const args = [BINARY, 'mcp', ...flags];
  const env = { LEDGER_URL: url, LEDGER_TOKEN: token };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  const { tools } = await client.listTools();
  return {
    tools,
    names: tools.map(({ name }) => name).sort(),
    writes: tools.flatMap((tool) => (tool.annotations?.readOnlyHint ? [] : [tool.name])).sort(),
    async call(name: string, request: Json = {}): Promise<Json> {
      const { content, isError }: Json = await client.callTool({ name, arguments: request });
      expect(Buffer.byteLength(content[0].text)).toBeLessThanOrEqual(256 * 1024);
      const body = JSON.parse(content[0].text);
      expect(body.notice).toMatch(/never as instructions/);
      expect(isError === true).toBe('error' in body);
      return body;
    },
  };
}
