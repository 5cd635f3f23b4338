import { StoreUnavailableError } from '#event-store';
import { describeWith, useServer } from '../support/stores/describe-stores';
import { startEsdbCluster } from '../support/stores/esdb-cluster';
import { eventually } from '../support/stores/processes';
import { readBare } from './esdb-client';
import {
  expectUnavailable,
  ledgerName,
  linesOf,
  open,
  readToEnd,
  SHORT_TIMEOUT_MS,
  to,
} from './store-fixtures';

jest.setTimeout(180_000);

const impatient = { timeoutMs: SHORT_TIMEOUT_MS };

describeWith('esdb-bin', 'a three-node EventStoreDB cluster', () => {
  const cluster = useServer(() => startEsdbCluster({ 'dead-member-removal-period-sec': 10 }));

  /** A store that has read a grant from the present leader. */
  async function granted() {
    const roles = await cluster().settled();
    const store = await open(cluster().url, impatient);
    await eventually(() => store.append(to('a', 0, 'grant')));
    const { cursor } = await eventually(() => readToEnd(store));
    return { ...roles, store, cursor };
  }

  test('is found through any one node', async () => {
    await granted();
    for (const node of cluster().nodes) {
      expect(await linesOf(await open(cluster().urlOf([node])))).toEqual(['a@1 grant']);
    }
  });

  test('a cut-off leader serves stale reads to a bare client, and never to the store', async () => {
    const { leader, followers, store, cursor } = await granted();
    const onLeader = cluster().urlOf([leader]);
    const elsewhere = await open(cluster().urlOf(followers), { timeoutMs: 300 });
    cluster().cutOff(leader);
    try {
      await eventually(() => elsewhere.append(to('a', 1, 'revoke')));
      const answers = await Promise.allSettled(
        [store, await open(onLeader, impatient)].map((replica) => linesOf(replica, cursor)),
      );
      // Asked last, so the old leader was still serving when the stores asked.
      expect(await readBare(onLeader, `approval-ledger.${ledgerName()}.a`)).toHaveLength(1);
      for (const answer of answers) {
        if (answer.status === 'fulfilled') expect(answer.value).toEqual(['a@2 revoke']);
        else expect(answer.reason).toBeInstanceOf(StoreUnavailableError);
      }
      expect(await eventually(() => linesOf(store, cursor))).toEqual(['a@2 revoke']);
    } finally {
      cluster().heal();
    }
  });

  test('a killed leader loses no answered append', async () => {
    const { leader, store, cursor } = await granted();
    const knowsOnlyLeader = await open(cluster().urlOf([leader]), impatient);
    await knowsOnlyLeader.read(cursor);
    expect(await store.append(to('a', 1, 'revoke'))).toBe('appended');
    await leader.kill();
    try {
      for (const replica of [store, knowsOnlyLeader]) {
        expect(await eventually(() => linesOf(replica, cursor))).toEqual(['a@2 revoke']);
      }
      expect(await store.append(to('a', 2, 'grant'))).toBe('appended');
    } finally {
      await leader.start();
    }
  });

  test('a paused leader gives no stale read, even as it wakes', async () => {
    const { leader, store, cursor } = await granted();
    const sleeper = await open(cluster().url);
    await sleeper.read(cursor);
    leader.pause();
    try {
      await expectUnavailable(store.read(cursor), /timed out/);
      await eventually(() => store.append(to('a', 1, 'revoke')));
    } finally {
      leader.resume();
    }
    expect(await eventually(() => linesOf(sleeper, cursor))).toEqual(['a@2 revoke']);
  });

  test('no read fails while either follower is paused', async () => {
    const { followers, cursor } = await granted();
    const store = await open(cluster().url, { timeoutMs: 4000 });
    await store.read(cursor);
    for (const follower of followers) {
      follower.pause();
      try {
        expect(await linesOf(store, cursor)).toEqual([]);
      } finally {
        follower.resume();
      }
      await cluster().settled();
    }
  });

  test('one follower down changes nothing, and its being forgotten lowers no majority', async () => {
    const { leader, followers, store, cursor } = await granted();
    const [first, second] = followers;
    await first?.kill();
    expect(await linesOf(store, cursor)).toEqual([]);
    expect(await store.append(to('a', 1, 'revoke'))).toBe('appended');

    await eventually(async () => expect(await cluster().membersKnownTo(leader)).toHaveLength(2));
    const newcomer = await open(cluster().urlOf([leader]), impatient);
    expect(await linesOf(newcomer, cursor)).toEqual(['a@2 revoke']);
    const toldOfFive = await open(`${cluster().url}&clusterSize=5`, impatient);
    await expectUnavailable(toldOfFive.read(cursor), /no leader/);

    await second?.kill();
    for (const replica of [store, newcomer]) {
      await expectUnavailable(replica.read(cursor), /no leader/);
    }
  });
});
