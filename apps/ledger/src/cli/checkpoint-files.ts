import { openCheckpoint, parseCheckpoint, type Checkpoint } from '#merkle-log';
import { readTextFile } from '../read-text-file';
import { EXIT_NO, Failure } from './failure';

const VERIFIER_KEY = /^[^\s+]+\+[0-9a-f]{8}\+\S{44}$/;

export function checkpointView({ origin, size, root }: Checkpoint) {
  return { origin, size, root: root.toString('base64') };
}

export function readVerifierKey(keyOrPath: string): string {
  if (VERIFIER_KEY.test(keyOrPath.trim())) return keyOrPath.trim();
  const key = readTextFile(keyOrPath, 'the verifier key (name+id+key, or its file)').trim();
  if (VERIFIER_KEY.test(key)) return key;
  throw new Failure(
    `${keyOrPath} does not hold a verifier key, which is one line: name+id+key`,
    '"approval-ledger checkpoint --key-file <path>" saves it.',
  );
}

/** If there are keys, one of them must have signed it. */
export function readCheckpoint(path: string, keys: readonly string[]): Checkpoint {
  // No line of the ledger's notes has space around it, so what an editor added can be dropped.
  const lines = readTextFile(path, 'the checkpoint').trim().split('\n');
  const note = lines.map((line) => `${line.trim()}\n`).join('');
  const checkpoint = attempt(() => parseCheckpoint(note));
  if (checkpoint instanceof Error)
    throw new Failure(`${path} is not a checkpoint: ${checkpoint.message}`);
  const faults = keys
    .map((key) => attempt(() => openCheckpoint(note, key)))
    .filter((result) => result instanceof Error);
  const [fault] = faults;
  if (fault && faults.length === keys.length)
    throw new Failure(`the checkpoint ${path} fails: ${fault.message}`, undefined, EXIT_NO);
  return checkpoint;
}

function attempt(read: () => Checkpoint): Checkpoint | Error {
  try {
    return read();
  } catch (error) {
    return error as Error;
  }
}
