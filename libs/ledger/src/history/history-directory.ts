import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Inject, Injectable } from '@nestjs/common';
import { LedgerOptions } from '../ledger-options';
import type { HistoryFile } from './history-file';
import { freeGradually } from './off-thread';

/**
 * The versions of the history that this release can answer from, newest first. An older one
 * answers only until the newest has been filled beside it.
 */
export type HistoryVersions = readonly [typeof HistoryFile, ...(typeof HistoryFile)[]];
export const HISTORY_VERSIONS = Symbol('history versions');

export function projectionsPath(dataDirectory: string): string {
  return join(dataDirectory, 'projections');
}

/** The files in `projections/`: the history that answers, and the next one while it is rebuilt. */
@Injectable()
export class HistoryDirectory {
  private readonly path: string;
  private readonly newest: typeof HistoryFile;

  constructor(
    options: LedgerOptions,
    @Inject(HISTORY_VERSIONS) private readonly versions: HistoryVersions,
  ) {
    this.path = projectionsPath(options.dataDirectory);
    this.newest = versions[0];
  }

  get isEmpty(): boolean {
    return !this.versions.some((version) => existsSync(this.livePath(version)));
  }

  /** The newest version that has a file, or else a new file. Files of no known use are removed. */
  openLive(): HistoryFile {
    const version = this.versions.find((known) => existsSync(this.livePath(known))) ?? this.newest;
    const kept = [this.livePath(version), this.nextPath];
    for (const path of this.files()) {
      if (!kept.some((prefix) => path.startsWith(prefix))) rmSync(path, { recursive: true });
    }
    return new version(this.livePath(version));
  }

  /** Whether a rebuild was cut short, or the live file is of an older version. */
  needsRebuild(live: HistoryFile): boolean {
    return this.hasNext || live.version !== this.newest.version;
  }

  get hasNext(): boolean {
    return existsSync(this.nextPath);
  }

  openNext(): HistoryFile {
    this.create();
    return new this.newest(this.nextPath);
  }

  /** Closes both files, and opens the saved `next` as the live one. */
  promote(next: HistoryFile, live: HistoryFile): HistoryFile {
    next.close();
    live.close();
    if (existsSync(live.path)) freeGradually(live.path);
    renameSync(this.nextPath, this.livePath(this.newest));
    return new this.newest(this.livePath(this.newest));
  }

  discardNext(): void {
    for (const path of this.files()) if (path.startsWith(this.nextPath)) rmSync(path);
  }

  discardAll(): void {
    for (const path of this.files()) rmSync(path, { recursive: true, force: true });
  }

  private files(): string[] {
    this.create();
    return readdirSync(this.path).map((name) => join(this.path, name));
  }

  private create(): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
  }

  private livePath({ version }: typeof HistoryFile): string {
    return join(this.path, `history-v${version}.db`);
  }

  private get nextPath(): string {
    return join(this.path, `history-v${this.newest.version}-next.db`);
  }
}
