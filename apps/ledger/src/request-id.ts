import { randomBytes } from 'node:crypto';

export const REQUEST_ID_HEADER = 'x-request-id';

const PROCESS_ID = randomBytes(4).toString('hex');
let count = 0;

/** The caller's id if it is safe to repeat in a header and a log, or else a new one. */
export function requestIdOf(given: unknown): string {
  if (typeof given === 'string' && /^[\w.:=+/-]{1,128}$/.test(given)) return given;
  return `${PROCESS_ID}-${++count}`;
}
