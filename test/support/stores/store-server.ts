import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryDirectory, type ServerProcess } from './processes';

/** A throwaway server on loopback, which keeps its port and data across restarts. */
export abstract class StoreServer {
  abstract readonly url: string;
  protected readonly directory = temporaryDirectory();
  protected readonly dataPath = join(this.directory.path, 'data');
  protected readonly logFile = join(this.directory.path, 'server.log');
  protected process: ServerProcess | undefined;

  constructor(
    readonly port: number,
    private readonly signals: { stop: NodeJS.Signals; kill: NodeJS.Signals },
  ) {}

  /** Resolves once the server answers. With no data, it starts empty. */
  abstract start(): Promise<void>;

  get pid(): number | undefined {
    return this.process?.pid;
  }

  async stop(): Promise<void> {
    await this.process?.end(this.signals.stop);
  }

  /** Ends it as a crash would. */
  async kill(): Promise<void> {
    await this.process?.end(this.signals.kill);
  }

  restart(): Promise<void> {
    return this.whileStopped(() => undefined);
  }

  /** Stops, copies the data, starts again, and gives the copy's path. */
  async backUp(): Promise<string> {
    const backup = join(this.directory.path, randomUUID());
    await this.whileStopped(() => execFileSync('cp', ['-Rp', this.dataPath, backup]));
    return backup;
  }

  /** Stops, puts a backup in place of the data, and starts again. */
  restore(backup: string): Promise<void> {
    return this.whileStopped(() => {
      rmSync(this.dataPath, { recursive: true });
      execFileSync('cp', ['-Rp', backup, this.dataPath]);
    });
  }

  /** Puts a new, empty server at the same address. */
  replace(): Promise<void> {
    return this.whileStopped(() => rmSync(this.dataPath, { recursive: true }));
  }

  async dispose(): Promise<void> {
    await this.kill();
    this.directory.remove();
  }

  private async whileStopped(change: () => unknown): Promise<void> {
    await this.stop();
    change();
    await this.start();
  }
}
