import { join } from 'node:path';
import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { OPERATION_NAMES, OPERATIONS, writes } from '#api';
import { BrokenLedgerError, readManifest } from '#domain';
import { openEventStore } from '#event-store';
import { restoreBackup, verifyBackup } from '#ledger';
import { CheckpointError, openCheckpoint, type Checkpoint } from '#merkle-log';
import { ok } from '../support/examples';
import { startLedger, temporaryDirectory } from '../support/ledger-process';
import { damaged, JSON_PIECES, pieces } from './support/damage';
import { forAll } from './support/effort';
import { validRequest } from './support/valid-requests';

describe('the manifest reader', () => {
  const MANIFEST = `id: task-sync
version: 1.10
shared: &shared [tasks, users]
capabilities:
  api_read: *shared
  api_write: [tasks, merge]
  secrets: true
agent_tools:
  - { name: sync, surfaces: [managed-conversation], input_schema: { type: object } }
`;
  const syntax = pieces(
    ...'[]{}:,-?&*!|>#%"\'\n\t ',
    '<<: ',
    '---\n',
    '!!binary ',
    '!!set ',
    '.nan',
  );
  const anything = fc.jsonValue({ stringUnit: 'binary' });
  const capabilities = fc.dictionary(fc.constantFrom('api_read', 'api_write', 'state'), anything);
  const tool = fc.record({ name: anything, surfaces: anything, input_schema: anything });
  const shaped = fc.record({
    id: fc.constant('task-sync'),
    version: fc.constant('1'),
    capabilities: fc.oneof(anything, capabilities),
    agent_tools: fc.oneof(anything, fc.array(tool)),
  });

  it('reads the undamaged manifest', () => {
    expect(readManifest(MANIFEST).declared_capability_ids).toHaveLength(3);
  });

  it.each<[string, fc.Arbitrary<unknown>]>([
    ['damaged YAML', damaged(MANIFEST, syntax).map(String)],
    ['any JSON', anything],
    ['any JSON in the keys that it reads', shaped],
  ])('refuses %s as invalid, or declares only exact capabilities', (_, sources) =>
    forAll(500, sources, (source) => {
      const { value, error } = attempt(() => readManifest(source));
      if (!value) return expect(error).toMatchObject({ code: 'invalid_manifest' });
      for (const id of value.declared_capability_ids) {
        expect(id).toMatch(/^host\.v2\.(read|write):(?!merge$)[a-z0-9_]+$/);
      }
    }),
  );
});

describe("with a real ledger's files", () => {
  let backup: string;
  let note: string;
  let key: string;
  let checkpoint: Checkpoint;
  const sourceOf = (bytes: Buffer | string) => () => Readable.from([Buffer.from(bytes)]);
  const linesOf = (bytes: Buffer | string) =>
    String(bytes)
      .match(/\S(.*\S)?/g)
      ?.join('\n');

  beforeAll(async () => {
    const ledger = await startLedger({ env: { LEDGER_DEADLINE_MS: '30000' } });
    for (const name of OPERATION_NAMES.filter((name) => writes(OPERATIONS[name]))) {
      await ok(ledger, name, await validRequest(ledger, name));
    }
    backup = await ok(ledger, 'readLog');
    note = await ok(ledger, 'getCheckpoint');
    key = (await ok(ledger, 'getVerifierKey')).verifier_key;
    checkpoint = openCheckpoint(note, key);
    await verifyBackup(sourceOf(backup), checkpoint);
  });

  it('the checkpoint reader never gives a damaged note or key another meaning', () => {
    const syntax = pieces(...'\n\r +=—0A', '\n\n', '');
    const inputs = fc.oneof(
      fc.tuple(damaged(note, syntax), fc.constant(key)),
      fc.tuple(fc.constant(note), damaged(key, syntax)),
    );
    return forAll(600, inputs, ([text, verifier]) => {
      const { value, error } = attempt(() => openCheckpoint(String(text), String(verifier)));
      if (value) expect(value).toEqual(checkpoint);
      else expect(error).toBeInstanceOf(CheckpointError);
    });
  });

  it('a damaged backup is refused as broken, and none of it is restored', async () => {
    const sqlitePath = join(temporaryDirectory(), 'ledger.db');
    const store = await openEventStore({ sqlitePath }, { ledgerName: 'copy', timeoutMs: 30_000 });
    const backups = fc
      .oneof(damaged(backup, JSON_PIECES), withFieldReplaced(backup))
      .filter((bytes) => linesOf(bytes) !== linesOf(backup));
    try {
      await forAll(300, backups, (bytes) =>
        expect(restoreBackup(sourceOf(bytes), checkpoint, store)).rejects.toThrow(
          BrokenLedgerError,
        ),
      );
      expect(await restoreBackup(sourceOf(backup), checkpoint, store)).toBe(0);
    } finally {
      await store.close();
    }
  });

  it('a backup with no line ends is refused before it is read whole', async () => {
    const endless = async function* () {
      for (let chunks = 0; chunks < 64; chunks++) yield Buffer.alloc(64 * 1024, 'x');
      throw new Error('it read 4 MiB of one line');
    };
    await expect(verifyBackup(endless, checkpoint)).rejects.toThrow('longer than any event');
  });
});

/** One field of one event holds another value, perhaps one that another event has there. */
function withFieldReplaced(backup: string): fc.Arbitrary<string> {
  const events: Record<string, unknown>[] = backup
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const places = events.flatMap((event) => Object.keys(event).map((field) => ({ event, field })));
  return fc.constantFrom(...places).chain(({ event, field }) =>
    fc
      .oneof(fc.jsonValue(), fc.constantFrom(...events.map((other) => other[field])))
      .map((value) => events.map((each) => (each === event ? { ...each, [field]: value } : each)))
      .map((changed) => changed.map((each) => `${JSON.stringify(each)}\n`).join('')),
  );
}

function attempt<Value>(read: () => Value): { value?: Value; error?: unknown } {
  try {
    return { value: read() };
  } catch (error) {
    return { error };
  }
}
