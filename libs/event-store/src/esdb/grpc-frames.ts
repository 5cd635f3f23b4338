/** A flag for compression, which is never on offer, and then the message's length. */
const HEADER_BYTES = 5;

export function frame(message: Uint8Array): Buffer {
  const framed = Buffer.allocUnsafe(HEADER_BYTES + message.length);
  framed.writeUInt8(0);
  framed.writeUInt32BE(message.length, 1);
  framed.set(message, HEADER_BYTES);
  return framed;
}

/** Finds the messages in a call's chunks, wherever those happen to be cut. */
export function unframer(onMessage: (message: Buffer) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let size = 0;
  let needed = HEADER_BYTES;
  return (chunk) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size < needed) return;
    const bytes = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    let start = 0;
    for (;;) {
      needed = HEADER_BYTES + (size < HEADER_BYTES ? 0 : bytes.readUInt32BE(start + 1));
      if (size < needed) break;
      onMessage(bytes.subarray(start + HEADER_BYTES, start + needed));
      start += needed;
      size -= needed;
    }
    chunks = size > 0 ? [bytes.subarray(start)] : [];
  };
}
