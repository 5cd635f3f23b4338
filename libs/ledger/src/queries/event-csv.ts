import { unparse, type UnparseConfig } from 'papaparse';
import type { Event } from '#api';

const COLUMNS = [
  'sequence',
  'observed_at',
  'type',
  'actor',
  'reason',
  'audit_id',
  'credential_id',
  'credential_name',
  'plugin_id',
  'version',
  'installation_id',
  'workspace_id',
  'before_revision',
  'after_revision',
  'before_digest',
  'after_digest',
  'capability_ids',
  'added_capability_ids',
  'removed_capability_ids',
  'expires_at',
  'manifest_digest',
  'status',
  'key_id',
  'key_name',
  'key_scopes',
] as const;

export const CSV_HEADER = `${COLUMNS.join(',')}\r\n`;

const OPTIONS: UnparseConfig = {
  // A spreadsheet that splits on semicolons or tabs must not find a new cell inside one of ours.
  quotes: (cell: unknown) => typeof cell === 'string' && /[\s;]/.test(cell),
  // Some spreadsheets trim a cell before they look for a formula, or take full-width signs.
  escapeFormulae: /^[\s=+\-@＝＋－＠]/,
};

export function csvRow(event: Event): string {
  const { credential, key } = event;
  const cells: Partial<Record<(typeof COLUMNS)[number], unknown>> = {
    credential_id: credential.id,
    credential_name: credential.name,
    capability_ids: event.capability_ids ?? event.declared_capability_ids,
    key_id: key?.key_id,
    key_name: key?.name,
    key_scopes: key?.scopes,
  };
  const row = COLUMNS.map((column) => cells[column] ?? event[column as keyof Event]);
  const flat = row.map((cell) => (Array.isArray(cell) ? cell.join(' ') : cell));
  return `${unparse([flat], OPTIONS)}\r\n`;
}
