import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { verifierKeyOf } from '#merkle-log';
import type { GetCheckpointResponse, GetVerifierKeyResponse } from '#api';
import { Call } from '../gateway/call';
import { LedgerOptions } from '../ledger-options';
import { causeOf } from '../replica/cause-of';
import { KeptCheckpoint } from '../replica/kept-checkpoint';
import { Replica, unavailable } from '../replica/replica';

export class GetCheckpoint extends Call {}

@QueryHandler(GetCheckpoint)
export class GetCheckpointHandler implements IQueryHandler<GetCheckpoint> {
  constructor(
    private readonly replica: Replica,
    private readonly kept: KeptCheckpoint,
  ) {}

  execute(): Promise<GetCheckpointResponse> {
    const { checkpoint } = this.replica.live;
    try {
      // It is kept first, so that this replica never signs a different history of the same size.
      return Promise.resolve({ checkpoint: this.kept.keep(checkpoint) });
    } catch (error) {
      throw unavailable(`the checkpoint cannot be saved: ${causeOf(error)}`);
    }
  }
}

export class GetVerifierKey extends Call {}

@QueryHandler(GetVerifierKey)
export class GetVerifierKeyHandler implements IQueryHandler<GetVerifierKey> {
  constructor(
    private readonly replica: Replica,
    private readonly options: LedgerOptions,
  ) {}

  execute(): Promise<GetVerifierKeyResponse> {
    const { origin } = this.replica.live.checkpoint;
    return Promise.resolve({ verifier_key: verifierKeyOf(origin, this.options.signingKey) });
  }
}
