import { rootOf } from './hashes';

/** Gives the root of the perfect subtree of 2^level leaves that ends after `end` leaves. */
export type NodeSource = (level: number, end: number) => Buffer;

/** The roots of the perfect subtrees that cover leaves [start, end), the largest first. */
export function subtreesOf(nodes: NodeSource, start: number, end: number): Buffer[] {
  if (start === end) return [];
  const level = floorLog2(end - start);
  const next = start + 2 ** level;
  return [nodes(level, next), ...subtreesOf(nodes, next, end)];
}

/** RFC 6962's MTH(D[start:end]). */
export function treeHash(nodes: NodeSource, start: number, end: number): Buffer {
  return rootOf(subtreesOf(nodes, start, end));
}

/** RFC 6962's PATH(index, D[size]), from the leaf upward. */
export function inclusionProof(nodes: NodeSource, index: number, size: number): Buffer[] {
  if (index < 0 || index >= size) throw new RangeError(`no leaf ${index} in a tree of ${size}`);
  const path = (start: number, end: number): Buffer[] => {
    if (end - start === 1) return [];
    const middle = splitOf(start, end);
    return index < middle
      ? [...path(start, middle), treeHash(nodes, middle, end)]
      : [...path(middle, end), treeHash(nodes, start, middle)];
  };
  return path(0, size);
}

/** RFC 6962's PROOF(from, D[to]). The empty tree is a prefix of any, and needs no proof. */
export function consistencyProof(nodes: NodeSource, from: number, to: number): Buffer[] {
  if (from < 0 || from > to) throw new RangeError(`a tree of ${from} is no prefix of ${to}`);
  const subproof = (start: number, end: number): Buffer[] => {
    if (end === from) return start === 0 ? [] : [treeHash(nodes, start, end)];
    const middle = splitOf(start, end);
    return from <= middle
      ? [...subproof(start, middle), treeHash(nodes, middle, end)]
      : [...subproof(middle, end), treeHash(nodes, start, middle)];
  };
  return from === 0 ? [] : subproof(0, to);
}

/** A range splits after the largest power of two below its length. */
export function splitOf(start: number, end: number): number {
  return start + 2 ** floorLog2(end - start - 1);
}

// Math.log2 rounds up just below large powers of two, and bit operations stop at 32 bits.
function floorLog2(value: number): number {
  return value.toString(2).length - 1;
}
