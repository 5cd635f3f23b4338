// By name, since what `export *` compiles to is slow on every use.
export {
  ERRORS,
  RETRYABLE,
  problemOf,
  type ErrorCode,
  type ProblemFacts,
  type Problem,
} from './errors';
export type * from './generated/messages';
export {
  SCOPES,
  WORKSPACE_HEADER,
  writes,
  pathFieldsOf,
  type OperationName,
  type RequestOf,
  type ResponseOf,
  type Scope,
  type DenyReason,
  type Operation,
  type OperationsOf,
  type AgentMetadata,
} from './operation';
export { OPERATIONS, OPERATION_NAMES } from './operations';
