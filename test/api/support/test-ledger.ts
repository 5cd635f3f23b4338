import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { OperationName } from '#api';
import { ok, why } from '../../support/examples';
import { LedgerProcess, temporaryDirectory } from '../../support/ledger-process';
import { overHttp, type CallOptions, type Endpoint, type Json } from '../../support/transports';

export const HOUR_MS = 3_600_000;

/** A busy machine must not pass for an outage. */
export const PATIENT = { LEDGER_DEADLINE_MS: '20000' };

export class LedgerWithClock extends LedgerProcess {
  private offsetMs = 0;

  constructor(
    env: Record<string, string>,
    private readonly offsetFile = join(temporaryDirectory(), 'offset'),
  ) {
    super({
      env: { ...PATIENT, ...env, CLOCK_OFFSET_FILE: offsetFile },
      nodeFlags: ['--require', join(__dirname, 'movable-clock.js')],
    });
    this.moveClock(0);
  }

  moveClock(hours: number): void {
    this.offsetMs += hours * HOUR_MS;
    writeFileSync(`${this.offsetFile}.new`, String(this.offsetMs));
    renameSync(`${this.offsetFile}.new`, this.offsetFile);
  }

  timeIn(hours: number): string {
    return new Date(Date.now() + this.offsetMs + hours * HOUR_MS).toISOString();
  }
}

/** The ledger's length, as a decision reports it. */
export async function headOf(ledger: Endpoint): Promise<number> {
  const { sequence } = await ok(ledger, 'authorize', {
    installation_id: 'none',
    workspace_id: 'none',
    capability_id: 'host.v2.read:none',
    revision: 0,
    request_digest: 'req',
    method_digest: 'method',
  });
  return sequence;
}

export function mintKey(ledger: Endpoint, scopes: string[], fields: Json = {}): Promise<Json> {
  return ok(ledger, 'createKey', { ...why(), name: 'test-key', scopes, ...fields });
}

export async function allPages(
  ledger: Endpoint,
  name: OperationName,
  filters: Json,
  { send = overHttp, between = async () => {}, options = {} as CallOptions } = {},
): Promise<Json[]> {
  const pages: Json[] = [];
  for (let cursor; pages.length === 0 || cursor !== undefined; await between()) {
    const { code, body } = await send(ledger, name, { ...filters, cursor }, options);
    expect(code).toBeUndefined();
    pages.push(body);
    cursor = body.next_cursor;
  }
  return pages;
}
