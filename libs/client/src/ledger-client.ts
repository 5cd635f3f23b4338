import { randomUUID } from 'node:crypto';
import {
  OPERATIONS,
  type AuthorizeRequest,
  type Event,
  type OperationName,
  type ReadLogRequest,
  type RequestOf,
  type ResponseOf,
  type WatchEventsRequest,
  type WatchEventsResponse,
} from './api';
import { Connection, type ConnectionOptions } from './connection';
import { DecisionBatcher, type Verdict } from './decision-batcher';
import { LedgerRefusal, LedgerUnreachable } from './errors';
import { logFeed, watchFeed } from './feeds';
import { backOff } from './retry';

export interface LedgerClientOptions extends ConnectionOptions {
  /** After this, `authorize` denies. 2,000 by default. */
  readonly decisionTimeoutMs?: number;
  /** The longest silence in one attempt at any other call. 10,000 by default. */
  readonly timeoutMs?: number;
  /** How often a call is sent again after no answer, `overloaded` or `ledger_unavailable`. 4 by default. */
  readonly retries?: number;
}

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** Such as `traceparent` and `x-request-id`, which reach the ledger's log. */
  readonly headers?: Readonly<Record<string, string>>;
}

export type UnaryName = Exclude<OperationName, 'watchEvents' | 'readLog'>;

type ListName = {
  [Name in UnaryName]: 'cursor' extends keyof RequestOf<Name>
    ? 'items' extends keyof ResponseOf<Name>
      ? Name
      : never
    : never;
}[UnaryName];

/** A command without an `audit_id` gets a random one, which its retries share. */
export type Input<Name extends OperationName> =
  RequestOf<Name> extends { audit_id: string }
    ? Omit<RequestOf<Name>, 'audit_id'> & { audit_id?: string }
    : RequestOf<Name>;

type Arguments<Name extends OperationName> =
  Partial<Input<Name>> extends Input<Name>
    ? [request?: Input<Name>, options?: CallOptions]
    : [request: Input<Name>, options?: CallOptions];

/** Calls reject with `LedgerRefusal` or `LedgerUnreachable`, except `authorize`, which denies. */
export class LedgerClient implements Record<OperationName, unknown> {
  private readonly connection: Connection;
  private readonly batcher: DecisionBatcher;
  private readonly patience: { readonly timeoutMs: number; readonly retries: number };

  constructor(options: LedgerClientOptions) {
    const { decisionTimeoutMs = 2000, timeoutMs = 10_000, retries = 4 } = options;
    this.connection = new Connection(options);
    this.batcher = new DecisionBatcher(this.connection, decisionTimeoutMs);
    this.patience = { timeoutMs, retries };
  }

  /** Never rejects: without a decision in time, it denies. Concurrent checks share a request. */
  authorize(request: AuthorizeRequest): Promise<Verdict> {
    return this.batcher.decide(request);
  }

  readonly authorizeBatch = this.method('authorizeBatch');
  readonly resolve = this.method('resolve');
  readonly explain = this.method('explain');

  readonly install = this.method('install');
  readonly upgrade = this.method('upgrade');
  readonly disable = this.method('disable');
  readonly enable = this.method('enable');
  readonly tombstone = this.method('tombstone');
  readonly getInstallation = this.method('getInstallation');
  readonly listInstallations = this.method('listInstallations');
  readonly installations = this.everyItem('listInstallations');

  readonly grant = this.method('grant');
  readonly narrow = this.method('narrow');
  readonly revoke = this.method('revoke');
  readonly upgradeReview = this.method('upgradeReview');
  readonly getApproval = this.method('getApproval');
  readonly listApprovals = this.method('listApprovals');
  readonly approvals = this.everyItem('listApprovals');

  readonly listEvents = this.method('listEvents');
  readonly events = this.everyItem('listEvents');
  readonly exportEvents = this.method('exportEvents');
  readonly getCheckpoint = this.method('getCheckpoint');
  readonly getVerifierKey = this.method('getVerifierKey');
  readonly proveInclusion = this.method('proveInclusion');
  readonly proveConsistency = this.method('proveConsistency');

  readonly createWorkspace = this.method('createWorkspace');
  readonly getWorkspace = this.method('getWorkspace');
  readonly installInWorkspace = this.method('installInWorkspace');
  readonly listWorkspaceInstallations = this.method('listWorkspaceInstallations');
  readonly workspaceInstallations = this.everyItem('listWorkspaceInstallations');
  readonly publishRelease = this.method('publishRelease');
  readonly disableRelease = this.method('disableRelease');
  readonly listReleases = this.method('listReleases');
  readonly releases = this.everyItem('listReleases');

  readonly getCaller = this.method('getCaller');
  readonly createKey = this.method('createKey');
  readonly revokeKey = this.method('revokeKey');
  readonly listKeys = this.method('listKeys');
  readonly keys = this.everyItem('listKeys');
  readonly listProjections = this.method('listProjections');
  readonly rebuildProjection = this.method('rebuildProjection');
  readonly getMetrics = this.method('getMetrics');

  /** Events, and heartbeats that tell how far the feed has come. It reconnects by itself. */
  watchEvents(
    request: WatchEventsRequest = {},
    options?: CallOptions,
  ): AsyncGenerator<WatchEventsResponse> {
    return watchFeed(this.connection, request, this.termsOf(options));
  }

  /** Each event once, in order, until the loop is left or the signal aborts. */
  async *watch(request?: WatchEventsRequest, options?: CallOptions): AsyncGenerator<Event> {
    for await (const { event } of this.watchEvents(request, options)) if (event) yield event;
  }

  /** The stored lines, without their newlines, several at a time. */
  readLog(request: ReadLogRequest = {}, options?: CallOptions): AsyncGenerator<string[]> {
    return logFeed(this.connection, request, this.termsOf(options));
  }

  /** Any operation that does not stream, by its `operationId`. */
  async call<Name extends UnaryName>(
    name: Name,
    ...[input, options]: Arguments<Name>
  ): Promise<ResponseOf<Name>> {
    const request = { ...input } as { audit_id?: string };
    const isCommand = 'audit_id' in OPERATIONS[name].example;
    if (isCommand) request.audit_id ??= randomUUID();
    const { retries, ...terms } = this.termsOf(options);
    for (let failures = 1; ; failures++) {
      try {
        return (await this.connection.call({
          name,
          request,
          ...terms,
        })) as ResponseOf<Name>;
      } catch (error) {
        if (isCommand && (error instanceof LedgerUnreachable || error instanceof LedgerRefusal))
          error.auditId = request.audit_id;
        await backOff(error, failures, retries, options?.signal);
      }
    }
  }

  /** The running ledger's own OpenAPI document. */
  openApiDocument(): Promise<unknown> {
    const { timeoutMs } = this.patience;
    return this.connection.call({ name: 'openApiDocument', request: {}, timeoutMs });
  }

  /** Fails all calls and feeds from now on. Optional, as an idle client keeps no process alive. */
  close(): void {
    this.connection.close();
  }

  /** Read by name, since a spread would lose the signal of an `AbortController` given as options. */
  private termsOf({ signal, headers }: CallOptions = {}) {
    return { ...this.patience, signal, headers };
  }

  private method<Name extends UnaryName>(
    name: Name,
  ): (...args: Arguments<Name>) => Promise<ResponseOf<Name>> {
    return (...args) => this.call(name, ...args);
  }

  private everyItem<Name extends ListName>(
    name: Name,
  ): (...args: Arguments<Name>) => AsyncGenerator<ResponseOf<Name>['items'][number]> {
    const pageOf = this.method(name);
    return async function* (...[request, options]) {
      let page: object = { limit: 1000, ...request };
      for (;;) {
        const { items, next_cursor } = await pageOf(...([page, options] as Arguments<Name>));
        yield* items;
        if (next_cursor === undefined) return;
        page = { ...page, cursor: next_cursor };
      }
    };
  }
}
