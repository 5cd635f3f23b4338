import { Injectable } from '@nestjs/common';
import { OPERATION_NAMES, OPERATIONS, writes, type Operation, type OperationName } from '#api';
import { LedgerError } from '#domain';

/** How many calls of each kind may be in progress. A flood of one kind leaves the others room. */
export const LANE_CAPACITY = {
  decisions: 8192,
  commands: 2048,
  restrictions: 2048,
  reads: 1024,
  streams: 1024,
};

export type Lane = keyof typeof LANE_CAPACITY;

/** A call counts once more for each this many bytes of request, which bounds memory too. */
const BYTES_PER_CALL = 4096;

export const LANES = Object.fromEntries(
  OPERATION_NAMES.map((name) => [name, laneOf(OPERATIONS[name])]),
) as Record<OperationName, Lane>;

function laneOf(operation: Operation): Lane {
  if (operation.format === 'sse' || operation.format === 'lines') return 'streams';
  if (operation.scopes.join() === 'authorize') return 'decisions';
  if (!writes(operation)) return 'reads';
  // Uninstalling a plugin or revoking a key is as urgent as revoking an approval.
  return operation.effect === 'restrict' || /\/(tombstone|revoke)$/.test(operation.path)
    ? 'restrictions'
    : 'commands';
}

@Injectable()
export class Admission {
  readonly used: Record<Lane, number> = {
    decisions: 0,
    commands: 0,
    restrictions: 0,
    reads: 0,
    streams: 0,
  };

  /** Throws `overloaded` at once if the lane is full. Otherwise the caller must `leave`. */
  enter(lane: Lane, bytes: number): void {
    if (this.used[lane] >= LANE_CAPACITY[lane]) {
      throw new LedgerError(
        'overloaded',
        `too many ${lane} are in progress; send it again shortly`,
      );
    }
    this.used[lane] += weightOf(bytes);
  }

  leave(lane: Lane, bytes: number): void {
    this.used[lane] -= weightOf(bytes);
  }
}

function weightOf(bytes: number): number {
  return 1 + Math.floor(bytes / BYTES_PER_CALL);
}
