import { Injectable } from '@nestjs/common';
import type { Facts } from '#domain';
import { LedgerOptions } from '../ledger-options';
import { Replica } from '../replica/replica';
import { Attempt } from './attempt';
import type { Command } from './command';
import type { Outcome, Plan } from './plan';
import { StreamWriter } from './stream-writer';

/** A command may take this many freshness deadlines, as it makes several trips to the store. */
export const COMMAND_DEADLINES = 5;

@Injectable()
export class Writer {
  private readonly streams = new Map<string, StreamWriter>();

  constructor(
    private readonly options: LedgerOptions,
    private readonly replica: Replica,
  ) {}

  /** Resolves once the command's event is durable and applied. */
  submit<Last extends Facts>(command: Command, plan: Plan<Last>): Promise<Outcome<Last>> {
    const attempt = new Attempt(command, plan);
    const deadline = performance.now() + COMMAND_DEADLINES * this.options.deadlineMs;
    const outcome = new Promise<Outcome>((resolve, reject) => {
      const running = this.streams.get(plan.stream);
      const writer = running ?? new StreamWriter(plan.stream, this.options.store, this.replica);
      writer.add({ attempt, deadline, resolve, reject });
      if (running) return;
      this.streams.set(plan.stream, writer);
      void writer.drain(() => this.streams.delete(plan.stream));
    });
    // The input digest covers the command's name, so a replayed event is of the same type.
    return outcome as Promise<Outcome<Last>>;
  }
}
