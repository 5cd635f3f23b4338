import { spawn, type SpawnOptions } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** Tries until `attempt` stops throwing, and throws its last error if it never does. */
export async function eventually<T>(attempt: () => T | Promise<T>, limitMs = 45_000): Promise<T> {
  for (const deadline = Date.now() + limitMs; ; await setTimeout(50)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/**
 * Runs a command when this process ends, even by SIGKILL, unless the returned function is called
 * first. Exit handlers would not do: Jest runs none of a test file's.
 */
function whenWeEnd(...command: string[]): () => void {
  const watchdog = spawn('sh', ['-c', 'read -r _; exec "$@"', 'sh', ...command], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  watchdog.unref();
  (watchdog.stdin as Socket).unref();
  return () => void watchdog.kill('SIGKILL');
}

export function temporaryDirectory(): { path: string; remove(): void } {
  const path = mkdtempSync(join(tmpdir(), 'ledger-test-'));
  const callOff = whenWeEnd('sh', '-c', 'sleep 2; rm -rf "$0"', path);
  return {
    path,
    remove() {
      rmSync(path, { recursive: true, force: true, maxRetries: 5 });
      callOff();
    },
  };
}

const portsGiven = new Set<number>();

/** Below the ephemeral range, so that no outgoing connection takes it during a restart. */
export function freePort(): Promise<number> {
  return eventually(
    () =>
      new Promise<number>((resolve, reject) => {
        const port = randomInt(12_000, 32_000);
        if (portsGiven.has(port)) throw new Error(`port ${port} is taken`);
        portsGiven.add(port);
        const probe = createServer().on('error', reject);
        probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(port)));
      }),
  );
}

/** A child process that does not outlive this one. */
export class ServerProcess {
  private readonly child;
  private running = true;
  private toldToEnd = false;

  constructor(
    command: string,
    args: string[],
    private readonly logFile: string,
    options: SpawnOptions = {},
  ) {
    const log = openSync(logFile, 'a');
    this.child = spawn(command, args, { ...options, stdio: ['ignore', log, log] });
    closeSync(log);
    this.child.unref();
    const { pid } = this.child;
    const callOff = pid ? whenWeEnd('sh', '-c', `kill -KILL ${pid}`) : undefined;
    const ended = () => {
      this.running = false;
      callOff?.();
    };
    this.child.on('exit', ended).on('error', ended);
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  get endedByItself(): boolean {
    return !this.running && !this.toldToEnd;
  }

  signal(signal: NodeJS.Signals): void {
    if (this.running) this.child.kill(signal);
  }

  /** Waits until `probe` stops throwing. If it never does, ends the process and shows its log. */
  async ready(probe: () => Promise<unknown>): Promise<void> {
    let cause: unknown;
    await eventually(() => this.running && probe()).catch((error) => (cause = error));
    if (this.running && cause === undefined) return;
    await this.end('SIGKILL');
    const log = readFileSync(this.logFile, 'utf8').slice(-3000);
    throw new Error(`${this.child.spawnfile} did not start:\n${log}`, { cause });
  }

  async end(signal: NodeJS.Signals): Promise<void> {
    this.toldToEnd ||= this.running;
    this.signal(signal);
    this.signal('SIGCONT');
    const deadline = Date.now() + 15_000;
    while (this.running) {
      if (Date.now() > deadline) this.signal('SIGKILL');
      await setTimeout(10);
    }
  }
}
