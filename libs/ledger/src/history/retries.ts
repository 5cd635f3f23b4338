import { hash } from 'node:crypto';
import type { LedgerEvent } from '#domain';
import { TERMS } from './terms';

/**
 * The word in the search index for a command, and for the workspace that its key was confined to.
 * 48 bits of SHA-256 are too costly for a caller to pile collisions on.
 */
export function retryWord(
  { stream, audit_id }: Pick<LedgerEvent, 'stream' | 'audit_id'>,
  confinedTo: string | undefined,
): string {
  return hash('sha256', `${stream}\n${audit_id}\n${confinedTo ?? ''}`, 'hex').slice(0, 12);
}

/** 4 MiB. Of new ids, 3% pass for seen at a million events, and 26% at ten million. */
const FILTER_BITS = 2 ** 25;

/** Spares most new commands a search for an earlier try. It never misses an id that it was given. */
export class SeenAuditIds {
  private readonly bits = new Uint8Array(FILTER_BITS / 8);

  add(auditId: string): void {
    const bit = bitOf(auditId);
    this.bits[bit >> 3] = (this.bits[bit >> 3] ?? 0) | (1 << (bit & 7));
  }

  mayHold(auditId: string): boolean {
    const bit = bitOf(auditId);
    return ((this.bits[bit >> 3] ?? 0) & (1 << (bit & 7))) !== 0;
  }
}

function bitOf(auditId: string): number {
  return TERMS.audit_id(auditId) & (FILTER_BITS - 1);
}
