import fc from 'fast-check';
import { frame, Unframer } from './index';

test('messages survive being cut into any chunks', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(fc.uint8Array({ maxLength: 30 })), sizes, (messages, chunkSizes) => {
      const received: Buffer[] = [];
      const unframer = new Unframer();
      let rest = frame(messages);
      while (rest.length > 0) {
        for (const size of chunkSizes) {
          received.push(...unframer.take(rest.subarray(0, size)));
          rest = rest.subarray(size);
        }
      }
      expect(received).toEqual(messages.map((message) => Buffer.from(message)));
      expect(unframer.isMidway).toBe(false);
    }),
  );
});

test('a frame tells its length before its message has come', () => {
  const unframer = new Unframer();
  expect(unframer.take(Buffer.from('00ffffffff01', 'hex'))).toEqual([]);
  expect([unframer.isMidway, unframer.awaitedBytes]).toEqual([true, 2 ** 32 - 1]);
});

test('a compressed message is refused', () => {
  expect(() => new Unframer().take(Buffer.from('010000000100', 'hex'))).toThrow('compressed');
});
