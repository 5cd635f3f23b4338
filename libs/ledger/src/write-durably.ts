import { renameSync, writeFileSync } from 'node:fs';

/** Replaces a file, readable by its owner alone, so that a crash leaves the old one or the new. */
export function writeDurably(path: string, content: string): void {
  const temporary = `${path}.new`;
  writeFileSync(temporary, content, { mode: 0o600, flush: true });
  renameSync(temporary, path);
}
