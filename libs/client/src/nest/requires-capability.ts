import type { IncomingMessage } from 'node:http';
import {
  createParamDecorator,
  Inject,
  Logger,
  mixin,
  UseGuards,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import type { Receipt } from '../api';
import { LedgerClient } from '../ledger-client';
import { CapabilityDenied } from './capability-denied';
import { OPTIONS, type ApprovalLedgerOptions } from './options';

export type CapabilityId = `host.v2.${'read' | 'write'}:${string}`;

/** A digest may have 4,096 bytes, and no UTF-16 unit is more than three. */
const DIGEST_CHARACTERS = 1024;

const logger = new Logger('ApprovalLedger');
const receiptsOf = new WeakMap<object, Receipt[]>();

/** A handler's parameter: one `Receipt` for each capability required of it, the class's first. */
export const Receipts = createParamDecorator(
  (_, context) => receiptsOf.get(context.switchToHttp().getRequest()) ?? [],
);

/**
 * Guards an HTTP handler, or all of a controller's: the ledger must allow every capability.
 * Each use adds a guard of its own, so no requirement can replace another.
 */
export function RequiresCapability(
  ...capabilityIds: [CapabilityId, ...CapabilityId[]]
): ClassDecorator & MethodDecorator {
  if (capabilityIds.length === 0) throw new TypeError('@RequiresCapability needs a capability');

  // Nest's own classes are not injected, as the host's copy of Nest may not be this one.
  class CapabilityGuard implements CanActivate {
    constructor(
      @Inject(OPTIONS) private readonly options: ApprovalLedgerOptions,
      @Inject(LedgerClient) private readonly client: LedgerClient,
    ) {}

    async canActivate(context: ExecutionContext): Promise<boolean> {
      if (context.getType() !== 'http') return false;
      const request = context.switchToHttp().getRequest<IncomingMessage>();
      const plugin = await this.options.identify(request);
      if (!plugin) return false;
      const {
        installation_id,
        workspace_id,
        revision,
        request_digest = [request.method, request.url].join(' ').slice(0, DIGEST_CHARACTERS),
        method_digest = `${context.getClass().name}.${context.getHandler().name}`,
      } = plugin;
      const question = { installation_id, workspace_id, revision, request_digest, method_digest };
      const receipts = await Promise.all(
        capabilityIds.map(async (capability_id) => {
          const verdict = await this.client.authorize({ ...question, capability_id });
          if (verdict.allowed) return verdict.receipt;
          if ('error' in verdict) logger.warn(`denied ${capability_id}: ${verdict.error.message}`);
          throw new CapabilityDenied(capability_id, verdict);
        }),
      );
      receiptsOf.set(request, [...(receiptsOf.get(request) ?? []), ...receipts]);
      return true;
    }
  }

  return UseGuards(mixin(CapabilityGuard));
}
