import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  Frontier,
  leafHash,
  openCheckpoint,
  verifyConsistency,
  verifyInclusion,
} from '#merkle-log';
import { describeWithData } from './support/reference-data';

describeWithData("transparency-dev's public vectors", 'merkle-vectors', (folder) => {
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  const cases = (name: string) =>
    read(name)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const bytes = (base64: string | null) => Buffer.from(base64 ?? '', 'base64');

  it('agree on every inclusion proof', () => {
    for (const vector of cases('inclusion.jsonl')) {
      const tree = { size: vector.treeSize, root: bytes(vector.root) };
      const proof = (vector.proof ?? []).map(bytes);
      const valid = verifyInclusion(bytes(vector.leafHash), vector.leafIdx, tree, proof);
      expect({ ...vector, wantErr: !valid }).toEqual(vector);
    }
  });

  it('agree on every consistency proof', () => {
    for (const vector of cases('consistency.jsonl')) {
      const older = { size: vector.size1, root: bytes(vector.root1) };
      const newer = { size: vector.size2, root: bytes(vector.root2) };
      const valid = verifyConsistency(older, newer, (vector.proof ?? []).map(bytes));
      expect({ ...vector, wantErr: !valid }).toEqual(vector);
    }
  });

  it("agree on Tessera's checkpoint", () => {
    const frontier = new Frontier();
    const entries =
      'one two three four five six seven eit nain ten ileven twelf threeten fourten fivten';
    for (const entry of entries.split(' ')) frontier.append(leafHash(entry));
    const key = 'example.com/log/testdata+33d7b496+AeHTu4Q3hEIMHNqc6fASMsq3rKNx280NI+oO5xCFkkSx';
    expect(openCheckpoint(read('checkpoint-15.txt'), key)).toEqual({
      origin: 'example.com/log/testdata',
      size: 15,
      root: frontier.root(),
    });
  });
});
