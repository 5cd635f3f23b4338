import { BrokenLedgerError, LedgerError } from '#domain';
import { StoreChangedError, StoreUnavailableError } from '#event-store';
import { DamagedHistoryError } from '../history/history-errors';

const OWN_ERRORS = [
  LedgerError,
  BrokenLedgerError,
  StoreChangedError,
  StoreUnavailableError,
  DamagedHistoryError,
];

const CAUSES: Partial<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  SQLITE_FULL: 'the disk is full',
  SQLITE_IOERR: 'a file cannot be written or read: the disk is full or failing',
  EROFS: 'the file system is read-only',
  SQLITE_READONLY: 'the file is read-only',
  EACCES: 'permission is denied',
};

/** What went wrong, in words that are safe to show: our own message, or else only a code. */
export function causeOf(error: unknown): string {
  if (OWN_ERRORS.some((own) => error instanceof own)) return (error as Error).message;
  const { code, name } = error as NodeJS.ErrnoException;
  const family = typeof code === 'string' ? code.split('_', 2).join('_') : '';
  return CAUSES[family] ?? code ?? name;
}
