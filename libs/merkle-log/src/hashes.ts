import { hash } from 'node:crypto';

export const HASH_BYTES = 32;

/** The root of the tree with no leaves. */
export const EMPTY_ROOT = sha256('');

/** RFC 6962: SHA-256(0x00 ‖ entry), with the entry as UTF-8. */
export function leafHash(entry: string): Buffer {
  return sha256(`\0${entry}`);
}

const NODE_PREFIX = Buffer.of(1);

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
function sha256(data: string | Buffer): Buffer {
  return Buffer.from(hash('sha256', data, 'binary'), 'binary');
}
