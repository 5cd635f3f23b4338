import { LedgerError } from '../errors';
import type { CreateKeyFacts, KeyGrant, RevokeKeyFacts } from '../events';
import type { Keys } from '../state/keys';
import type { Time } from '../time';
import { requireFuture, requireState } from './guards';

export type Authority = Pick<KeyGrant, 'scopes' | 'expires_at'>;

/** A key mints nothing wider or longer-lived than itself. */
export function requireWithin(key: Authority, minter: Authority): void {
  const wider = key.scopes.find((scope) => !minter.scopes.includes(scope));
  if (wider)
    throw new LedgerError('forbidden', `this key lacks the scope ${wider}, so cannot give it`);
  if (
    minter.expires_at !== null &&
    (key.expires_at === null || key.expires_at > minter.expires_at)
  ) {
    throw new LedgerError(
      'forbidden',
      `expires_at must be given, and no later than this key's own, ${minter.expires_at}`,
    );
  }
}

export function decideCreateKey(key: KeyGrant, token_hash: string, now: Time): CreateKeyFacts {
  requireFuture(key.expires_at, now);
  return { type: 'create_key', key, token_hash };
}

export function decideRevokeKey(keys: Keys, key_id: string): RevokeKeyFacts {
  const key = keys.byId.get(key_id);
  if (!key) throw new LedgerError('key_not_found', 'no key has this key_id');
  requireState(key.revoked_at === null, 'the key is already revoked');
  return { type: 'revoke_key', key_id };
}
