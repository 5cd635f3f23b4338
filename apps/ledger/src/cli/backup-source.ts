import { accessSync, constants, createReadStream, statSync } from 'node:fs';
import type { Command } from 'commander';
import { LedgerClient } from '#client';
import type { BackupSource } from '#ledger';
import { unreadable } from '../read-text-file';
import { clientOf } from './connection';
import type { ClientFlags } from './options';
import { withProgress, type Progress } from './progress';
import { cleanUpOnSignals } from './save-file';

export interface SourceFlags extends ClientFlags {
  readonly backup?: string;
}

export function withBackupOption(command: Command): Command {
  return command.option('--backup <file>', 'answer from a backup, with no server');
}

/** Gives a client of the running ledger, or of the backup that the flags name. */
export async function withLedger(
  flags: SourceFlags,
  use: (client: LedgerClient) => Promise<void>,
): Promise<void> {
  const { backup } = flags;
  if (backup === undefined) return use(clientOf(flags));
  const sourceWith = openBackup(backup);
  const { withBackupServed } = await import('../serve/serve-backup.js');
  cleanUpOnSignals();
  await withProgress((progress) =>
    withBackupServed(sourceWith(progress, 'Reading'), (connection) => {
      progress.clear();
      return use(new LedgerClient(connection));
    }),
  );
}

/** Fails at once if the file cannot be read. Each pass over it takes the next label. */
export function openBackup(
  path: string,
): (progress: Progress, ...labels: string[]) => BackupSource {
  const size = sizeOf(path);
  return (progress, ...labels) =>
    async function* () {
      const label = labels.shift() ?? '';
      const file = createReadStream(path);
      for await (const chunk of file) {
        progress.draw(label, file.bytesRead, size);
        yield chunk as Buffer;
      }
    };
}

function sizeOf(path: string): number {
  try {
    accessSync(path, constants.R_OK);
  } catch (error) {
    throw unreadable(path, 'the backup', error);
  }
  const stats = statSync(path);
  if (stats.isDirectory()) throw unreadable(path, 'the backup', { code: 'EISDIR' });
  return stats.size;
}
