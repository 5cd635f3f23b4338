import { hash, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { SCOPES, WORKSPACE_HEADER } from '#api';
import { isId, LedgerError, type KeyGrant } from '#domain';
import { now } from '../clock';
import { LedgerOptions } from '../ledger-options';
import { Replica } from '../replica/replica';
import { Caller } from './caller';
import { OwnershipPolicy } from './ownership-policy';

export const ROOT_KEY: KeyGrant = {
  key_id: 'root',
  name: 'root',
  scopes: SCOPES,
  expires_at: null,
};

const MINTED_PREFIX = 'alk_';

export function mintToken(): { token: string; hash: string } {
  const token = MINTED_PREFIX + randomBytes(32).toString('base64url');
  return { token, hash: hashOf(token) };
}

/** A token that is the root's, or that could be a minted key's. */
export interface Claim {
  readonly isRoot: boolean;
  readonly tokenHash: string;
}

/** Tokens are only ever compared by hash, so timing tells nothing about them. */
@Injectable()
export class Authenticator {
  private readonly rootHashes: readonly string[];

  constructor(
    options: LedgerOptions,
    private readonly replica: Replica,
    private readonly ownership: OwnershipPolicy,
  ) {
    this.rootHashes = options.rootTokens.map(hashOf);
  }

  /** Refuses what no state of the ledger could make valid, before any work is done for it. */
  claimOf(authorization: string | undefined): Claim {
    if (authorization?.slice(0, 7).toLowerCase() !== 'bearer ') {
      throw new LedgerError('unauthenticated', 'send the header "Authorization: Bearer <token>"');
    }
    const token = authorization.slice(7).trim();
    const tokenHash = hashOf(token);
    const isRoot = this.rootHashes.includes(tokenHash);
    if (!isRoot && !token.startsWith(MINTED_PREFIX)) throw invalidToken();
    return { isRoot, tokenHash };
  }

  /** Judges by the state as it stands, so call it after catching up. */
  callerOf({ isRoot, tokenHash }: Claim, workspaceHeader: string | undefined): Caller {
    const key = isRoot ? ROOT_KEY : this.mintedKey(tokenHash);
    const asked = workspaceHeader === undefined ? undefined : decodeWorkspace(workspaceHeader);
    if (asked !== undefined && (key.workspace_id ?? asked) !== asked) {
      throw new LedgerError('forbidden', 'the key is bound to another workspace');
    }
    return new Caller(key, key.workspace_id ?? asked, this.ownership);
  }

  private mintedKey(tokenHash: string): KeyGrant {
    const key = this.replica.state.keys.byTokenHash.get(tokenHash);
    if (key?.revoked_at !== null || (key.expires_at !== null && key.expires_at <= now())) {
      throw invalidToken();
    }
    return key;
  }
}

function decodeWorkspace(header: string): string {
  try {
    const workspaceId = decodeURIComponent(header);
    if (isId(workspaceId)) return workspaceId;
  } catch {
    // Refused below.
  }
  throw new LedgerError(
    'invalid_request',
    `${WORKSPACE_HEADER} must be a percent-encoded workspace id`,
  );
}

function hashOf(token: string): string {
  return hash('sha256', token, 'hex');
}

function invalidToken(): LedgerError {
  return new LedgerError('unauthenticated', 'the token is unknown, revoked or expired');
}
