import { BrokenLedgerError, checkEvent, LedgerState } from '#domain';
import { Frontier, leafHash, type Checkpoint } from '#merkle-log';
import { located } from '../codec/event-codec';
import { backupLines, type BackupSource } from './backup-lines';

/**
 * Throws `BrokenLedgerError` unless the backup is exactly what the checkpoint covers, each older
 * checkpoint is a prefix of it, and every event obeys the rules. Signatures are the caller's job.
 */
export async function verifyBackup(
  source: BackupSource,
  checkpoint: Checkpoint,
  older: readonly Checkpoint[] = [],
): Promise<void> {
  const beyond = older.find(({ size }) => size > checkpoint.size);
  if (beyond) {
    throw new BrokenLedgerError(
      `an older checkpoint covers ${beyond.size} events, but the newest only ${checkpoint.size}: ` +
        'history was lost, or the two are given the wrong way round',
    );
  }
  const state = new LedgerState();
  const frontier = new Frontier();
  const due = [...older, checkpoint].sort((left, right) => left.size - right.size);
  let proven = 0;
  const checkRoots = (): void => {
    for (let next = due[0]; next?.size === frontier.size; next = due[0]) {
      if (!frontier.root().equals(next.root)) throw rootMismatch(next, next === checkpoint, proven);
      proven = next.size;
      due.shift();
    }
  };

  checkRoots();
  for await (const lines of backupLines(source)) {
    for (const { number, line, event } of lines) {
      if (due.length === 0) {
        throw new BrokenLedgerError(
          `the checkpoint covers the first ${checkpoint.size} events, which match it, but nothing from line ${number} on`,
        );
      }
      try {
        checkEvent(state, event);
        state.evolve(event);
      } catch (error) {
        throw located(error, `line ${number}`);
      }
      frontier.append(leafHash(line));
      checkRoots();
    }
  }
  if (frontier.size < checkpoint.size) {
    throw new BrokenLedgerError(
      `the backup ends after ${frontier.size} events, but the checkpoint covers ${checkpoint.size}: it is cut off, or lines were dropped`,
    );
  }
}

function rootMismatch({ size }: Checkpoint, isNewest: boolean, proven: number): BrokenLedgerError {
  const which = isNewest ? 'the checkpoint' : 'an older checkpoint';
  if (proven === size && size > 0) {
    return new BrokenLedgerError(`two checkpoints of ${size} events have different roots`);
  }
  return new BrokenLedgerError(
    `the root of the first ${size} events is not that of ${which}: somewhere in events ${proven + 1} to ${size}, a line was edited, moved or replaced`,
  );
}
