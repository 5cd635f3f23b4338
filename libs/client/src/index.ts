export type * from './api';
export type { LocalDenial, Verdict } from './decision-batcher';
export { LedgerRefusal, LedgerUnreachable } from './errors';
export * from './ledger-client';
