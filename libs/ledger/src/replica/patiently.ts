import { setTimeout } from 'node:timers/promises';
import { StoreUnavailableError } from '#event-store';

const RETRY_MS = 100;

/** Repeats the work until the store answers it, or the signal aborts. */
export async function patiently<Result>(
  work: () => Promise<Result>,
  signal: AbortSignal,
  onOutage?: (error: StoreUnavailableError) => void,
): Promise<Result> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof StoreUnavailableError)) throw error;
      onOutage?.(error);
      await setTimeout(RETRY_MS, undefined, { signal });
    }
  }
}
