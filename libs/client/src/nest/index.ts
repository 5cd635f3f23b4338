export { LedgerClient } from '../ledger-client';
export { ApprovalLedgerModule, type AsyncOptions } from './approval-ledger.module';
export { CapabilityDenied } from './capability-denied';
export type { ApprovalLedgerOptions, PluginIdentity } from './options';
export { Receipts, RequiresCapability, type CapabilityId } from './requires-capability';
