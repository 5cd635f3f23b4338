import { join } from 'node:path';
import type { OperationName } from '#api';
import { openEventStore } from '#event-store';
import { grantRequest, installPlugin, ok, question, why } from '../support/examples';
import { startLedger, type LedgerProcess, type LedgerSetup } from '../support/ledger-process';
import { eventually } from '../support/stores/processes';
import type { CallOptions, Endpoint, Json } from '../support/transports';

/** For tests that are not about the deadline, which a busy machine could miss. */
export const PATIENT = { LEDGER_DEADLINE_MS: '20000' };

/** Node's flags for scripts in `preloads/`, which change the built service from outside. */
export function preload(...names: string[]): string[] {
  return names.flatMap((name) => ['--require', join(__dirname, 'preloads', `${name}.js`)]);
}

/** Starts two replicas together. `second` is how the second differs. */
export function startPair(env: Record<string, string>, second: LedgerSetup = {}) {
  return Promise.all([
    startLedger({ env }),
    startLedger({ ...second, env: { ...env, ...second.env } }),
  ]);
}

/** One that writes and one that reads: on SQLite, which has no replicas, the same one. */
export async function startWriterAndReader(env: Record<string, string>, reader?: LedgerSetup) {
  if (env.LEDGER_STORE) return startPair(env, reader);
  const only = await startLedger({ env });
  return [only, only];
}

/** The store behind a service that was started with these settings. */
export function openStoreOf({ dataDir }: LedgerProcess, env: Record<string, string>) {
  return openEventStore(
    env.LEDGER_STORE ? { url: env.LEDGER_STORE } : { sqlitePath: join(dataDir, 'ledger.db') },
    { ledgerName: env.LEDGER_NAME ?? 'approvals', timeoutMs: 20_000 },
  );
}

export async function stopAll(...ledgers: LedgerProcess[]): Promise<void> {
  await Promise.all(ledgers.map((ledger) => ledger.stop('SIGKILL')));
}

/** Sends the same call until it succeeds, as a host does after a 503. */
export function insist(ledger: Endpoint, name: OperationName, request?: Json): Promise<Json> {
  return eventually(() => ok(ledger, name, request), 90_000);
}

/** A new installation, approved in one workspace. */
export async function approved(ledger: Endpoint) {
  const installation = await installPlugin(ledger);
  await insist(ledger, 'grant', grantRequest(installation, 'ws'));
  const { installation_id } = installation;
  return {
    installation,
    ask: question(installation, 'ws'),
    revoke: { ...why(), installation_id, workspace_id: 'ws' },
  };
}

/** The decision's reason, which is empty for an allow. */
export async function reasonFor(ledger: Endpoint, ask: Json, options?: CallOptions) {
  return (await ok(ledger, 'authorize', ask, options)).reason as string;
}

export function untilReason(ledger: Endpoint, ask: Json, reason: string, options?: CallOptions) {
  return eventually(async () => expect(await reasonFor(ledger, ask, options)).toBe(reason));
}

export function mintKey(ledger: Endpoint, ...scopes: string[]): Promise<Json> {
  return ok(ledger, 'createKey', { ...why(), name: 'host', scopes });
}

export async function statusOf(ledger: Endpoint, path: string): Promise<number> {
  const response = await fetch(ledger.url + path);
  await response.arrayBuffer();
  return response.status;
}

export async function allPages(ledger: Endpoint, name: OperationName, request: Json = {}) {
  const items: Json[] = [];
  let cursor: string | undefined;
  do {
    const page = await ok(ledger, name, { limit: 1000, ...request, cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

/** Runs `step` once for each index below `count`, with `width` of them under way at a time. */
export async function inParallel(
  count: number,
  width: number,
  step: (index: number) => Promise<unknown>,
): Promise<void> {
  let next = 0;
  const work = async () => {
    while (next < count) await step(next++);
  };
  await Promise.all(Array.from({ length: width }, work));
}

/** Repeats `step`, at least once, for as long as `work` runs. */
export async function during<T>(
  work: () => Promise<T>,
  step: (index: number) => Promise<unknown>,
): Promise<T> {
  let running = true;
  const repeat = async () => {
    for (let index = 0; running; index++) await step(index);
  };
  const [, result] = await Promise.all([repeat(), work().finally(() => (running = false))]);
  return result;
}

/** Needs the `report-memory` preload. */
export function reachableMegabytes(ledger: LedgerProcess): Promise<number> {
  const reports = () => ledger.output.filter((line) => line.includes('"msg":"memory"'));
  const { length } = reports();
  ledger.child.kill('SIGUSR2');
  return eventually(() => JSON.parse(reports()[length]).bytes / 2 ** 20);
}
