import { nodeHash, rootOf } from './hashes';

/** The right edge of a growing tree: enough to add leaves and give the root, in O(log n) memory. */
export class Frontier {
  /** @param subtrees The roots of the tree's perfect subtrees, as `subtreesOf` gives them. */
  constructor(
    public size = 0,
    private readonly subtrees: Buffer[] = [],
  ) {}

  /** Returns the nodes that this leaf completes, indexed by level: the leaf itself comes first. */
  append(leaf: Buffer): Buffer[] {
    const completed = [leaf];
    let node = leaf;
    for (let index = this.size++; index % 2 === 1; index = (index - 1) / 2) {
      const left = this.subtrees.pop();
      if (!left) throw new RangeError('the frontier has too few subtrees for its size');
      node = nodeHash(left, node);
      completed.push(node);
    }
    this.subtrees.push(node);
    return completed;
  }

  root(): Buffer {
    return rootOf(this.subtrees);
  }
}
