import { createHash, generateKeyPairSync } from 'node:crypto';
import {
  consistencyProof,
  Frontier,
  inclusionProof,
  leafHash,
  openCheckpoint,
  signCheckpoint,
  subtreesOf,
  treeHash,
  verifierKeyOf,
  verifyConsistency,
  verifyInclusion,
  type NodeSource,
} from '.';

const sha256 = (...parts: Buffer[]) => createHash('sha256').update(Buffer.concat(parts)).digest();

/** RFC 6962 §2.1 as written, sharing nothing with the tree under test. */
function naiveRoot(entries: string[]): Buffer {
  if (entries.length === 0) return sha256();
  if (entries.length === 1) return sha256(Buffer.of(0), Buffer.from(entries[0]));
  let k = 1;
  while (k * 2 < entries.length) k *= 2;
  return sha256(Buffer.of(1), naiveRoot(entries.slice(0, k)), naiveRoot(entries.slice(k)));
}

describe('the tree', () => {
  const entries = Array.from({ length: 70 }, (_, index) => `entry ${index} é😀`);
  const heads = Array.from({ length: 71 }, (_, size) => ({
    size,
    root: naiveRoot(entries.slice(0, size)),
  }));
  const frontier = new Frontier();
  const completed = entries.map((entry) => frontier.append(leafHash(entry)));
  const nodes: NodeSource = (level, end) => completed[end - 1][level];

  it('has the naive root at every size', () => {
    for (const { size, root } of heads) expect(treeHash(nodes, 0, size)).toEqual(root);
    expect(frontier.root()).toEqual(heads[70].root);
  });

  it('grows on from stored nodes at any size', () => {
    for (const { size } of heads) {
      const resumed = new Frontier(size, subtreesOf(nodes, 0, size));
      for (const entry of entries.slice(size)) resumed.append(leafHash(entry));
      expect(resumed.root()).toEqual(heads[70].root);
    }
  });

  it('proves every leaf in every tree, and no other leaf', () => {
    for (const head of heads) {
      entries.slice(0, head.size).forEach((entry, index) => {
        const proof = inclusionProof(nodes, index, head.size);
        expect(verifyInclusion(leafHash(entry), index, head, proof)).toBe(true);
        expect(verifyInclusion(leafHash('forged'), index, head, proof)).toBe(false);
      });
    }
  });

  it('proves every prefix of every tree, and no other', () => {
    for (const newer of heads) {
      for (const older of heads.slice(1, newer.size + 1)) {
        const proof = consistencyProof(nodes, older.size, newer.size);
        expect(verifyConsistency(older, newer, proof)).toBe(true);
        expect(verifyConsistency({ ...older, root: sha256() }, newer, proof)).toBe(false);
      }
    }
  });
});

describe('a signed checkpoint', () => {
  const newKey = () => generateKeyPairSync('ed25519').privateKey;
  const checkpoint = { origin: 'example/log', size: 3, root: naiveRoot(['a', 'b', 'c']) };
  const key = newKey();
  const note = signCheckpoint(checkpoint, key);
  const verifierKey = verifierKeyOf(checkpoint.origin, key);

  it('opens with its key, beside a cosignature too', () => {
    expect(openCheckpoint(note, verifierKey)).toEqual(checkpoint);
    expect(openCheckpoint(`${note}— witness AAAAAAAA\n`, verifierKey)).toEqual(checkpoint);
  });

  it('does not open with another key, or once changed', () => {
    expect(() => openCheckpoint(note, verifierKeyOf('example/log', newKey()))).toThrow(
      'not signed',
    );
    expect(() => openCheckpoint(note.replace('\n3\n', '\n2\n'), verifierKey)).toThrow('changed');
  });
});
