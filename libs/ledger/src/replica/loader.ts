import { Injectable } from '@nestjs/common';
import { StoreChangedError, StoreUnavailableError } from '#event-store';
import type { Checkpoint } from '#merkle-log';
import { HistoryDirectory } from '../history/history-directory';
import { isDamage } from '../history/history-errors';
import { LedgerOptions } from '../ledger-options';
import { Follower } from './follower';
import { DivergedError, KeptCheckpoint } from './kept-checkpoint';
import { newOrigin } from './ledger-reader';
import { patiently } from './patiently';

/** A first fill that is cut short goes on from its last save. */
const SAVE_EVERY_EVENTS = 50_000;

/** Makes a follower that is level with the store and reproduces the kept checkpoint. */
@Injectable()
export class Loader {
  constructor(
    private readonly options: LedgerOptions,
    private readonly directory: HistoryDirectory,
    private readonly kept: KeptCheckpoint,
  ) {}

  /** Waits out a store that is unreachable. Throws `BrokenLedgerError` if it must not be served. */
  async load(
    signal: AbortSignal,
    onOutage: (error: StoreUnavailableError) => void,
  ): Promise<Follower> {
    const checkpoint = this.kept.read();
    if (!this.directory.isEmpty) {
      try {
        return await this.loadFromFiles(checkpoint, signal, onOutage);
      } catch (error) {
        const mayBeLocal =
          isDamage(error) || error instanceof StoreChangedError || error instanceof DivergedError;
        if (!mayBeLocal) throw error;
        this.options.logger.warn(
          'the projections are damaged or do not match the store; filling them again',
        );
      }
    }
    this.directory.discardAll();
    return this.loadFromFiles(checkpoint, signal, onOutage);
  }

  private async loadFromFiles(
    checkpoint: Checkpoint | undefined,
    signal: AbortSignal,
    onOutage: (error: StoreUnavailableError) => void,
  ): Promise<Follower> {
    const history = this.directory.openLive();
    try {
      const follower = await Follower.resume(this.options.store, history, signal);
      await patiently(() => this.catchUp(follower, checkpoint, signal), signal, onOutage);
      return follower;
    } catch (error) {
      history.close();
      throw error;
    }
  }

  private async catchUp(
    follower: Follower,
    checkpoint: Checkpoint | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const { reader, history, state } = follower;
    let saved = state.sequence;
    await follower.readToEnd(() => {
      signal.throwIfAborted();
      if (state.sequence - saved < SAVE_EVERY_EVENTS) return;
      history.save(reader.position);
      saved = state.sequence;
    });
    if (checkpoint) requireReproduced(checkpoint, follower);
    if (reader.position.origin === undefined && state.sequence === 0) {
      // Of replicas that start together one wins, and the others read what it wrote.
      await reader.appendControl({ type: 'create_ledger', origin: newOrigin() });
      await follower.readToEnd();
      if (reader.position.controlVersion === 0)
        throw new StoreUnavailableError('the new ledger cannot be read yet');
    }
  }
}

function requireReproduced(
  { origin, size, root }: Checkpoint,
  { state, history, reader }: Follower,
): void {
  if (size === 0 || state.retiredOrigins.has(origin)) return;
  if (state.sequence < size) {
    throw new DivergedError(
      `the store holds ${state.sequence} events, but the last checkpoint covers ${size}`,
    );
  }
  if (origin !== reader.position.origin || !history.frontierAt(size).root().equals(root)) {
    throw new DivergedError(
      `the store's first ${size} events are not those of the last checkpoint`,
    );
  }
}
