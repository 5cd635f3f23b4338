import type { EventEmitter } from 'node:events';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';

/** Streams never end by themselves, so a shutdown must end them before it waits for calls. */
@Injectable()
export class OpenStreams implements OnModuleDestroy {
  private readonly open = new Set<AbortController>();
  private stopping = false;

  /** A signal that aborts when the connection emits one of the events, or the service stops. */
  until(connection: EventEmitter, ...events: string[]): AbortSignal {
    const controller = new AbortController();
    this.open.add(controller);
    for (const event of events) {
      connection.once(event, () => {
        this.open.delete(controller);
        controller.abort();
      });
    }
    if (this.stopping) controller.abort();
    return controller.signal;
  }

  onModuleDestroy(): void {
    this.stopping = true;
    for (const controller of this.open) controller.abort();
  }
}
