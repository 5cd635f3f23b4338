import { uptime } from 'node:os';
import type { Position } from '../replica/ledger-reader';
import type { HistoryFile } from './history-file';

// A draft is a history whose saves do not wait for the disk. They outlive the process, but a machine
// that stops may keep any part of them.

const BOOT_TOLERANCE_MS = 3000;

export function beginDraft(history: HistoryFile): void {
  history.setSynced(false);
  history.progress.bootMs = bootMs();
}

/** Whether an earlier draft can be trusted: the machine has run ever since. */
export function isIntactDraft({ progress }: HistoryFile): boolean {
  return Math.abs((progress.bootMs ?? 0) - bootMs()) < BOOT_TOLERANCE_MS;
}

/** Saves, and makes the whole file durable. */
export function endDraft(history: HistoryFile, position: Position): void {
  history.save(position);
  history.setSynced(true);
  // SQLite syncs only a commit that changes something.
  history.progress.bootMs = undefined;
  history.save(position);
}

function bootMs(): number {
  return Date.now() - uptime() * 1000;
}
