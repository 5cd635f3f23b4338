import type { Command } from 'commander';
import type { LedgerClient } from '#client';
import { Frontier, leafHash, openCheckpoint, type Checkpoint } from '#merkle-log';
import { checkpointView } from './checkpoint-files';
import { clientOf } from './connection';
import { EXIT_NO, Failure } from './failure';
import { clientCommand, type ClientFlags } from './options';
import { counted, remark, show } from './output';
import { withProgress, type Progress } from './progress';
import { saveFile, saveFiles } from './save-file';

export function addBackupCommands(program: Command): void {
  clientCommand(
    program,
    'checkpoint [file]',
    'take a signed checkpoint, to keep somewhere else',
    'checkpoint',
    'checkpoint january.checkpoint --key-file ledger.pub',
  )
    .option('--key-file <path>', 'also save the verifier key')
    .action(saveCheckpoint);

  clientCommand(
    program,
    'backup <file>',
    'copy the ledger to <file>, with <file>.checkpoint',
    'backup ledger.jsonl',
  ).action(backUp);
}

async function saveCheckpoint(
  file: string | undefined,
  flags: ClientFlags & { keyFile?: string },
): Promise<void> {
  const { note, checkpoint, verifier_key } = await takeCheckpoint(clientOf(flags));
  if (file !== undefined) await saveFile(file, note);
  if (flags.keyFile !== undefined) await saveFile(flags.keyFile, `${verifier_key}\n`);
  const result = { ...checkpointView(checkpoint), checkpoint: note, verifier_key };
  const keyLine = `Verifier key: ${verifier_key}`;
  if (file === undefined) {
    show(flags, result, note.trimEnd().split('\n'));
    if (!flags.json) remark(keyLine);
  } else {
    show(flags, result, [
      `Saved a checkpoint of ${counted(checkpoint.size, 'event')} to ${file}`,
      keyLine,
    ]);
  }
}

async function backUp(file: string, flags: ClientFlags): Promise<void> {
  const client = clientOf(flags);
  const { note, checkpoint, verifier_key } = await takeCheckpoint(client);
  await withProgress((progress) =>
    saveFiles([
      [file, provenLog(client, checkpoint, progress)],
      [`${file}.checkpoint`, note],
    ]),
  );
  show(flags, { file, ...checkpointView(checkpoint), verifier_key }, [
    `Backed up ${counted(checkpoint.size, 'event')} to ${file}, with ${file}.checkpoint`,
    `Verifier key: ${verifier_key}`,
  ]);
}

async function takeCheckpoint(client: LedgerClient) {
  const { checkpoint: note } = await client.getCheckpoint();
  const { verifier_key } = await client.getVerifierKey();
  return { note, verifier_key, checkpoint: openCheckpoint(note, verifier_key) };
}

/** The lines that the checkpoint covers. It throws, rather than ends, if they have another root. */
async function* provenLog(
  client: LedgerClient,
  { size, root }: Checkpoint,
  progress: Progress,
): AsyncGenerator<string> {
  const frontier = new Frontier();
  for await (const lines of client.readLog({ until: size })) {
    for (const line of lines) frontier.append(leafHash(line));
    progress.draw('Copying', frontier.size, size);
    yield `${lines.join('\n')}\n`;
  }
  if (!frontier.root().equals(root)) {
    throw new Failure(
      'the log that was sent does not have the root of its checkpoint, so nothing was saved',
      'Try again. If it fails again, the ledger or something on the way is changing its history.',
      EXIT_NO,
    );
  }
}
