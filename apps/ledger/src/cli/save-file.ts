import { randomUUID } from 'node:crypto';
import { lstatSync, rmSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { constants } from 'node:os';
import { Failure } from './failure';

type Content = string | AsyncIterable<string>;

const CAUSES: Partial<Record<string, string>> = {
  ENOENT: 'its directory does not exist',
  EACCES: 'permission is denied',
  ENOSPC: 'the disk is full',
};

export function saveFile(path: string, content: Content): Promise<void> {
  return saveFiles([[path, content]]);
}

/** Owner-only. No file is replaced until all are whole and on disk. */
export async function saveFiles(files: [path: string, content: Content][]): Promise<void> {
  const suffix = `.${randomUUID().slice(0, 8)}.partial`;
  cleanUpOnSignals();
  for (const [path, content] of files) {
    // The rename would replace a link or a device, such as /dev/stdout.
    if (
      lstatSync(path, { throwIfNoEntry: false })?.isFile() === false ||
      path.startsWith('/dev/std')
    )
      throw new Failure(`cannot write ${path}: it is not a regular file`);
    const options = { flag: 'wx', mode: 0o600, flush: true };
    process.once('exit', () => rmSync(path + suffix, { force: true }));
    await writeFile(path + suffix, content, options).catch((error: unknown) => {
      const { syscall, code = '' } = error as NodeJS.ErrnoException;
      throw syscall ? new Failure(`cannot write ${path}: ${CAUSES[code] ?? code}`) : error;
    });
  }
  for (const [path] of files) await rename(path + suffix, path);
}

/** A signal's default action would skip the exit handlers that remove temporary files. */
export function cleanUpOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
}
