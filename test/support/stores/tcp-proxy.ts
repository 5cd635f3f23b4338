import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/**
 * - `stall` holds all bytes, and delivers them late once the fault is over.
 * - `drop` loses all bytes and tells neither side.
 * - `swallow` delivers requests, and loses their answers.
 * - `reset` breaks connections.
 * - `strand` breaks them for the client, and leaves the server waiting.
 *
 * A connection that has lost bytes stays silent for good, as behind a firewall that forgot it.
 */
export type Fault = 'stall' | 'drop' | 'swallow' | 'reset' | 'strand';

/** A proxy in front of a URL's one host. Its `url` leads through it. */
export async function proxyFor(url: string): Promise<TcpProxy & { url: string }> {
  const [, before, host = '', port, after] =
    /^(.+?:\/\/(?:[^?]*@)?)([^:/?,]+)(?::(\d+))?([/?].*)?$/.exec(url) ?? [];
  if (before === undefined) throw new Error('a proxy needs a URL with exactly one host');
  const proxy = await TcpProxy.start(Number(port ?? (url.startsWith('p') ? 5432 : 2113)), host);
  const loopback = host === 'localhost' ? host : '127.0.0.1';
  return Object.assign(proxy, { url: `${before}${loopback}:${proxy.port}${after ?? ''}` });
}

export class TcpProxy {
  private readonly server = createServer({ noDelay: true }, (client) => this.accept(client));
  private readonly links = new Set<Link>();
  private faultFor: (clientPort: number) => Fault | undefined = () => undefined;

  private constructor(private readonly target: { port: number; host: string }) {}

  static async start(targetPort: number, host = '127.0.0.1'): Promise<TcpProxy> {
    const proxy = new TcpProxy({ port: targetPort, host });
    await once(proxy.server.listen(0, '127.0.0.1').unref(), 'listening');
    return proxy;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  /** How many clients are connected now. */
  get connections(): number {
    return [...this.links].filter((link) => !link.client.destroyed).length;
  }

  /** Applies to present and future connections, or to those whose source port `only` accepts. */
  inject(fault: Fault | undefined, only: (clientPort: number) => boolean = () => true): void {
    this.faultFor = (clientPort) => (only(clientPort) ? fault : undefined);
    for (const link of this.links) link.suffer(this.faultFor(link.clientPort));
  }

  heal(): void {
    this.inject(undefined);
  }

  async close(): Promise<void> {
    for (const link of this.links) link.destroy();
    await new Promise((resolve) => this.server.close(resolve));
  }

  private accept(client: Socket): void {
    const server = connect({ ...this.target, noDelay: true });
    const link = new Link(client, server);
    this.links.add(link);
    const forget = () => client.destroyed && server.destroyed && this.links.delete(link);
    for (const socket of [client, server]) socket.on('close', forget);
    link.suffer(this.faultFor(link.clientPort));
  }
}

class Link {
  readonly clientPort: number;
  private fault: Fault | undefined;
  private readonly held: (() => void)[] = [];
  /** The sockets whose bytes no longer get through. */
  private readonly silenced = new Set<Socket>();

  constructor(
    readonly client: Socket,
    private readonly server: Socket,
  ) {
    this.clientPort = client.remotePort ?? 0;
    this.forward(client, server);
    this.forward(server, client);
  }

  suffer(fault: Fault | undefined): void {
    this.fault = fault;
    if (fault === 'reset') this.server.destroy();
    if ((fault === 'reset' || fault === 'strand') && !this.client.destroyed) {
      this.client.resetAndDestroy();
    }
    if (fault === undefined) for (const deliver of this.held.splice(0)) deliver();
  }

  destroy(): void {
    this.client.destroy();
    this.server.destroy();
  }

  private forward(from: Socket, to: Socket): void {
    const inTurn = (deliver: () => void) =>
      this.fault === 'stall' ? this.held.push(deliver) : deliver();
    from.on('error', () => undefined);
    from.on('data', (bytes) => {
      const lost = this.fault === 'drop' || (this.fault === 'swallow' && from === this.server);
      if (lost) this.silenced.add(from);
      if (!this.silenced.has(from)) inTurn(() => to.writable && to.write(bytes));
    });
    from.on('close', () => {
      if (this.fault === 'drop' || this.fault === 'strand') this.held.push(() => to.end());
      else inTurn(() => to.end());
    });
  }
}
