import { hash } from 'node:crypto';

// RFC 6962's three recursive definitions, sharing nothing with the tree under test.

function halves(lines: string[]): [string[], string[]] {
  const split = 2 ** (Math.ceil(Math.log2(lines.length)) - 1);
  return [lines.slice(0, split), lines.slice(split)];
}

/** In base64, as are the proofs. */
export function rootOf(lines: string[]): string {
  if (lines.length < 2) return hash('sha256', lines.map((line) => `\0${line}`).join(), 'base64');
  const children = halves(lines).map((half) => Buffer.from(rootOf(half), 'base64'));
  return hash('sha256', Buffer.concat([Buffer.of(1), ...children]), 'base64');
}

export function inclusionOf(index: number, lines: string[]): string[] {
  if (lines.length === 1) return [];
  const [left, right] = halves(lines);
  return index < left.length
    ? [...inclusionOf(index, left), rootOf(right)]
    : [...inclusionOf(index - left.length, right), rootOf(left)];
}

export function consistencyOf(from: number, lines: string[], isOldRoot = true): string[] {
  if (from === lines.length) return isOldRoot ? [] : [rootOf(lines)];
  const [left, right] = halves(lines);
  return from <= left.length
    ? [...consistencyOf(from, left, isOldRoot), rootOf(right)]
    : [...consistencyOf(from - left.length, right, false), rootOf(left)];
}

export function linesOf(log: string): string[] {
  return log.split('\n').slice(0, -1);
}
