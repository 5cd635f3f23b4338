import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { promisify } from 'node:util';

export const run = promisify(execFile);

/** Stores are left free to use both. */
export const CORES = { server: '0', load: '1', both: '0,1' };

export function pinThisProcess(cores: string): void {
  execFileSync('taskset', ['--cpu-list', '--pid', cores, String(process.pid)]);
}

/** What `start` spawns inherits the cores, and sizes its thread pools by them. */
export async function onCores<Result>(
  cores: string,
  start: () => Promise<Result>,
): Promise<Result> {
  pinThisProcess(cores);
  try {
    return await start();
  } finally {
    pinThisProcess(CORES.load);
  }
}

export function peakResidentMb(pid: number | undefined): number {
  return (
    (Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6
  );
}

export function describeMachine(): string {
  return `${cpus().length} cores of ${cpus()[0].model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`;
}
