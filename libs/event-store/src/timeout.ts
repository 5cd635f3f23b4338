import { StoreUnavailableError } from './errors';

/** Settles as `work` does, unless the time runs out first: then `abandon` frees what it holds. */
export function within<T>(timeoutMs: number, work: Promise<T>, abandon?: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(new StoreUnavailableError(`the store timed out: no answer within ${timeoutMs} ms`));
      abandon?.();
    }, timeoutMs);
    void work.then(resolve, reject).then(() => clearTimeout(timer));
  });
}
