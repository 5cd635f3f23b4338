import { createPublicKey, hash, sign, verify, type KeyObject } from 'node:crypto';
import { HASH_BYTES } from './hashes';
import type { TreeHead } from './verify';

/** The body of a C2SP `tlog-checkpoint`. */
export interface Checkpoint extends TreeHead {
  readonly origin: string;
}

export class CheckpointError extends Error {
  override readonly name = 'CheckpointError';
}

const ED25519 = Buffer.of(1);
const KEY_ID_BYTES = 4;
const SIGNATURE_LINE = /^— (\S+) ([A-Za-z0-9+/]+={0,2})$/;

/** The checkpoint as a C2SP signed note. The key's name is the origin. */
export function signCheckpoint(checkpoint: Checkpoint, privateKey: KeyObject): string {
  const { origin, size, root } = checkpoint;
  const text = `${origin}\n${size}\n${root.toString('base64')}\n`;
  const signature = sign(null, Buffer.from(text), privateKey);
  const id = keyId(origin, typedPublicKey(privateKey));
  return `${text}\n— ${origin} ${Buffer.concat([id, signature]).toString('base64')}\n`;
}

/** `name+hex(key id)+base64(0x01 ‖ public key)`: all that a verifier needs. */
export function verifierKeyOf(origin: string, privateKey: KeyObject): string {
  const key = typedPublicKey(privateKey);
  return `${origin}+${keyId(origin, key).toString('hex')}+${key.toString('base64')}`;
}

/** Reads a signed note without checking who signed it. */
export function parseCheckpoint(note: string): Checkpoint {
  const [origin = '', size = '', encodedRoot = ''] = splitNote(note).text.split('\n');
  const root = Buffer.from(encodedRoot, 'base64');
  if (!/^[^\s+\p{Cc}]+$/u.test(origin)) throw new CheckpointError('line 1 is not an origin');
  if (!/^(0|[1-9]\d{0,14})$/.test(size)) throw new CheckpointError('line 2 is not a tree size');
  if (root.length !== HASH_BYTES || root.toString('base64') !== encodedRoot) {
    throw new CheckpointError('line 3 is not a SHA-256 root in base64');
  }
  return { origin, size: Number(size), root };
}

/** Reads a signed note, and throws unless the verifier key signed it. Cosignatures are ignored. */
export function openCheckpoint(note: string, verifierKey: string): Checkpoint {
  const { name, id, publicKey } = parseVerifierKey(verifierKey);
  const checkpoint = parseCheckpoint(note);
  const { text, signatures } = splitNote(note);
  const own = signatures.find(
    (signature) => signature.name === name && signature.bytes.subarray(0, KEY_ID_BYTES).equals(id),
  );
  if (!own || checkpoint.origin !== name) {
    throw new CheckpointError('it was not signed with this key: the origin or the key differs');
  }
  if (!verify(null, Buffer.from(text), publicKey, own.bytes.subarray(KEY_ID_BYTES))) {
    throw new CheckpointError('its signature does not match: it was changed after signing');
  }
  return checkpoint;
}

function splitNote(note: string): { text: string; signatures: { name: string; bytes: Buffer }[] } {
  const blank = note.lastIndexOf('\n\n');
  if (blank < 0 || !note.endsWith('\n')) {
    throw new CheckpointError('it is not a signed note: text, a blank line, then signature lines');
  }
  const signatures = note
    .slice(blank + 2, -1)
    .split('\n')
    .map((line) => {
      const [, name, encoded] = SIGNATURE_LINE.exec(line) ?? [];
      if (!name || !encoded) throw new CheckpointError('a signature line is not "— name base64"');
      return { name, bytes: Buffer.from(encoded, 'base64') };
    });
  return { text: note.slice(0, blank + 1), signatures };
}

function parseVerifierKey(text: string): { name: string; id: Buffer; publicKey: KeyObject } {
  const [, name, id, encoded = ''] = /^([^\s+]+)\+([0-9a-f]{8})\+(\S{44})$/.exec(text) ?? [];
  const key = Buffer.from(encoded, 'base64');
  if (!name || key[0] !== ED25519[0] || keyId(name, key).toString('hex') !== id) {
    throw new CheckpointError('the verifier key is not an Ed25519 key written as name+id+key');
  }
  const jwk = { kty: 'OKP', crv: 'Ed25519', x: key.subarray(1).toString('base64url') };
  return { name, id: keyId(name, key), publicKey: createPublicKey({ key: jwk, format: 'jwk' }) };
}

function typedPublicKey(privateKey: KeyObject): Buffer {
  const { x = '' } = createPublicKey(privateKey).export({ format: 'jwk' });
  return Buffer.concat([ED25519, Buffer.from(x, 'base64url')]);
}

function keyId(name: string, typedKey: Buffer): Buffer {
  const named = Buffer.concat([Buffer.from(`${name}\n`), typedKey]);
  return hash('sha256', named, 'buffer').subarray(0, KEY_ID_BYTES);
}
