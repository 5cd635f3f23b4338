import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { temporaryDirectory } from '../../test/support/ledger-process';
import { run } from '../machine';
import { IN_FLIGHT, SECONDS, type Load } from '../measure';

export interface GrpcWork {
  readonly address: string;
  readonly path: string;
  readonly token?: string;
  readonly requests: readonly { readonly message: Uint8Array; readonly allowed: boolean }[];
  readonly isAllowed: (response: Buffer) => boolean;
}

const [DATA, HEADERS, RST_STREAM, SETTINGS, PING, GOAWAY, WINDOW_UPDATE] = [0, 1, 3, 4, 6, 7, 8];
const [END_STREAM, ACK, END_HEADERS] = [1, 1, 4];
const WINDOW = 2 ** 30;

/**
 * Varies the requests and checks every answer, which h2load cannot. It writes HTTP/2 frames itself
 * because a gRPC client on one core is slower than the servers.
 */
export function grpcLoad(work: GrpcWork, mode: 'unary' | 'stream'): () => Promise<Load> {
  const messages = work.requests.map(({ message }) => framed(message));
  const fields = [
    [':method', 'POST'],
    [':scheme', 'http'],
    [':path', work.path],
    [':authority', work.address],
    ...headersOf(work),
  ];
  const text = (value: string) => Buffer.concat([Buffer.of(value.length), Buffer.from(value)]);
  // As clients do, the first call adds its headers to HPACK's table, and the rest refer to them.
  const firstHeaders = Buffer.concat(
    fields.flatMap(([name, value]) => [Buffer.of(0x40), text(name), text(value)]),
  );
  const laterHeaders = Buffer.from(fields.map((_, index) => 0x80 | (61 + fields.length - index)));

  return async () => {
    const [host, port] = work.address.split(':');
    const socket = connect({ host, port: Number(port), noDelay: true });
    await once(socket, 'connect');
    const sentAt: number[] = [];
    const latencies: number[] = [];
    const partial = new Map<number, Buffer>();
    const out = [
      Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n'),
      frame(SETTINGS, 0, 0, Buffer.concat([Buffer.of(0, 4), uint32(WINDOW)])),
      frame(WINDOW_UPDATE, 0, 0, uint32(WINDOW)),
    ];
    const started = performance.now();
    const send = () => {
      const index = sentAt.push(performance.now()) - 1;
      const stream = mode === 'unary' ? index * 2 + 1 : 1;
      if (mode === 'unary' || index === 0)
        out.push(frame(HEADERS, END_HEADERS, stream, index === 0 ? firstHeaders : laterHeaders));
      out.push(
        frame(DATA, mode === 'unary' ? END_STREAM : 0, stream, messages[index % messages.length]),
      );
    };
    const receive = (stream: number, chunk: Buffer) => {
      let data = partial.has(stream)
        ? Buffer.concat([partial.get(stream) as Buffer, chunk])
        : chunk;
      for (
        let end;
        data.length >= 5 && data.length >= (end = 5 + data.readUInt32BE(1));
        data = data.subarray(end)
      ) {
        const index = mode === 'unary' ? (stream - 1) / 2 : latencies.length;
        if (
          work.isAllowed(data.subarray(5, end)) !== work.requests[index % messages.length].allowed
        ) {
          throw new Error(`a wrong answer from ${work.address}`);
        }
        latencies.push(performance.now() - sentAt[index]);
        if (performance.now() < started + SECONDS * 1000) send();
      }
      if (data.length > 0) partial.set(stream, data);
      else partial.delete(stream);
    };

    while (sentAt.length < IN_FLIGHT) send();
    socket.write(Buffer.concat(out.splice(0)));
    socket.setTimeout(5000, () =>
      socket.destroy(new Error(`${work.address} left calls without an answer`)),
    );
    let input: Buffer = Buffer.alloc(0);
    for await (const chunk of socket) {
      input = Buffer.concat([input, chunk]);
      for (
        let end;
        input.length >= 9 && input.length >= (end = 9 + input.readUIntBE(0, 3));
        input = input.subarray(end)
      ) {
        const [type, flags, payload] = [input[3], input[4], input.subarray(9, end)];
        if (type === DATA) receive(input.readUInt32BE(5), payload);
        else if (type === SETTINGS && !(flags & ACK))
          out.push(frame(SETTINGS, ACK, 0, Buffer.alloc(0)));
        else if (type === PING && !(flags & ACK)) out.push(frame(PING, ACK, 0, payload));
        else if (type === GOAWAY || (type === RST_STREAM && payload.readUInt32BE() !== 0))
          throw new Error(`${work.address} ended a call`);
      }
      if (latencies.length === sentAt.length) break;
      if (out.length > 0) socket.write(Buffer.concat(out.splice(0)));
    }
    const perSecond = (latencies.length * 1000) / (performance.now() - started);
    return {
      perSecond,
      p99Ms: Float64Array.from(latencies).sort()[Math.floor(latencies.length * 0.99)],
    };
  };
}

/** A cross-check by a stock tool, with one request. It sees that answers have a body, and no more. */
export function h2load(work: GrpcWork): () => Promise<{ perSecond: number }> {
  const file = join(temporaryDirectory(), 'request');
  writeFileSync(file, framed(work.requests[0].message));
  const headers = headersOf(work).flatMap(([name, value]) => ['-H', `${name}: ${value}`]);
  return async () => {
    const { stdout } = await run('h2load', [
      '-c1',
      `-m${IN_FLIGHT}`,
      `-D${SECONDS}`,
      '-d',
      file,
      ...headers,
      `http://${work.address}${work.path}`,
    ]);
    const [answers, bytes] = [/(\d+) succeeded/, /\((\d+)\) data/].map((pattern) =>
      Number(pattern.exec(stdout)?.[1]),
    );
    if (!(bytes > answers * 10)) throw new Error(`errors from ${work.address}:\n${stdout}`);
    return { perSecond: answers / SECONDS };
  };
}

function headersOf({ token }: GrpcWork): string[][] {
  return [
    ['content-type', 'application/grpc'],
    ['te', 'trailers'],
    ...(token ? [['authorization', `Bearer ${token}`]] : []),
  ];
}

function framed(message: Uint8Array): Buffer {
  return Buffer.concat([Buffer.of(0), uint32(message.length), message]);
}

function frame(type: number, flags: number, stream: number, payload: Buffer): Buffer {
  const bytes = Buffer.allocUnsafe(9 + payload.length);
  bytes.writeUIntBE(payload.length, 0, 3);
  bytes[3] = type;
  bytes[4] = flags;
  bytes.writeUInt32BE(stream, 5);
  payload.copy(bytes, 9);
  return bytes;
}

function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
