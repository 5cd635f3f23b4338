import { hash } from 'node:crypto';
import { ERRORS } from '#api';
import { LedgerError, LIMITS, type Facts, type LedgerState, type Time } from '#domain';
import { codec } from '../codec/event-codec';
import { fieldsOf } from '../gateway/field';
import { subjectsOf } from '../history/terms';
import type { Follower } from '../replica/follower';
import { unavailable } from '../replica/replica';
import type { Command } from './command';
import type { Outcome, Plan } from './plan';

const RANKS = Object.keys(ERRORS);

/** One command on its way to the store. */
export class Attempt {
  private readonly inputDigest: string;

  constructor(
    readonly command: Command,
    readonly plan: Plan,
  ) {
    this.inputDigest = digestOf(command, plan.name);
  }

  /** The first answer, if the command was stored before. Throws if its audit id names another. */
  replay(live: Follower, now: Time): Outcome | undefined {
    const earlier = this.namesakes(live);
    if (earlier.length === 0) return undefined;
    const same = earlier.findLast(({ event }) => event.input_digest === this.inputDigest);
    if (same?.event.type === 'install' && same.event.workspace_id !== undefined) {
      // A page of the store ended between a workspace's install and the grant stored with it.
      throw unavailable('the command is stored, and still being read; send it again');
    }
    if (same) return { ...same, replayed: true };
    try {
      this.plan.decide(live.state, now);
    } catch (error) {
      const outranks =
        error instanceof LedgerError &&
        RANKS.indexOf(error.code) < RANKS.indexOf('audit_id_conflict');
      if (outranks) throw error;
    }
    throw new LedgerError(
      'audit_id_conflict',
      'this audit_id already names a command with other inputs',
    );
  }

  /** The lines to append after `version` in the stream. Throws if the rules refuse the command. */
  decide(state: LedgerState, version: number, observed_at: Time): Buffer[] {
    const { audit_id, actor, reason, caller } = this.command;
    const decided: Facts[] = [this.plan.decide(state, observed_at)].flat();
    const entries = decided.map((facts, index) => {
      const envelope = {
        stream: this.plan.stream,
        stream_version: version + index + 1,
        observed_at,
        audit_id,
        actor,
        reason,
        credential: caller.credential,
        input_digest: this.inputDigest,
      };
      return Buffer.from(codec.encode(Object.assign(envelope, facts)));
    });
    if (sizeOf(entries) > LIMITS.eventBytes) {
      throw new LedgerError(
        'too_large',
        `its event would be larger than ${LIMITS.eventBytes} bytes`,
      );
    }
    return entries;
  }

  /** Finds the entries, which end at `version`, in the ledger, if these very ones were stored. */
  storedAs(live: Follower, entries: readonly Buffer[], version: number): Outcome | undefined {
    const last = entries.at(-1)?.toString();
    const head = live.state.headOf(this.plan.stream);
    if (head.version < version) return undefined;
    // An append's events lie side by side, so a search is needed only after a later append.
    const likely = live.history.numbered(head.sequence - (head.version - version));
    const stored =
      likely.line === last ? likely : this.namesakes(live).find(({ line }) => line === last);
    return stored && { ...stored, replayed: false };
  }

  private namesakes({ history, auditIds }: Follower) {
    const { stream, workspaceId } = this.plan;
    const { audit_id, caller } = this.command;
    if (!auditIds.mayHold(audit_id)) return [];
    return history
      .commandsNamed({ stream, audit_id }, workspaceId)
      .filter(({ event }) => !caller.confined || subjectsOf(event).workspace_id === workspaceId);
  }
}

export function sizeOf(entries: readonly Buffer[]): number {
  return entries.reduce((size, entry) => size + entry.length, 0);
}

/**
 * Part of the storage format, since a retry is recognised for ever. Absent and false fields are
 * left out, so that a command can gain an optional field.
 */
function digestOf(command: Command, name: string): string {
  const values = command as unknown as Record<string, unknown>;
  const inputs = [...fieldsOf(command.constructor).keys()]
    .filter((field) => values[field] !== undefined && values[field] !== false)
    .sort()
    .map((field) => [field, values[field]]);
  return hash('sha256', JSON.stringify([name, inputs]), 'base64url');
}
