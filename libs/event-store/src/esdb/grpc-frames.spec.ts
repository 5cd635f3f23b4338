import fc from 'fast-check';
import { frame, unframer } from './grpc-frames';

test('messages survive being cut into any chunks', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(fc.uint8Array({ maxLength: 30 })), sizes, (messages, chunkSizes) => {
      const received: Buffer[] = [];
      const receive = unframer((message) => received.push(message));
      let rest = Buffer.concat(messages.map(frame));
      while (rest.length > 0) {
        for (const size of chunkSizes) {
          receive(rest.subarray(0, size));
          rest = rest.subarray(size);
        }
      }
      expect(received).toEqual(messages.map((message) => Buffer.from(message)));
    }),
  );
});
