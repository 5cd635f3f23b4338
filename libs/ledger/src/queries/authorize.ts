import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { AuthorizeBatchResponse, Decision } from '#api';
import { authorize, LedgerError, LIMITS, type LedgerView, type Time } from '#domain';
import { now } from '../clock';
import { DecisionCall } from '../gateway/call';
import { Metrics } from '../metrics';
import { Replica } from '../replica/replica';

export class Authorize extends DecisionCall {}

@QueryHandler(Authorize)
export class AuthorizeHandler implements IQueryHandler<Authorize> {
  constructor(
    private readonly replica: Replica,
    private readonly metrics: Metrics,
  ) {}

  execute(query: Authorize): Promise<Decision> {
    const time = now();
    const decision = authorize(query.request, presentView(this.replica, query, time), time);
    this.metrics.decided(decision);
    return Promise.resolve(decision);
  }
}

export class AuthorizeBatch extends DecisionCall {}

@QueryHandler(AuthorizeBatch)
export class AuthorizeBatchHandler implements IQueryHandler<AuthorizeBatch> {
  constructor(
    private readonly replica: Replica,
    private readonly metrics: Metrics,
  ) {}

  execute(query: AuthorizeBatch): Promise<AuthorizeBatchResponse> {
    const time = now();
    const ledger = presentView(this.replica, query, time);
    const decisions = requestsOf(query).map((request) => authorize(request, ledger, time));
    for (const decision of decisions) this.metrics.decided(decision);
    return Promise.resolve({ decisions });
  }
}

function presentView(
  replica: Replica,
  { caller, isCurrent }: DecisionCall,
  time: Time,
): LedgerView | undefined {
  if (!isCurrent || !replica.isLoaded) return undefined;
  const { state } = replica;
  return {
    sequence: state.sequence,
    standing(installationId, workspaceId) {
      const row = caller.approval(state, installationId, workspaceId);
      return row && state.standingOf(row, time);
    },
  };
}

function requestsOf({ request: { requests } }: AuthorizeBatch): unknown[] {
  if (!Array.isArray(requests)) throw new LedgerError('invalid_request', 'requests must be a list');
  if (requests.length > LIMITS.batchRequests) {
    throw new LedgerError('too_large', `requests may hold at most ${LIMITS.batchRequests} items`);
  }
  return requests;
}
