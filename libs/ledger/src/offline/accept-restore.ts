import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { canonicalList, isId, isReason, LedgerState, RESTORES_STREAM } from '#domain';
import type { EventStore } from '#event-store';
import { parseCheckpoint } from '#merkle-log';
import { now } from '../clock';
import { codec } from '../codec/event-codec';
import { projectionsPath } from '../history/history-directory';
import { evolve, requireWhole } from '../replica/follower';
import { checkpointPath } from '../replica/kept-checkpoint';
import { LedgerReader, newOrigin } from '../replica/ledger-reader';

export interface Acceptance {
  /** What checkpoints carry from now on. */
  readonly origin: string;
  /** The ledger's length, with the event that records the acceptance. */
  readonly sequence: number;
  /** False if another replica's operator had accepted this restore already. */
  readonly recorded: boolean;
  /** How many events this replica's last checkpoint covered. */
  readonly abandonedSize?: number;
}

/**
 * Records that the operator takes the store as it is. Checkpoints get a new origin, so that no two
 * histories are ever signed under one.
 */
export async function acceptRestore(
  store: EventStore,
  dataDirectory: string,
  { actor, reason }: { actor: string; reason: string },
): Promise<Acceptance> {
  if (!isId(actor) || !isReason(reason))
    throw new Error('the actor and the reason must each be 1 to 1,024 bytes of text');
  const state = new LedgerState();
  const reader = new LedgerReader(store);
  await reader.readToEnd((entries) => {
    for (const entry of entries) evolve(state, entry);
    return undefined;
  });
  requireWhole(reader.position);
  const kept = keptCheckpoint(dataDirectory);
  const current = reader.position.origin;
  if (kept && current && state.retiredOrigins.has(kept.origin)) {
    return { origin: current, sequence: state.sequence, recorded: false };
  }

  const origin = newOrigin();
  const expectedVersion = state.headOf(RESTORES_STREAM).version;
  const line = codec.encode({
    type: 'accept_restore',
    stream: RESTORES_STREAM,
    stream_version: expectedVersion + 1,
    observed_at: now(),
    audit_id: randomUUID(),
    actor,
    reason,
    credential: { id: 'operator', name: 'operator' },
    input_digest: '',
    origin,
    retired_origins: canonicalList([current, kept?.origin].filter((old) => old !== undefined)),
    abandoned_checkpoint: kept?.note ?? null,
  });
  const outcome = await store.append({
    stream: RESTORES_STREAM,
    expectedVersion,
    entries: [Buffer.from(line)],
  });
  if (outcome === 'conflict')
    throw new Error('another restore was accepted at the same moment; start the service');
  rmSync(projectionsPath(dataDirectory), { recursive: true, force: true });
  rmSync(checkpointPath(dataDirectory), { force: true });
  return { origin, sequence: state.sequence + 1, recorded: true, abandonedSize: kept?.size };
}

/** One that cannot be read binds nothing, and is given up with the rest. */
function keptCheckpoint(dataDirectory: string) {
  const path = checkpointPath(dataDirectory);
  if (!existsSync(path)) return undefined;
  const note = readFileSync(path, 'utf8');
  try {
    return { ...parseCheckpoint(note), note };
  } catch {
    return undefined;
  }
}
