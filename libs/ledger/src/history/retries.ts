import { hash } from 'node:crypto';
import type { LedgerEvent } from '#domain';

export function commandKey({ stream, audit_id }: Pick<LedgerEvent, 'stream' | 'audit_id'>): number {
  return shortHash(`${stream} ${audit_id}`);
}

export function workspaceKey(workspaceId: string | undefined): number {
  return workspaceId === undefined ? 0 : shortHash(workspaceId);
}

/** 48 bits of SHA-256: small to index, and too costly for a caller to pile collisions on. */
function shortHash(text: string): number {
  return parseInt(hash('sha256', text, 'hex').slice(0, 12), 16);
}
