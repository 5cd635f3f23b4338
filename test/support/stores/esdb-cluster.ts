import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { EsdbServer, type EsdbOptions } from './esdb-server';
import { eventually, freePort } from './processes';
import { TcpProxy } from './tcp-proxy';

interface Member {
  readonly state: string;
  readonly isAlive: boolean;
  readonly httpEndPointPort: number;
}

/** Three nodes without TLS. They reach each other through proxies; clients reach them directly. */
export async function startEsdbCluster(flags: EsdbOptions['flags'] = {}): Promise<EsdbCluster> {
  const wiring = await Promise.all(
    [1, 2, 3].map(async () => {
      const [port, replicationPort] = [await freePort(), await freePort()];
      const gossip = await TcpProxy.start(port);
      return { port, replicationPort, gossip, replication: await TcpProxy.start(replicationPort) };
    }),
  );
  const proxies = new Map<EsdbServer, TcpProxy[]>();
  for (const own of wiring) {
    const seeds = wiring.filter((other) => other !== own).map(({ gossip }) => gossip.port);
    const node = new EsdbServer(own.port, {
      flags: {
        'cluster-size': wiring.length,
        'discover-via-dns': false,
        'gossip-seed': seeds.map((port) => `127.0.0.1:${port}`).join(','),
        'gossip-interval-ms': 500,
        'replication-port': own.replicationPort,
        // Generous, so that a busy machine does not set off elections.
        'replication-heartbeat-interval': 2000,
        'replication-heartbeat-timeout': 3000,
        'node-host-advertise-as': '127.0.0.1',
        'node-port-advertise-as': own.gossip.port,
        'replication-host-advertise-as': '127.0.0.1',
        'replication-tcp-port-advertise-as': own.replication.port,
        'advertise-host-to-client-as': '127.0.0.1',
        'advertise-node-port-to-client-as': own.port,
        ...flags,
      },
    });
    proxies.set(node, [own.gossip, own.replication]);
  }
  const cluster = new EsdbCluster(proxies);
  try {
    await Promise.all(cluster.nodes.map((node) => node.start()));
    await cluster.settled();
    return cluster;
  } catch (error) {
    await cluster.dispose();
    throw error;
  }
}

export class EsdbCluster {
  readonly nodes: EsdbServer[];
  readonly url: string;

  constructor(private readonly proxies: ReadonlyMap<EsdbServer, TcpProxy[]>) {
    this.nodes = [...proxies.keys()];
    this.url = this.urlOf(this.nodes);
  }

  urlOf(nodes: readonly EsdbServer[]): string {
    return `esdb://${nodes.map(({ port }) => `127.0.0.1:${port}`).join(',')}?tls=false`;
  }

  /** Waits until these nodes all agree that one of them leads and the others follow. */
  settled(nodes = this.nodes): Promise<{ leader: EsdbServer; followers: EsdbServer[] }> {
    return eventually(async () => {
      await Promise.all(nodes.map((node) => node.supervise()));
      const views = await Promise.all(nodes.map((node) => this.membersKnownTo(node)));
      const agreedOn = (state: string) =>
        nodes.filter(({ port }) =>
          views.every((members) =>
            members.some((m) => m.httpEndPointPort === port && m.isAlive && m.state === state),
          ),
        );
      const [[leader], followers] = [agreedOn('Leader'), agreedOn('Follower')];
      if (leader && followers.length === nodes.length - 1) return { leader, followers };
      throw new Error(`the cluster has not settled: ${JSON.stringify(views)}`);
    });
  }

  async membersKnownTo(node: EsdbServer): Promise<Member[]> {
    return (JSON.parse(await node.request('/gossip')) as { members: Member[] }).members;
  }

  /**
   * Parts a node from the others in both directions, while clients still reach it. Its peers are
   * told at once and it is told nothing, which keeps a deposed leader unaware for longest.
   */
  cutOff(node: EsdbServer): void {
    for (const [owner, proxies] of this.proxies) {
      for (const proxy of proxies) {
        if (owner === node) proxy.inject('strand');
        else proxy.inject('drop', (clientPort) => hasSocketAt(node.pid, clientPort));
      }
    }
  }

  heal(): void {
    for (const proxy of [...this.proxies.values()].flat()) proxy.heal();
  }

  async dispose(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.dispose()));
    await Promise.all([...this.proxies.values()].flat().map((proxy) => proxy.close()));
  }
}

/** All peers dial a node at one address, so only the kernel knows who is calling. Linux only. */
function hasSocketAt(pid: number | undefined, localPort: number): boolean {
  const orNothing = (read: () => string) => {
    try {
      return read();
    } catch {
      return '';
    }
  };
  const sockets = ['tcp', 'tcp6']
    .flatMap((table) => orNothing(() => readFileSync(`/proc/net/${table}`, 'utf8')).split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local = '']) => parseInt(local.split(':')[1] ?? '', 16) === localPort)
    .map((columns) => `socket:[${columns[9]}]`);
  return readdirSync(`/proc/${pid}/fd`).some((descriptor) =>
    sockets.includes(orNothing(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`))),
  );
}
