import type { Logger } from 'pino';
import { ERRORS, OPERATIONS, writes, type ErrorCode, type OperationName } from '#api';
import { isId } from '#domain';
import type { Caller } from '../access/caller';
import type { Inbound } from './inbound';

/** As much as was learned of a call before it ended. */
export interface Trail {
  readonly name: OperationName;
  readonly inbound: Inbound;
  caller?: Caller;
  request?: Record<string, unknown>;
}

/** Commands and refusals are logged. Answered reads and decisions are too many, save for debugging. */
export function logCall(logger: Logger, trail: Trail, code: ErrorCode | undefined): void {
  const { name, inbound, caller, request } = trail;
  const isCommand = writes(OPERATIONS[name]);
  const isRoutine = code === undefined || ERRORS[code].http === 404 || ERRORS[code].http > 413;
  const level = !isCommand && isRoutine ? 'debug' : code === undefined ? 'info' : 'warn';
  if (!logger.isLevelEnabled(level)) return;
  const idOf = (field: string): string | undefined =>
    isId(request?.[field]) ? request[field] : undefined;
  logger[level](
    {
      operation: name,
      code,
      key_id: caller?.key.key_id,
      key_name: caller?.key.name,
      actor: caller?.key.principal ?? idOf('actor'),
      audit_id: idOf('audit_id'),
      request_id: inbound.requestId,
      trace_id: /^[\da-f]{2}-([\da-f]{32})-/.exec(inbound.traceparent ?? '')?.[1],
    },
    code === undefined ? 'answered' : 'refused',
  );
}
