import * as fc from 'fast-check';

/** The bytes with a few runs of them cut out, put in or replaced. It never gives them unchanged. */
export function damaged(original: Buffer | string, inserts = fc.uint8Array({ maxLength: 6 })) {
  const whole = Buffer.from(original);
  const edit = fc.tuple(
    fc.noBias(fc.nat(whole.length)),
    fc.constantFrom(0, 1, 1, 2, 9, whole.length),
    inserts,
  );
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce<Buffer>(
        (bytes, [at, cut, put]) =>
          Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]),
        whole,
      ),
    )
    .filter((bytes) => !bytes.equals(whole));
}

/** For `damaged`: pieces of a format's syntax, which get further into its reader than noise does. */
export function pieces(...texts: string[]): fc.Arbitrary<Uint8Array<ArrayBuffer>> {
  return fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...texts).map((text) => Buffer.from(text)) },
    fc.uint8Array({ maxLength: 2 }),
  );
}

export const JSON_PIECES = pieces(...'"{}[],:\\-09e \n', 'null', '\\ud800', '\\u0000', '');
