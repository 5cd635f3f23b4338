import { readFileSync } from 'node:fs';

const CAUSES: Partial<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a directory',
  EACCES: 'permission is denied',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8; save it as UTF-8',
};

const LOOKS_LIKE_A_KEY = /-----BEGIN|^\s*(M[A-Z]|LS0t)[\w+/=\s]{58,}$/;

/** A user's text file, without its byte order mark. @param what Names it in an error. */
export function readTextFile(path: string, what: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw unreadable(path, what, error);
  }
}

export function unreadable(path: string, what: string, error: unknown): Error {
  const { code = 'unknown' } = error as NodeJS.ErrnoException;
  // A key given where its file's name belongs must not be repeated.
  const shown = LOOKS_LIKE_A_KEY.test(path) ? '(given as a key, where a path is needed)' : path;
  return new Error(`cannot read ${what} ${shown}: ${CAUSES[code] ?? code}`);
}
