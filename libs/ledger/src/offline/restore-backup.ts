import { LIMITS } from '#domain';
import type { EventStore } from '#event-store';
import type { Checkpoint } from '#merkle-log';
import { LedgerReader } from '../replica/ledger-reader';
import { backupLines, type BackupLine, type BackupSource } from './backup-lines';
import { verifyBackup } from './verify-backup';

const APPEND_ENTRIES = 512;

/**
 * Copies a backup into an empty store, or goes on with a copy of it that was cut short. The store
 * is marked as restoring until its root has been read back, and no replica serves it meanwhile.
 *
 * @returns How many of its events the store held already.
 */
export async function restoreBackup(
  source: BackupSource,
  checkpoint: Checkpoint,
  store: EventStore,
): Promise<number> {
  const reader = new LedgerReader(store);
  const { position, frontier } = reader;
  const root = checkpoint.root.toString('base64');
  await reader.skipToEnd();
  const held = frontier.size;
  if (
    position.restoring === undefined &&
    position.origin === checkpoint.origin &&
    frontier.root().equals(checkpoint.root)
  ) {
    return held;
  }
  if (position.restoring === undefined ? held > 0 : position.restoring !== root) {
    const what =
      position.restoring === undefined ? `${held} events` : "part of another backup's restore";
    throw new Error(
      `the store is not empty: it holds ${what}. Restore into a new store, or under another LEDGER_NAME`,
    );
  }

  await verifyBackup(source, checkpoint);
  if (position.restoring === undefined) {
    requireAlone(
      await reader.appendControl({ type: 'start_restore', origin: checkpoint.origin, root }),
    );
  }
  let seen = 0;
  for await (const lines of backupLines(source)) {
    const appends = appendsOf([...lines].filter(() => ++seen > held));
    if (appends.length > 0) requireAlone((await store.appendInOrder(appends)) === 'appended');
  }
  await reader.skipToEnd();
  if (!frontier.root().equals(checkpoint.root)) {
    throw new Error(
      "the store's root is not the backup's: the file changed, or something else wrote to the store",
    );
  }
  requireAlone(await reader.appendControl({ type: 'finish_restore' }));
  return held;
}

/** Neighbours in one stream share an append. */
function appendsOf(lines: BackupLine[]) {
  const appends: { stream: string; expectedVersion: number; entries: Buffer[] }[] = [];
  let bytes = 0;
  for (const { line, event } of lines) {
    const entry = Buffer.from(line);
    const last = appends.at(-1);
    bytes += entry.length;
    if (
      last?.stream === event.stream &&
      last.entries.length < APPEND_ENTRIES &&
      bytes <= LIMITS.eventBytes
    ) {
      last.entries.push(entry);
    } else {
      appends.push({
        stream: event.stream,
        expectedVersion: event.stream_version - 1,
        entries: [entry],
      });
      bytes = entry.length;
    }
  }
  return appends;
}

function requireAlone(appended: boolean): void {
  if (!appended)
    throw new Error('something else is writing to the store; stop it, and run the restore again');
}
