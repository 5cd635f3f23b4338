import { addressOf, clusterSizeAfter, findQuorum, witnessesFor, type Gossip } from './leadership';

/** `view('b', 'a:Leader b:Follower c:dead')` is node b's gossip. */
function view(NodeId: string, members: string): Gossip {
  return {
    NodeId,
    Members: members.split(' ').map((member) => {
      const [name = '', State = '', life] = member.split(':');
      return {
        InstanceId: name,
        State,
        IsAlive: life !== 'dead',
        IsReadOnlyReplica: State === 'ReadOnlyReplica',
        HttpEndPointIp: name,
        HttpEndPointPort: 2113,
      };
    }),
  };
}

const HEALTHY = 'a:Leader b:Follower c:Follower';
const ids = (views: Gossip[] | undefined) => views?.map(({ NodeId }) => NodeId);

describe('witnesses', () => {
  test.each([
    [1, []],
    [2, ['b']],
    [3, ['b']],
    [4, ['b', 'c']],
    [5, ['b', 'c']],
    [6, undefined],
  ])('a cluster of %i takes %j', (size, expected) => {
    const views = ['a', 'b', 'c'].map((id) => view(id, HEALTHY));
    expect(ids(witnessesFor('a', views, size))).toEqual(expected);
  });

  test.each([
    ['follows another', 'a:Leader:dead b:Follower c:Leader'],
    ['knows two live leaders', 'a:Leader b:Follower c:Leader'],
    ['takes the leader for dead', 'a:Leader:dead b:Follower c:Follower'],
    ['is in an election', 'a:Leader b:Unknown c:Follower'],
    ['is still catching up', 'a:Leader b:CatchingUp c:Follower'],
    ['has no vote', 'a:Leader b:ReadOnlyReplica c:Follower'],
    ['is not in its own gossip', 'a:Leader c:Follower'],
  ])('a node that %s is none', (_, members) => {
    expect(witnessesFor('a', [view('b', members)], 3)).toBeUndefined();
  });

  test('one node reached at two addresses counts once', () => {
    expect(witnessesFor('a', [view('b', HEALTHY), view('b', HEALTHY)], 5)).toBeUndefined();
  });
});

describe('the quorum', () => {
  const deposed = view('a', HEALTHY);
  const afterFailover = 'a:Leader:dead b:Leader c:Follower';

  test('passes over a deposed leader', () => {
    const quorum = findQuorum([deposed, view('b', afterFailover), view('c', afterFailover)], 3);
    expect([quorum?.leader.NodeId, ids(quorum?.witnesses)]).toEqual(['b', ['c']]);
  });

  test('is never a leader alone, or followers alone', () => {
    expect(findQuorum([deposed], 3)).toBeUndefined();
    expect(findQuorum([view('b', HEALTHY), view('c', HEALTHY)], 3)).toBeUndefined();
  });

  test('is a lone node once it leads', () => {
    expect(findQuorum([view('a', 'a:Leader')], 1)?.witnesses).toEqual([]);
    expect(findQuorum([view('a', 'a:PreLeader')], 1)).toBeUndefined();
  });
});

describe("the cluster's size", () => {
  const seeds = (names: string) => [...names].map((name) => `${name}:2113`);

  test.each([
    ['counts dead members', 1, 'a:Leader b:Follower c:Follower:dead', 'a', 3],
    ['stays when gossip forgets members', 5, HEALTHY, 'a', 5],
    ['counts seeds that gossip has forgotten', 1, HEALTHY, 'abcde', 5],
    ['leaves out read-only replicas', 1, `${HEALTHY} r:ReadOnlyReplica`, 'abcr', 3],
    ['leaves out placeholders', 1, `${HEALTHY} x:Manager:dead`, 'a', 3],
  ])('%s', (_, before, members, names, expected) => {
    expect(clusterSizeAfter(before, view('a', members), seeds(names))).toBe(expected);
  });
});

test('an IPv6 address gets its brackets', () => {
  const [member] = view('a', 'a:Leader').Members;
  expect(member && addressOf({ ...member, HttpEndPointIp: '::1' })).toBe('[::1]:2113');
});
