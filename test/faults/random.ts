import { createCipheriv, hash, type Cipher } from 'node:crypto';

const ZEROS = Buffer.alloc(4096);

/** Numbers that depend on the seed alone: a cipher's key stream. */
export class Random {
  private readonly cipher: Cipher;
  private block = Buffer.alloc(0);
  private offset = 0;

  constructor(seed: number) {
    const key = hash('sha256', String(seed), 'buffer');
    this.cipher = createCipheriv('aes-256-ctr', key, ZEROS.subarray(0, 16));
  }

  /** From 0 up to, but not including, the limit. */
  upTo(limit: number): number {
    if (this.offset === this.block.length) {
      this.block = this.cipher.update(ZEROS);
      this.offset = 0;
    }
    this.offset += 4;
    return (this.block.readUInt32LE(this.offset - 4) / 2 ** 32) * limit;
  }

  below(limit: number): number {
    return this.upTo(limit) | 0;
  }

  chance(probability: number): boolean {
    return this.upTo(1) < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }

  uuid(): string {
    const hex = this.cipher.update(ZEROS.subarray(0, 16)).toString('hex');
    return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');
  }
}
