import { isUtf8 } from 'node:buffer';
import { BufferReader, type Root, type Type, type Writer } from 'protobufjs';
import { LedgerError } from '#domain';

/** Replacing bad bytes would let two different ids meet. */
class StrictReader extends BufferReader {
  override string(): string {
    const bytes = this.bytes() as Buffer;
    const text = bytes.toString();
    if (!text.includes('\uFFFD') || isUtf8(bytes)) return text;
    throw new RangeError('not UTF-8');
  }
}

/** A message as the same fields that its JSON would give. */
export function decode(type: Type, bytes: Buffer): object {
  try {
    return type.toObject(type.decode(new StrictReader(bytes)), { longs: Number, arrays: true });
  } catch {
    throw new LedgerError('invalid_request', `the message is not a ${type.name} with UTF-8 text`);
  }
}

export function encode(type: Type, fields: object): Buffer {
  return type.encode(fields).finish() as Buffer;
}

/** Lets the code on both sides see a `CapabilityList` as the bare list that it is in JSON. */
export function unwrapCapabilityLists(root: Root): void {
  const list = root.lookupType('CapabilityList').setup();
  const encodeMessage = list.encode.bind(list);
  list.encode = (capability_ids: unknown, writer?: Writer) =>
    encodeMessage({ capability_ids }, writer);
  list.toObject = (message) => (message as unknown as { capability_ids: string[] }).capability_ids;
}
