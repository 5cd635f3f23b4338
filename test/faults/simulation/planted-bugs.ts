import { Approvals } from '../../../libs/domain/src/state/approvals';
import { Attempt } from '../../../libs/ledger/src/commands/attempt';
import { StreamWriter } from '../../../libs/ledger/src/commands/stream-writer';
import { Replica } from '../../../libs/ledger/src/replica/replica';
import { SharedRounds } from '../../../libs/ledger/src/replica/shared-rounds';
import type { Patches, Wrapper } from './patches';

interface PlantedBug {
  readonly bug: string;
  /** The kind of violation that must show it. */
  readonly caughtAs: string;
  readonly plant: (patches: Patches) => void;
}

function instead(
  owner: { prototype: object },
  method: string,
  buggy: Wrapper,
): PlantedBug['plant'] {
  return (patches) => patches.around(owner.prototype, method, buggy);
}

export const PLANTED_BUGS: PlantedBug[] = [
  {
    bug: 'a call does not wait to catch up',
    caughtAs: 'wrong allow',
    plant: instead(Replica, 'catchUp', async (_, catchUp) => void catchUp().catch(() => undefined)),
  },
  {
    bug: 'a call shares a read that began before it arrived',
    caughtAs: 'wrong allow',
    plant: instead(SharedRounds, 'join', (rounds, join) => {
      rounds.shared ??= join().finally(() => (rounds.shared = undefined));
      return rounds.shared;
    }),
  },
  {
    bug: 'a catch-up that failed passes for one that ended',
    caughtAs: 'wrong allow',
    plant: instead(Replica, 'catchUp', (_, catchUp) => catchUp().catch(() => undefined)),
  },
  {
    bug: 'a retry is not looked up, and is refused',
    caughtAs: 'refused though stored',
    plant: instead(Attempt, 'replay', () => undefined),
  },
  {
    bug: 'a retry is not looked up, and is carried out',
    caughtAs: 'stored twice',
    plant: instead(Attempt, 'replay', () => undefined),
  },
  {
    bug: 'a command is answered before its append is durable',
    caughtAs: 'answered but not stored',
    plant: instead(StreamWriter, 'commit', (writer, commit, { members }) => {
      for (const { waiting, entries } of members) {
        const event = JSON.parse(entries.at(-1).toString());
        waiting.resolve({ sequence: writer.replica.state.sequence + 1, event, replayed: false });
      }
      return commit();
    }),
  },
  {
    bug: 'the projection skips a revoke',
    caughtAs: 'wrong allow',
    plant: instead(Approvals, 'evolve', (_, evolve, { event }) => {
      if (event.type !== 'revoke') evolve();
    }),
  },
  {
    bug: 'a replica gives up when its projections fail',
    caughtAs: 'never recovered',
    plant: instead(Replica, 'reload', async () => undefined),
  },
];
