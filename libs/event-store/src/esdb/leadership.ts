/**
 * A leader that is cut off from the other nodes serves reads for seconds after its successor has
 * taken writes. But a successor needs a majority, so a leader is the true one for as long as it
 * makes a majority with the nodes that still follow it.
 */

export interface Member {
  /** Changes when the node restarts. */
  readonly InstanceId: string;
  readonly State: string;
  readonly IsAlive: boolean;
  readonly IsReadOnlyReplica: boolean;
  readonly HttpEndPointIp: string;
  readonly HttpEndPointPort: number;
}

/** One node's view of the cluster, as its `$mem-gossip` stream has it. */
export interface Gossip {
  readonly NodeId: string;
  readonly Members: readonly Member[];
}

export function addressOf({ HttpEndPointIp: host, HttpEndPointPort: port }: Member): string {
  return host.includes(':') && !host.startsWith('[') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Dead or alive. A `Manager` is a gossip seed's placeholder, often for a node listed already. */
export function votersIn(gossip: Gossip): Member[] {
  return gossip.Members.filter((member) => !member.IsReadOnlyReplica && member.State !== 'Manager');
}

/**
 * Gossip forgets dead members, so the size never falls, and the URL's nodes count even if gossip
 * had forgotten them before we first asked.
 */
export function clusterSizeAfter(size: number, gossip: Gossip, seeds: readonly string[]): number {
  const readOnly = gossip.Members.filter((member) => member.IsReadOnlyReplica).map(addressOf);
  const votingSeeds = seeds.filter((seed) => !readOnly.includes(seed));
  return Math.max(size, votersIn(gossip).length, votingSeeds.length);
}

/** The fewest views that make a majority with the leader, or nothing if they fall short. */
export function witnessesFor<View extends Gossip>(
  leaderId: string,
  views: readonly View[],
  clusterSize: number,
): View[] | undefined {
  const needed = Math.floor(clusterSize / 2);
  const followers = views.filter((view) => follows(view, leaderId));
  // One node may be reached at several addresses.
  const distinct = [...new Map(followers.map((view) => [view.NodeId, view])).values()];
  return distinct.length >= needed ? distinct.slice(0, needed) : undefined;
}

export function findQuorum<View extends Gossip>(
  views: readonly View[],
  clusterSize: number,
): { leader: View; witnesses: View[] } | undefined {
  for (const leader of views.filter((view) => ownState(view) === 'Leader')) {
    const witnesses = witnessesFor(leader.NodeId, views, clusterSize);
    if (witnesses) return { leader, witnesses };
  }
  return undefined;
}

function follows(gossip: Gossip, leaderId: string): boolean {
  const leaders = gossip.Members.filter((member) => member.IsAlive && member.State === 'Leader');
  return (
    ownState(gossip) === 'Follower' && leaders.length === 1 && leaders[0]?.InstanceId === leaderId
  );
}

function ownState(gossip: Gossip): string | undefined {
  return gossip.Members.find((member) => member.InstanceId === gossip.NodeId)?.State;
}
