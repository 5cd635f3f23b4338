import { close, fstatSync, ftruncate, openSync, unlinkSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { promisify } from 'node:util';

// Closing a descriptor drops SQLite's locks on the file. The data directory's lock still holds.

const FREE_STEP_BYTES = 4 * 1024 * 1024;

/** Starts to write the file out, so that a later sync has little to wait for. It promises nothing. */
export function flushSoon(path: string): void {
  open(path, 'r+')
    .then((file) => file.datasync().finally(() => file.close()))
    .catch(() => undefined);
}

/** Removes the file now, and frees it in steps: all at once, a large one holds a core for long. */
export function freeGradually(path: string): void {
  const file = openSync(path, 'r+');
  try {
    unlinkSync(path);
    void shrink(file)
      .catch(() => undefined)
      .then(() => close(file, () => undefined));
  } catch (error) {
    close(file);
    throw error;
  }
}

async function shrink(file: number): Promise<void> {
  for (let { size } = fstatSync(file); (size -= FREE_STEP_BYTES) > 0;) {
    await promisify(ftruncate)(file, size);
  }
}
