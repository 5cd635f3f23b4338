import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { BrokenLedgerError } from '#domain';
import { parseCheckpoint, signCheckpoint, type Checkpoint } from '#merkle-log';
import { LedgerOptions } from '../ledger-options';
import { writeDurably } from '../write-durably';

export function checkpointPath(dataDirectory: string): string {
  return join(dataDirectory, 'checkpoint');
}

/** The store lacks history that this replica has seen. */
export class DivergedError extends BrokenLedgerError {
  constructor(cause: string) {
    super(
      `${cause}. The store was restored, edited or replaced, or this data directory is another ` +
        "ledger's. A restore undoes later revocations; to go on from this store all the same, " +
        'stop the service and run "approval-ledger accept-restore --reason <why>"',
    );
  }
}

/** The latest checkpoint, kept outside the projections so that losing them forgets nothing. */
@Injectable()
export class KeptCheckpoint {
  private readonly path: string;
  private last?: { readonly checkpoint: Checkpoint; readonly note: string };

  constructor(private readonly options: LedgerOptions) {
    this.path = checkpointPath(options.dataDirectory);
  }

  /** The signature is not checked: the file is this replica's own, and the key may be new. */
  read(): Checkpoint | undefined {
    if (!existsSync(this.path)) return undefined;
    const note = readFileSync(this.path, 'utf8');
    try {
      return parseCheckpoint(note);
    } catch (error) {
      throw new DivergedError(`${this.path} cannot be read (${(error as Error).message})`);
    }
  }

  /** Signs the checkpoint, and gives the note only once it is on disk. */
  keep(checkpoint: Checkpoint): string {
    const { last } = this;
    if (last?.checkpoint.size === checkpoint.size && last.checkpoint.origin === checkpoint.origin) {
      return last.note;
    }
    const note = signCheckpoint(checkpoint, this.options.signingKey);
    writeDurably(this.path, note);
    this.last = { checkpoint, note };
    return note;
  }
}
