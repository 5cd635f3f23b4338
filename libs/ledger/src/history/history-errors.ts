import { sqliteErrorCode } from '#event-store';

/** The file does not hold what was written to it. It is thrown away and filled again. */
export class DamagedHistoryError extends Error {
  override readonly name = 'DamagedHistoryError';
}

export function isDamage(error: unknown): boolean {
  return (
    error instanceof DamagedHistoryError || /CORRUPT|NOTADB/.test(sqliteErrorCode(error) ?? '')
  );
}

/** After these the history must be loaded again. */
export function isHistoryFailure(error: unknown): boolean {
  return error instanceof DamagedHistoryError || sqliteErrorCode(error) !== undefined;
}
