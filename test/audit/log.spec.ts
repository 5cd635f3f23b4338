import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openCheckpoint } from '#merkle-log';
import { inParallel, openStoreOf, PATIENT, startWriterAndReader } from '../replicas/replica-set';
import { manifestText, ok, why } from '../support/examples';
import type { LedgerProcess } from '../support/ledger-process';
import { describeOnEachStore, replicaSettings } from '../support/store-settings';
import { grpcClient, metadataOf, overGrpc, overHttp, RPCS } from '../support/transports';
import { consistencyOf, inclusionOf, linesOf, rootOf } from './naive-tree';

const SIZE = 19;

async function signedHead(ledger: LedgerProcess) {
  const { verifier_key } = await ok(ledger, 'getVerifierKey');
  const { origin, size, root } = openCheckpoint(await ok(ledger, 'getCheckpoint'), verifier_key);
  return { origin, size, root: root.toString('base64') };
}

describeOnEachStore('the log', (newLedger) => {
  let env: Record<string, string>;
  let writer: LedgerProcess, reader: LedgerProcess;
  const heads: Awaited<ReturnType<typeof signedHead>>[] = [];
  let lines: string[];

  beforeAll(async () => {
    env = { ...newLedger(), ...PATIENT };
    [writer, reader] = await startWriterAndReader(env);
    heads.push(await signedHead(reader));
    for (let n = 0; n < SIZE; n++) {
      await ok(writer, 'install', {
        ...why(),
        reason: `é\n"😀"\u2028${n}`,
        manifest: manifestText(),
      });
      heads.push(await signedHead(reader));
    }
    lines = linesOf(await ok(reader, 'readLog'));
  });

  test("is the store's bytes, one line for each sequence", async () => {
    const store = await openStoreOf(writer, env);
    const stored: string[] = [];
    for (let page = await store.read(undefined); ; page = await store.read(page.cursor)) {
      stored.push(
        ...page.records.filter(({ stream }) => stream !== 'control').map(({ bytes }) => `${bytes}`),
      );
      if (page.atEnd) break;
    }
    await store.close();
    expect(lines).toHaveLength(SIZE);
    expect(lines).toEqual(stored);
  });

  test.each([
    [0, 0],
    [0, 1],
    [3, 11],
    [SIZE, SIZE],
  ])('gives the lines after %i until %i', async (after, until) => {
    const { path, requestSerialize, responseDeserialize } = RPCS.readLog;
    const chunks = await grpcClient(writer)
      .makeServerStreamRequest(
        path,
        requestSerialize,
        responseDeserialize,
        { after, until },
        metadataOf(writer),
      )
      .toArray();
    for (const log of [
      await ok(writer, 'readLog', { after, until }),
      chunks.map((chunk) => chunk.lines).join(''),
    ]) {
      expect(linesOf(log)).toEqual(lines.slice(after, until));
    }
  });

  test('has a signed checkpoint with the naive root after every answered command', async () => {
    const { origin } = await signedHead(writer);
    expect(heads).toEqual(
      heads.map((_, size) => ({ origin, size, root: rootOf(lines.slice(0, size)) })),
    );
    expect((await overGrpc(writer, 'getCheckpoint')).body.checkpoint).toBe(
      await ok(reader, 'getCheckpoint'),
    );
  });

  test('gives the naive proofs for every pair of sizes', async () => {
    await inParallel(SIZE, 8, async (index) => {
      const size = index + 1;
      const tree = lines.slice(0, size);
      const [ledger, send] = index % 2 ? [writer, overHttp] : [reader, overGrpc];
      for (let n = 1; n <= size; n++) {
        expect((await send(ledger, 'proveInclusion', { sequence: n, size })).body).toEqual({
          hashes: inclusionOf(n - 1, tree),
        });
        expect((await send(ledger, 'proveConsistency', { from: n, to: size })).body).toEqual({
          hashes: consistencyOf(n, tree),
        });
      }
    });
  });

  test.each([
    ['readLog', { after: SIZE + 1 }, 'invalid_cursor'],
    ['readLog', { until: SIZE + 1 }, 'invalid_request'],
    ['readLog', { after: 5, until: 4 }, 'invalid_request'],
    ['proveInclusion', { sequence: 0 }, 'invalid_request'],
    ['proveInclusion', { sequence: 5, size: 4 }, 'invalid_request'],
    ['proveInclusion', { sequence: 1, size: SIZE + 1 }, 'invalid_request'],
    ['proveConsistency', { from: 5, to: 4 }, 'invalid_request'],
    ['proveConsistency', { from: 1, to: SIZE + 1 }, 'invalid_request'],
  ] as const)('refuses %s %j', async (name, request, code) => {
    expect((await overHttp(reader, name, request)).code).toBe(code);
  });

  test('keeps its origin and root when the signing key is rotated', async () => {
    const [oldNote, oldKey] = [
      await ok(reader, 'getCheckpoint'),
      await ok(reader, 'getVerifierKey'),
    ];
    await reader.stop();
    await reader.start({ LEDGER_SIGNING_KEY_FILE: replicaSettings('').LEDGER_SIGNING_KEY_FILE });
    const note = await ok(reader, 'getCheckpoint');
    expect(await signedHead(reader)).toEqual(heads[SIZE]);
    expect(() => openCheckpoint(note, oldKey.verifier_key)).toThrow(/not signed with this key/);
    expect(openCheckpoint(oldNote, oldKey.verifier_key).size).toBe(SIZE);
    expect(readFileSync(join(reader.dataDir, 'checkpoint'), 'utf8')).toBe(note);
  });
});
