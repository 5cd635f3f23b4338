import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { EventStore } from '#event-store';
import { withStoreSettings, type StoreSettings } from '../serve/settings';
import { openBackup } from './backup-source';
import { actorOf, actorOption } from './change';
import { checkpointView, readCheckpoint, readVerifierKey } from './checkpoint-files';
import { EXIT_NO, Failure } from './failure';
import { localCommand } from './options';
import { counted, show, type OutputFlags } from './output';
import { withProgress } from './progress';

interface ProofFlags extends OutputFlags {
  readonly checkpoint?: string;
  readonly key?: string;
  readonly older?: string[];
  readonly olderKey?: string[];
}

const CHECKPOINT = [
  '--checkpoint <file>',
  "the backup's checkpoint; <file>.checkpoint by default",
] as const;
const KEY = ['--key <key>', 'the verifier key, or its file'] as const;
const STORE_TIMEOUT_MS = 30_000;

export function addOfflineCommands(program: Command): void {
  localCommand(
    program,
    'verify <file>',
    'prove a backup, offline; exit 1 if the proof fails',
    'verify ledger.jsonl --key ledger.pub',
    'verify ledger.jsonl --key ledger.pub --older january.checkpoint',
  )
    .requiredOption(...KEY)
    .option(...CHECKPOINT)
    .option('--older <file...>', 'earlier checkpoints, each of which must be a prefix')
    .option('--older-key <key...>', 'their verifier keys, from before a rotation or a restore')
    .action(verify);

  withStoreSettings(
    localCommand(
      program,
      'restore <file>',
      'copy a backup into an empty store, or resume doing so',
      'restore ledger.jsonl --key ledger.pub --data-dir ./restored',
      'restore ledger.jsonl --store postgres://db.internal/ledger',
    ),
  )
    .option(...KEY)
    .option(...CHECKPOINT)
    .action(restore);

  withStoreSettings(
    localCommand(
      program,
      'accept-restore',
      'go on from a store that lost history, under a new origin',
      'accept-restore --reason "Disk failure; restored the nightly snapshot"',
    ),
  )
    .requiredOption('--reason <text>', 'why, for the record')
    .addOption(actorOption())
    .action(accept);
}

async function verify(file: string, flags: ProofFlags): Promise<void> {
  const { sourceWith, keys, checkpoint } = readBackup(file, flags);
  const olderKeys = [...(flags.olderKey ?? []).map(readVerifierKey), ...keys];
  const older = (flags.older ?? []).map((path) => readCheckpoint(path, olderKeys));
  const { verifyBackup } = await import('#ledger');
  await withProgress((progress) =>
    verifyBackup(sourceWith(progress, 'Verifying'), checkpoint, older),
  ).catch(failProof(file));
  show(flags, { verified: true, ...checkpointView(checkpoint), older: older.map(checkpointView) }, [
    {
      colour: 'green',
      text: `Verified ${counted(checkpoint.size, 'event')} of ${checkpoint.origin}`,
    },
    'The signature and the root match, and every event obeys the rules.',
    ...older.map(({ size }) => `The older checkpoint of ${counted(size, 'event')} is a prefix.`),
  ]);
}

async function restore(file: string, flags: ProofFlags & StoreSettings): Promise<void> {
  const { sourceWith, checkpoint } = readBackup(file, flags);
  const { restoreBackup } = await import('#ledger');
  const held = await withStore(flags, (store) =>
    withProgress((progress) =>
      restoreBackup(sourceWith(progress, 'Verifying', 'Restoring'), checkpoint, store),
    ),
  ).catch(failProof(file));
  const view = checkpointView(checkpoint);
  show(flags, { ...view, already_held: held }, [
    `Restored ${counted(view.size, 'event')} with the root ${view.root}`,
    ...(held > 0 ? [`The store held ${held} of them already.`] : []),
    ...(flags.key === undefined
      ? ["Without --key, the checkpoint's signature was not checked."]
      : []),
    'What was revoked after this backup is in force again. Revoke it again before hosts connect.',
  ]);
}

async function accept(
  flags: OutputFlags & StoreSettings & { actor?: string; reason: string },
): Promise<void> {
  const { store: url, dataDir, reason } = flags;
  // A mistyped path would otherwise become a new ledger, and seem to have worked.
  if (
    !existsSync(join(dataDir, 'checkpoint')) &&
    (url !== undefined || !existsSync(join(dataDir, 'ledger.db')))
  )
    throw new Failure(
      `no ledger has been served from ${dataDir}`,
      'Give the --data-dir of the service that refused to start.',
    );
  const { acceptRestore } = await import('#ledger');
  const { origin, sequence, recorded, abandonedSize } = await withStore(flags, (store) =>
    acceptRestore(store, dataDir, { actor: actorOf(flags), reason }),
  );
  show(flags, { origin, sequence, recorded, abandoned_size: abandonedSize }, [
    recorded
      ? `Accepted the store as it is, in event ${sequence}.`
      : 'This restore was accepted already.',
    ...(abandonedSize === undefined
      ? []
      : [`The checkpoint given up covered ${counted(abandonedSize, 'event')}.`]),
    `The origin is now ${origin}. Start the service, repeat any lost revocations, and save a new checkpoint and verifier key.`,
  ]);
}

function readBackup(file: string, flags: ProofFlags) {
  const sourceWith = openBackup(file);
  const keys = flags.key === undefined ? [] : [readVerifierKey(flags.key)];
  return {
    sourceWith,
    keys,
    checkpoint: readCheckpoint(flags.checkpoint ?? `${file}.checkpoint`, keys),
  };
}

function failProof(file: string): (error: unknown) => never {
  return (error) => {
    // By name, as importing the class would slow the start of every command.
    if (!(error instanceof Error) || error.name !== 'BrokenLedgerError') throw error;
    throw new Failure(`${file} fails: ${error.message}`, undefined, EXIT_NO);
  };
}

async function withStore<Result>(
  settings: StoreSettings,
  use: (store: EventStore) => Promise<Result>,
): Promise<Result> {
  const { openStore } = await import('../serve/open-store.js');
  const opened = await openStore(settings, STORE_TIMEOUT_MS);
  return use(opened.store).finally(() => opened.close());
}
