/**
 * The store gave no usable answer; trying again may help. The message is ours, names the cause and
 * is safe to show. A driver's own message can hold a connection string, so it is never passed on.
 */
export class StoreUnavailableError extends Error {
  override readonly name = 'StoreUnavailableError';
}

/** The store no longer holds what a cursor saw: it was restored, edited or replaced. */
export class StoreChangedError extends Error {
  override readonly name = 'StoreChangedError';

  constructor() {
    super('the store no longer holds the last record read from it: it was restored or replaced');
  }
}
