import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryDirectory } from '../support/ledger-process';

const MOUNT = ['-t', 'tmpfs', '-o', 'size=16m', 'tmpfs'];

/** A file system of its own, which takes the right to mount one. */
export class SmallDisk {
  readonly path = temporaryDirectory();
  readonly dataDir = join(this.path, 'data');

  static isPossible(): boolean {
    const path = temporaryDirectory();
    if (spawnSync('mount', [...MOUNT, path]).status !== 0) return false;
    execFileSync('umount', [path]);
    return true;
  }

  constructor() {
    execFileSync('mount', [...MOUNT, this.path]);
  }

  fill(): void {
    spawnSync('dd', ['if=/dev/zero', `of=${join(this.path, 'ballast')}`, 'bs=4096', 'count=8192']);
  }

  makeRoom(): void {
    rmSync(join(this.path, 'ballast'), { force: true });
  }

  remount(mode: 'ro' | 'rw'): void {
    execFileSync('mount', ['-o', `remount,${mode}`, this.path]);
  }

  /** Lazily, since a failed test leaves its service running. */
  dispose(): void {
    execFileSync('umount', ['-l', this.path]);
  }
}

export function describeIf(isMet: boolean, title: string, need: string, body: () => void): void {
  if (isMet) return describe(title, body);
  process.stderr.write(`SKIPPED ${title}: it needs ${need}\n`);
  describe.skip(title, body);
}
