import { CONNECTION_LOST } from '../socket-errors';
import { within } from '../timeout';
import { explain, failure, NO_LEADER } from './esdb-errors';
import type { EsdbSettings } from './esdb-url';
import { accessFor, type Access } from './access';
import {
  addressOf,
  clusterSizeAfter,
  findQuorum,
  votersIn,
  witnessesFor,
  type Gossip,
} from './leadership';
import { NodeConnection } from './node-connection';

interface View extends Gossip {
  readonly node: NodeConnection;
}

interface Quorum {
  readonly leader: View;
  readonly witnesses: readonly View[];
}

/** Finds the leader, and has enough other nodes vouch for it. A lone node is a cluster of one. */
export class Cluster {
  private readonly access: Access;
  private readonly nodes = new Map<string, NodeConnection>();
  /** Where the voters were last said to be, in case every seed is down. */
  private advertised: readonly string[] = [];
  private size: number;
  private quorum: Quorum | undefined;
  private search: Promise<Quorum> | undefined;
  private closed = false;

  constructor(
    private readonly settings: EsdbSettings,
    private readonly timeoutMs: number,
  ) {
    this.access = accessFor(settings);
    this.size = settings.clusterSize;
  }

  /** The leader as last found. Enough for an append, which only a true leader can commit. */
  async leader(): Promise<NodeConnection> {
    return (await this.currentQuorum()).leader.node;
  }

  /** Gives the result only if the node it came from was the true leader after this call began. */
  async readFromTrueLeader<T>(read: (leader: NodeConnection) => Promise<T>): Promise<T> {
    // A second try lets another follower stand in for a witness that has just gone.
    for (const patienceMs of [this.timeoutMs / 4, this.timeoutMs]) {
      const quorum = await this.currentQuorum();
      const result = read(quorum.leader.node);
      result.catch(() => undefined);
      if (await this.confirm(quorum, patienceMs)) return result;
      if (this.quorum === quorum) this.quorum = undefined;
      // The caller may have timed out, and then nothing would bound a second try.
      if (!quorum.leader.node.isOpen()) throw failure(CONNECTION_LOST);
    }
    throw failure(NO_LEADER);
  }

  /** At the timeout, drops every connection that the work may have stalled on. */
  bounded<T>(work: Promise<T>): Promise<T> {
    return within(this.timeoutMs, work, () => this.disconnect());
  }

  close(): void {
    this.closed = true;
    this.disconnect();
  }

  private async confirm({ leader, witnesses }: Quorum, patienceMs: number): Promise<boolean> {
    try {
      const views = await Promise.all(
        witnesses.map(({ node }) => within(patienceMs, this.viewFrom(node), () => node.close())),
      );
      return witnessesFor(leader.NodeId, views, this.size) !== undefined;
    } catch {
      return false;
    }
  }

  private async currentQuorum(): Promise<Quorum> {
    if (this.closed) throw failure('it is closed');
    if (this.quorum?.leader.node.isOpen()) return this.quorum;
    this.quorum = undefined;
    return (this.search ??= this.findLeader());
  }

  private async findLeader(): Promise<Quorum> {
    try {
      const quorum = await this.askAround();
      this.disconnect([quorum.leader, ...quorum.witnesses].map(({ node }) => node));
      return (this.quorum = quorum);
    } finally {
      this.search = undefined;
    }
  }

  /** Asks all nodes at once and stops at the first majority, so that a silent one costs nothing. */
  private askAround(): Promise<Quorum> {
    return new Promise((resolve, reject) => {
      const asked = new Set<string>();
      const views: View[] = [];
      const errors: unknown[] = [];
      let quorum: Quorum | undefined;
      const ask = async (address: string): Promise<void> => {
        if (asked.has(address) || this.closed) return;
        asked.add(address);
        try {
          const view = await this.viewFrom(this.connectionTo(address));
          if (quorum) return;
          views.push(view);
          // A lone node behind a port mapping often advertises an address that is not its own.
          if (this.size > 1) this.advertised = votersIn(view).map(addressOf);
          quorum = findQuorum(views, this.size);
          if (quorum) resolve(quorum);
          else await Promise.all(this.advertised.map(ask));
        } catch (error) {
          errors.push(error);
        }
      };
      void Promise.all([...this.settings.seeds, ...this.advertised].map(ask)).then(() => {
        reject(views.length > 0 ? failure(NO_LEADER) : explain(errors.at(-1)));
      });
    });
  }

  private async viewFrom(node: NodeConnection): Promise<View> {
    const gossip = await node.gossip();
    this.size = clusterSizeAfter(this.size, gossip, this.settings.seeds);
    return { ...gossip, node };
  }

  private connectionTo(address: string): NodeConnection {
    const existing = this.nodes.get(address);
    const node = existing?.isOpen() ? existing : new NodeConnection(address, this.access);
    this.nodes.set(address, node);
    return node;
  }

  private disconnect(keep: readonly NodeConnection[] = []): void {
    for (const [address, node] of this.nodes) {
      if (keep.includes(node)) continue;
      node.close();
      this.nodes.delete(address);
    }
  }
}
