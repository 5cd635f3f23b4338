import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { consistencyProof, inclusionProof } from '#merkle-log';
import type { Proof } from '#api';
import { LedgerError } from '#domain';
import { Call } from '../gateway/call';
import { Field, optional } from '../gateway/field';
import { COUNT } from '../gateway/field-rules';
import { Replica } from '../replica/replica';

export class ProveInclusion extends Call {
  @Field(COUNT) sequence!: number;
  @Field(optional(COUNT)) size?: number;
}

@QueryHandler(ProveInclusion)
export class ProveInclusionHandler implements IQueryHandler<ProveInclusion> {
  constructor(private readonly replica: Replica) {}

  execute(query: ProveInclusion): Promise<Proof> {
    const { state, history } = this.replica.live;
    const { sequence, size = state.sequence } = query;
    requireBetween('size', size, 1, state.sequence);
    requireBetween('sequence', sequence, 1, size);
    return proofOf(inclusionProof(history.node, sequence - 1, size));
  }
}

export class ProveConsistency extends Call {
  @Field(COUNT) from!: number;
  @Field(optional(COUNT)) to?: number;
}

@QueryHandler(ProveConsistency)
export class ProveConsistencyHandler implements IQueryHandler<ProveConsistency> {
  constructor(private readonly replica: Replica) {}

  execute(query: ProveConsistency): Promise<Proof> {
    const { state, history } = this.replica.live;
    const { from, to = state.sequence } = query;
    requireBetween('to', to, 0, state.sequence);
    requireBetween('from', from, 0, to);
    return proofOf(consistencyProof(history.node, from, to));
  }
}

function requireBetween(field: string, value: number, least: number, most: number): void {
  if (value < least || value > most)
    throw new LedgerError('invalid_request', `${field} must be from ${least} to ${most}`);
}

function proofOf(hashes: Buffer[]): Promise<Proof> {
  return Promise.resolve({ hashes: hashes.map((hash) => hash.toString('base64')) });
}
