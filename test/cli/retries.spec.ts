import { once } from 'node:events';
import { createServer, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Cli, failure, manifestOf } from './cli';

const cli = new Cli();
let proxy: Server;
let lossyUrl: string;

beforeAll(async () => {
  await cli.start();
  // Passes everything on, and replaces the answers to commands with a gateway's own error.
  proxy = createServer((incoming, outgoing) => {
    const { method, headers, url: path } = incoming;
    const onward = request(cli.ledger.url, { method, headers, path }, (answer) => {
      if (method === 'GET') answer.pipe(outgoing.writeHead(answer.statusCode ?? 0, answer.headers));
      else answer.resume().on('end', () => outgoing.writeHead(499).end());
    });
    incoming.pipe(onward);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  lossyUrl = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
});
afterAll(() => void proxy.close().closeAllConnections());

function commandsOn(plugin: string): string[] {
  cli.write(`${plugin}-1.json`, manifestOf(plugin));
  cli.write(`${plugin}-2.json`, manifestOf(plugin, '2.0.0', { api_write: ['tasks'] }));
  return [
    `install ${plugin}-1.json`,
    `grant ${plugin} team-a --all --expires 30d`,
    `upgrade ${plugin}-2.json`,
    `review ${plugin} team-a --all --yes`,
    `narrow ${plugin} team-a read:tasks`,
    `disable ${plugin}`,
    `enable ${plugin}`,
    `revoke ${plugin} team-a`,
    `uninstall ${plugin}`,
  ];
}

const eventCount = async (plugin_id: string) =>
  (await cli.api.listEvents({ plugin_id })).items.length;

it('after a lost answer, says how to send each command so that it replays', async () => {
  // Without the scope to read history, the advice alone must be enough.
  const token = await cli.tokenWith('install', 'approve', 'restrict');
  const commands = commandsOn('lost');
  for (const words of commands) {
    const lost = await cli.run(`${words} --token ${token} --url ${lossyUrl}`);
    expect(lost).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('may or may not be stored'),
    });
    const added = /adding: (.*)/.exec(lost.stderr)?.[1];
    expect([words, (await cli.json(`${words} --token ${token} ${added}`)).replayed]).toEqual([
      words,
      true,
    ]);
  }
  expect(await eventCount('lost')).toBe(commands.length);
});

it('replays a script with audit ids, however far the ledger has moved on', async () => {
  const script = commandsOn('scripted').map((words, step) => `${words} --audit-id step-${step}`);
  for (const words of script) await cli.ok(words);
  for (const words of script) expect(await cli.ok(words)).toContain('This was done before');
  expect(await eventCount('scripted')).toBe(script.length);
});

it('refuses an audit id that comes again with another expiry', async () => {
  await cli.installed('changed');
  const grant = 'grant changed team-a --all --audit-id pilot --expires';
  await cli.ok(grant, '30d');
  expect(await cli.run(grant, '7d')).toEqual(failure(2, /audit_id_conflict/));
});
