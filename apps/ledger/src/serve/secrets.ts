import { createPrivateKey, generateKeyPairSync, randomBytes, type KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeDurably } from '#ledger';
import { readTextFile } from '../read-text-file';
import type { ServeSettings } from './settings';

const TOKEN = /^[!-~]{32,}$/;

export function requireSharedSecrets({ store, token, signingKeyFile }: ServeSettings): void {
  if (store !== undefined && (token === undefined || signingKeyFile === undefined)) {
    throw new Error(
      'with LEDGER_STORE, set LEDGER_TOKEN and LEDGER_SIGNING_KEY_FILE, so that all replicas share ' +
        'them. Make them with "openssl rand -hex 32" and "openssl genpkey -algorithm ed25519"',
    );
  }
}

export function rootTokensOf({ token, tokenPrevious, dataDir }: ServeSettings): string[] {
  const newToken = (): string => `${randomBytes(32).toString('base64url')}\n`;
  const current = token ?? readTextFile(madeOnce(join(dataDir, 'token'), newToken), 'the token');
  const tokens = [checked(current, token === undefined ? 'the token file' : 'LEDGER_TOKEN')];
  if (tokenPrevious !== undefined) tokens.push(checked(tokenPrevious, 'LEDGER_TOKEN_PREVIOUS'));
  return tokens;
}

export function signingKeyOf({ signingKeyFile, dataDir }: ServeSettings): KeyObject {
  const newKey = (): string =>
    generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  const path = signingKeyFile ?? madeOnce(join(dataDir, 'signing-key'), newKey);
  const pem = readTextFile(path, 'the signing key');
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // Refused below, without OpenSSL's words.
  }
  throw new Error(
    `the signing key ${path} is not an unencrypted Ed25519 key in PKCS#8 PEM, as ` +
      '"openssl genpkey -algorithm ed25519" writes it',
  );
}

function madeOnce(path: string, make: () => string): string {
  if (!existsSync(path)) writeDurably(path, make());
  return path;
}

function checked(token: string, source: string): string {
  if (TOKEN.test(token.trim())) return token.trim();
  throw new Error(`${source} must be at least 32 characters of visible ASCII, with no spaces`);
}
