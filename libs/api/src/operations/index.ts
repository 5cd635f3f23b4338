import type { OperationName, OperationsOf } from '../operation';
import { ADMIN } from './admin';
import { APPROVALS } from './approvals';
import { AUDIT } from './audit';
import { AUTHORIZER } from './authorizer';
import { CATALOG } from './catalog';
import { INSTALLATIONS } from './installations';
import { LOG } from './log';
import { WORKSPACES } from './workspaces';

/** Every call. An RPC in the protos that has no entry here does not compile. */
export const OPERATIONS: OperationsOf<OperationName> = {
  ...AUTHORIZER,
  ...INSTALLATIONS,
  ...APPROVALS,
  ...AUDIT,
  ...LOG,
  ...WORKSPACES,
  ...CATALOG,
  ...ADMIN,
};

export const OPERATION_NAMES = Object.keys(OPERATIONS) as OperationName[];
