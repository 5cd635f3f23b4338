import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

export const BINARY = resolve(__dirname, '../../dist/apps/ledger/src/main.js');

/** This process's environment, less any settings that the developer has for a ledger of their own. */
export const CLEAN_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('LEDGER_')),
);

const running = new Set<LedgerProcess>();
const directories: string[] = [];

export function temporaryDirectory(): string {
  const path = mkdtempSync(join(tmpdir(), 'ledger-test-'));
  directories.push(path);
  return path;
}

/** Runs after every spec file, so that a failed test leaves nothing behind. */
export async function cleanUpLedgers(): Promise<void> {
  await Promise.all([...running].map((ledger) => ledger.stop('SIGKILL')));
  for (const path of directories.splice(0)) rmSync(path, { recursive: true, force: true });
}

export interface LedgerSetup {
  /** `LEDGER_*` settings. Ports are free ones unless given. */
  readonly env?: Record<string, string>;
  readonly dataDir?: string;
  /** Flags for Node itself, such as `--require`. */
  readonly nodeFlags?: string[];
  /** False drops what it writes once it is up, which under sustained load is a great deal. */
  readonly keepsOutput?: boolean;
  /** The log message to wait for. */
  readonly until?: 'listening' | 'ready';
}

/** The built service, as a process of its own. */
export class LedgerProcess {
  url = '';
  grpcAddress = '';
  /** Every line that it has written, on either stream, since it was first started. */
  readonly output: string[] = [];
  readonly dataDir: string;
  child!: ChildProcess;
  private exited!: Promise<unknown[]>;

  constructor(private readonly setup: LedgerSetup = {}) {
    this.dataDir = setup.dataDir ?? join(temporaryDirectory(), 'data');
  }

  get token(): string {
    return this.setup.env?.LEDGER_TOKEN ?? readFileSync(join(this.dataDir, 'token'), 'utf8').trim();
  }

  get logs(): Record<string, unknown>[] {
    return this.output.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  }

  /** Rejects, with what it wrote, if it exits first. Started again, it keeps its addresses. */
  async start(env: Record<string, string> = {}): Promise<this> {
    const { nodeFlags = [], until = 'ready' } = this.setup;
    const firstLine = this.output.length;
    this.child = spawn(process.execPath, [...nodeFlags, BINARY, 'serve'], {
      stdio: ['ignore', 'pipe', 'pipe'],
      env: {
        ...CLEAN_ENV,
        LEDGER_DATA_DIR: this.dataDir,
        LEDGER_HTTP_ADDRESS: this.url ? new URL(this.url).host : '127.0.0.1:0',
        LEDGER_GRPC_ADDRESS: this.grpcAddress || '127.0.0.1:0',
        ...this.setup.env,
        ...env,
      },
    });
    running.add(this);
    this.exited = once(this.child, 'close').finally(() => running.delete(this));
    await new Promise<void>((resolve, reject) => {
      for (const input of [this.child.stdout, this.child.stderr]) {
        createInterface({ input: input as NodeJS.ReadableStream }).on('line', (line) => {
          this.output.push(line);
          if (line.includes('"msg":"listening"'))
            ({ http: this.url, grpc: this.grpcAddress } = JSON.parse(line));
          if (line.includes(`"msg":"${until}"`)) resolve();
        });
      }
      void this.exited.then(([code]) =>
        reject(
          new Error(`the ledger exited with ${code}:\n${this.output.slice(firstLine).join('\n')}`),
        ),
      );
    });
    if (this.setup.keepsOutput === false) this.child.stdout?.removeAllListeners('data').resume();
    return this;
  }

  /** Resolves to the exit code, or null if the signal killed it. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.child.kill(signal);
    const [code] = await this.exited;
    return code as number | null;
  }
}

export function startLedger(setup?: LedgerSetup): Promise<LedgerProcess> {
  return new LedgerProcess(setup).start();
}
