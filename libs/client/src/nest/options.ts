import type { AuthorizeRequest } from '../api';
import type { LedgerClientOptions } from '../ledger-client';

/** The digests default to the request's method and URL, and to the handler's name. */
export type PluginIdentity = Pick<
  AuthorizeRequest,
  'installation_id' | 'workspace_id' | 'revision'
> &
  Partial<Pick<AuthorizeRequest, 'request_digest' | 'method_digest'>>;

export interface ApprovalLedgerOptions<Request = unknown> extends LedgerClientOptions {
  /**
   * Which plugin sent this Express or Fastify request, by the host's own authentication.
   * Without an answer the request is denied; what it throws is the request's error.
   */
  readonly identify: (
    request: Request,
  ) => PluginIdentity | undefined | Promise<PluginIdentity | undefined>;
}

export const OPTIONS = Symbol('the options of ApprovalLedgerModule.forRoot()');
