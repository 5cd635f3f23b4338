import type { Root, Type, Writer } from 'protobufjs';
import { LedgerError } from '#domain';

/** A message as the same fields that its JSON would give. Text that is not UTF-8 is refused. */
export function decode(type: Type, bytes: Buffer): object {
  try {
    return type.toObject(type.decode(bytes), { longs: Number, arrays: true });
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
