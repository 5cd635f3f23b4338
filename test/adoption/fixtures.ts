import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Installation, Scope } from '#api';
import { grantRequest, installPlugin, ok, why } from '../support/examples';
import type { Endpoint, Json } from '../support/transports';

export async function approvedPlugin(
  ledger: Endpoint,
  workspace_id: string,
  changes?: Json,
): Promise<Installation> {
  const installation = await installPlugin(ledger);
  await ok(ledger, 'grant', grantRequest(installation, workspace_id, changes));
  return installation;
}

export async function tokenWith(ledger: Endpoint, scopes: readonly Scope[], more?: Json) {
  const { token } = await ok(ledger, 'createKey', { ...why(), name: 'test', scopes, ...more });
  return token as string;
}

export async function all<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const list: Item[] = [];
  for await (const item of items) list.push(item);
  return list;
}

const servers: Server[] = [];

/** Something on loopback that is not a ledger. Gives its URL. */
export async function httpServer(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});
