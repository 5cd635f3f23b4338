import { HASH_BYTES, nodeHash } from './hashes';
import { splitOf } from './proofs';

export interface TreeHead {
  readonly size: number;
  readonly root: Buffer;
}

/** Whether `proof` shows `leaf` at `index` in the tree. */
export function verifyInclusion(
  leaf: Buffer,
  index: number,
  tree: TreeHead,
  proof: readonly Buffer[],
): boolean {
  if (!isCount(index) || !isCount(tree.size) || index >= tree.size) return false;
  if (leaf.length !== HASH_BYTES) return false;
  const unused = [...proof];
  const rootOver = (start: number, end: number): Buffer | undefined => {
    if (end - start === 1) return leaf;
    const middle = splitOf(start, end);
    const sibling = unused.pop();
    const own = index < middle ? rootOver(start, middle) : rootOver(middle, end);
    if (!sibling || !own) return undefined;
    return index < middle ? nodeHash(own, sibling) : nodeHash(sibling, own);
  };
  return (rootOver(0, tree.size)?.equals(tree.root) ?? false) && unused.length === 0;
}

/** Whether `proof` shows that `older`, which must not be empty, is a prefix of `newer`. */
export function verifyConsistency(
  older: TreeHead,
  newer: TreeHead,
  proof: readonly Buffer[],
): boolean {
  if (!isCount(older.size) || !isCount(newer.size)) return false;
  if (older.size === 0 || older.size > newer.size) return false;
  const unused = [...proof];
  const rootsOver = (start: number, end: number): [older: Buffer, newer: Buffer] | undefined => {
    if (end === older.size) {
      const shared = start === 0 ? older.root : unused.pop();
      return shared && [shared, shared];
    }
    const middle = splitOf(start, end);
    const sibling = unused.pop();
    const own = older.size <= middle ? rootsOver(start, middle) : rootsOver(middle, end);
    if (!sibling || !own) return undefined;
    return older.size <= middle
      ? [own[0], nodeHash(own[1], sibling)]
      : [nodeHash(sibling, own[0]), nodeHash(sibling, own[1])];
  };
  const roots = rootsOver(0, newer.size);
  return (
    !!roots && unused.length === 0 && roots[0].equals(older.root) && roots[1].equals(newer.root)
  );
}

function isCount(value: number): boolean {
  return Number.isSafeInteger(value) && value >= 0;
}
