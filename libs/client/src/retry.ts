import { setTimeout } from 'node:timers/promises';
import { isRetryable } from './errors';

/** Waits before the next attempt, or throws the error if there should be none. */
export async function backOff(
  error: unknown,
  failures: number,
  retries: number,
  signal?: AbortSignal,
): Promise<void> {
  if (failures > retries || !isRetryable(error)) throw error;
  // The jitter keeps clients that failed together from returning together.
  const ms = Math.min(100 * 2 ** failures, 2000) * (0.5 + Math.random() / 2);
  await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}
