import { hash } from 'node:crypto';

export const HASH_BYTES = 32;

/** The root of the tree with no leaves. */
export const EMPTY_ROOT = sha256('');

/** Reused, so its first byte is always 0. */
const leafInput = new Uint8Array(4096);
const NODE_PREFIX = Buffer.of(1);

/** RFC 6962: SHA-256(0x00 ‖ entry), with text as UTF-8. */
export function leafHash(entry: string | Uint8Array): Buffer {
  const bytes = typeof entry === 'string' ? Buffer.from(entry) : entry;
  const size = 1 + bytes.length;
  const input = size <= leafInput.length ? leafInput.subarray(0, size) : new Uint8Array(size);
  input.set(bytes, 1);
  return sha256(input);
}

/** RFC 6962: SHA-256(0x01 ‖ left ‖ right). */
export function nodeHash(left: Buffer, right: Buffer): Buffer {
  return sha256(Buffer.concat([NODE_PREFIX, left, right]));
}

/** The root over perfect subtrees that lie side by side, the largest first. */
export function rootOf(subtrees: readonly Buffer[]): Buffer {
  if (subtrees.length === 0) return EMPTY_ROOT;
  return subtrees.reduceRight((right, left) => nodeHash(left, right));
}

/** By way of a string the result comes from Buffer's pool, which is twice as fast as its own memory. */
function sha256(data: string | Uint8Array): Buffer {
  return Buffer.from(hash('sha256', data, 'binary'), 'binary');
}
