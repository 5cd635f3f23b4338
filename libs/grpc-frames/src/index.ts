/** A flag for compression, which is never on offer, and then the message's length. */
const HEADER_BYTES = 5;

export function frame(messages: readonly Uint8Array[]): Buffer {
  const size = messages.reduce((sum, { length }) => sum + HEADER_BYTES + length, 0);
  const framed = Buffer.allocUnsafe(size);
  let end = 0;
  for (const message of messages) {
    framed[end] = 0;
    framed.writeUInt32BE(message.length, end + 1);
    framed.set(message, end + HEADER_BYTES);
    end += HEADER_BYTES + message.length;
  }
  return framed;
}

/** Finds the messages in a call's chunks, wherever those happen to be cut. */
export class Unframer {
  private chunks: Buffer[] = [];
  private size = 0;
  private needed = HEADER_BYTES;

  /** Whether the chunks so far end inside a frame. */
  get isMidway(): boolean {
    return this.size > 0;
  }

  /** The length that the unfinished message claims, or 0. */
  get awaitedBytes(): number {
    return this.needed - HEADER_BYTES;
  }

  /** Gives the messages that this chunk completes. Throws at a compressed one. */
  take(chunk: Buffer): Buffer[] {
    const messages: Buffer[] = [];
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size < this.needed) return messages;
    const bytes = this.chunks.length === 1 ? chunk : Buffer.concat(this.chunks);
    let start = 0;
    for (this.needed = HEADER_BYTES; this.size >= HEADER_BYTES; this.needed = HEADER_BYTES) {
      if (bytes[start] !== 0) throw new RangeError('a message is compressed');
      this.needed += bytes.readUInt32BE(start + 1);
      if (this.size < this.needed) break;
      messages.push(bytes.subarray(start + HEADER_BYTES, start + this.needed));
      start += this.needed;
      this.size -= this.needed;
    }
    this.chunks = this.size > 0 ? [bytes.subarray(start)] : [];
    return messages;
  }
}
