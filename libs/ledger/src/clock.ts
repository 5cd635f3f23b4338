import type { Time } from '#domain';

let lastMs = 0;
let lastTime = '';

/** Formatting costs more than the rest of a decision's gates, so it is done once a millisecond. */
export function now(): Time {
  const ms = Date.now();
  if (ms !== lastMs) {
    lastMs = ms;
    lastTime = new Date(ms).toISOString();
  }
  return lastTime;
}
