import { Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { OPERATIONS, writes, type ErrorCode, type Operation, type OperationName } from '#api';
import { isRecord, LedgerError, LIMITS } from '#domain';
import { Authenticator, type Claim } from '../access/authenticator';
import type { Caller } from '../access/caller';
import { requireOperationAllowed, requireRequestAllowed } from '../access/permissions';
import { isHistoryFailure } from '../history/history-errors';
import { LedgerOptions } from '../ledger-options';
import { Metrics } from '../metrics';
import { causeOf } from '../replica/cause-of';
import { Replica } from '../replica/replica';
import { USE_CASES } from '../use-cases';
import { Admission, LANES } from './admission';
import { bind } from './bind';
import type { Call, DecisionCall } from './call';
import { logCall, type Trail } from './call-log';
import type { Inbound } from './inbound';

/** The one way in for every transport: admit, catch up, check the key, validate, dispatch. */
@Injectable()
export class Gateway {
  constructor(
    private readonly options: LedgerOptions,
    private readonly replica: Replica,
    private readonly authenticator: Authenticator,
    private readonly admission: Admission,
    private readonly metrics: Metrics,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  /** Gives the operation's response. Rejects only with a `LedgerError`. */
  async call(name: OperationName, inbound: Inbound): Promise<object> {
    const started = performance.now();
    const trail: Trail = { name, inbound };
    const operation: Operation = OPERATIONS[name];
    const lane = LANES[name];
    let admitted = false;
    let code: ErrorCode | undefined;
    try {
      const claim = this.authenticator.claimOf(inbound.authorization);
      this.admission.enter(lane, inbound.bytes);
      admitted = true;
      let outage: LedgerError | undefined;
      try {
        await this.replica.catchUp();
        this.metrics.caughtUp(performance.now() - started);
      } catch (error) {
        outage = error as LedgerError;
      }
      const call = this.callOf(trail, this.callerOf(trail, claim, outage), outage);
      return await (writes(operation)
        ? this.commands.execute<Call, object>(call)
        : this.queries.execute<Call, object>(call));
    } catch (error) {
      const refusal = this.refusalOf(error, trail);
      code = refusal.code;
      throw refusal;
    } finally {
      if (admitted) this.admission.leave(lane, inbound.bytes);
      this.metrics.called(name, code, performance.now() - started);
      logCall(this.options.logger, trail, code);
    }
  }

  /**
   * For an operation that streams: gives its responses in batches, or rejects before any. The key
   * is checked again, freshly, before each batch. The caller must abort the signal when it is done.
   */
  async open(
    name: OperationName,
    inbound: Inbound & { signal: AbortSignal },
  ): Promise<AsyncIterable<object[]>> {
    const batches = (await this.call(name, inbound)) as AsyncIterable<object[]>;
    this.hold(inbound.signal);
    return this.rechecked({ name, inbound }, batches);
  }

  /** Counts a stream against their limit until the signal aborts. */
  hold(signal: AbortSignal): void {
    if (signal.aborted) return;
    this.admission.enter('streams', 0);
    signal.addEventListener('abort', () => this.admission.leave('streams', 0), { once: true });
  }

  private async *rechecked(
    trail: Trail,
    batches: AsyncIterable<object[]>,
  ): AsyncGenerator<object[]> {
    const claim = this.authenticator.claimOf(trail.inbound.authorization);
    try {
      for await (const batch of batches) {
        await this.replica.catchUp();
        this.callerOf(trail, claim, undefined);
        yield batch;
      }
    } catch (error) {
      throw this.refusalOf(error, trail);
    }
  }

  private callerOf(trail: Trail, claim: Claim, outage: LedgerError | undefined): Caller {
    const operation: Operation = OPERATIONS[trail.name];
    // Whether a minted key is valid is stored state. In an outage, what is known of it may still
    // earn a denial, which tells nothing, but no other answer.
    const uncertain = claim.isRoot ? undefined : outage;
    if (uncertain && operation.effect !== 'decide') throw uncertain;
    try {
      trail.caller = this.authenticator.callerOf(claim, trail.inbound.workspace);
      requireOperationAllowed(operation, trail.caller);
      return trail.caller;
    } catch (error) {
      if (!uncertain && trail.caller && writes(operation))
        trail.request = readForLog(trail.inbound);
      throw uncertain ?? error;
    }
  }

  private callOf(trail: Trail, caller: Caller, outage: LedgerError | undefined): Call {
    const operation: Operation = OPERATIONS[trail.name];
    if (trail.inbound.bytes > LIMITS.requestBytes) {
      throw new LedgerError('too_large', `the request is larger than ${LIMITS.requestBytes} bytes`);
    }
    const request = trail.inbound.read();
    if (!isRecord(request))
      throw new LedgerError('invalid_request', 'the body must be a JSON object');
    trail.request = request;
    const [useCase] = USE_CASES[trail.name];
    let call: Call;
    if (operation.effect === 'decide') {
      const decision = new useCase() as DecisionCall;
      decision.request = request;
      decision.isCurrent = outage === undefined;
      call = decision;
    } else {
      if (!outage) requireRequestAllowed(operation, caller, request, this.replica.state);
      if (caller.key.principal !== undefined && writes(operation))
        request.actor = caller.key.principal;
      call = bind(useCase, request);
      call.isUrgent = LANES[trail.name] === 'restrictions';
      // Metrics matter most in an outage, and need no stored state.
      if (outage && trail.name !== 'getMetrics') throw outage;
    }
    call.caller = caller;
    call.signal = trail.inbound.signal;
    return call;
  }

  private refusalOf(error: unknown, { name, inbound }: Trail): LedgerError {
    if (error instanceof LedgerError) return error;
    if (isHistoryFailure(error)) return this.replica.recover(error);
    // Only the frames are logged: another library's message may hold anything.
    const frames = (error as Error).stack?.split('\n').filter((line) => line.startsWith('    at '));
    const failure = {
      operation: name,
      request_id: inbound.requestId,
      cause: causeOf(error),
      frames,
    };
    this.options.logger.error(failure, 'failed');
    return new LedgerError(
      'internal',
      `the service failed; its log has request ${inbound.requestId}`,
    );
  }
}

/** A refused command is logged with its actor, if the request can be read. */
function readForLog(inbound: Inbound): Record<string, unknown> | undefined {
  try {
    const request = inbound.read();
    return isRecord(request) ? request : undefined;
  } catch {
    return undefined;
  }
}
