import { execFileSync } from 'node:child_process';
import { parseCheckpoint } from '#merkle-log';
import type { Lane } from '../../../libs/ledger/src/gateway/admission';
import { ok } from '../../support/examples';
import type { LedgerProcess } from '../../support/ledger-process';
import type { Endpoint } from '../../support/transports';

/** Each series, written as in the exposition (`name{label="value"}`), with its value. */
export async function samplesOf(ledger: Endpoint): Promise<Record<string, number>> {
  const text: string = await ok(ledger, 'getMetrics');
  const samples = [...text.matchAll(/^([a-z].*) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, series, value]) => [series, Number(value)]));
}

export async function laneUse(ledger: Endpoint, lane: Lane): Promise<number> {
  return (await samplesOf(ledger))[`approval_ledger_in_progress{lane="${lane}"}`];
}

/** Asks the system, as a service under strain may not answer for itself. */
export function residentMiB({ child }: LedgerProcess): number {
  return Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) / 1024);
}

export async function eventCount(ledger: Endpoint): Promise<number> {
  return parseCheckpoint(await ok(ledger, 'getCheckpoint')).size;
}

/** How often each value occurs. */
export function tally(values: readonly string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
