import { BrokenLedgerError } from '../errors';
import type { CreateKeyFacts, Numbered, RevokeKeyFacts } from '../events';
import type { KeyRow } from './records';

export class Keys {
  readonly all: KeyRow[] = [];
  readonly byId = new Map<string, KeyRow>();
  readonly byTokenHash = new Map<string, KeyRow>();

  /** The key that a stored event names. */
  named(keyId: string): KeyRow {
    const key = this.byId.get(keyId);
    if (!key) throw new BrokenLedgerError('it names a key that was never made');
    return key;
  }

  evolve({ sequence, event }: Numbered<CreateKeyFacts | RevokeKeyFacts>): void {
    if (event.type === 'create_key') {
      const key = {
        ...event.key,
        created_by: event.credential.id,
        created_at: event.observed_at,
        revoked_at: null,
        first_sequence: sequence,
      };
      this.all.push(key);
      this.byId.set(key.key_id, key);
      this.byTokenHash.set(event.token_hash, key);
      return;
    }
    this.named(event.key_id).revoked_at = event.observed_at;
  }
}
