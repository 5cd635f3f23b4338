import 'reflect-metadata';
import { generateKeyPairSync } from 'node:crypto';
import { cpSync, mkdirSync } from 'node:fs';
import { NestFactory } from '@nestjs/core';
import pino from 'pino';
import type { OperationName } from '#api';
import { Gateway, LedgerModule, Lifecycle, type Inbound } from '#ledger';
import { Replica } from '../../../libs/ledger/src/replica/replica';
import type { Json } from '../../support/transports';
import { STORE_TIMEOUT_MS, type FaultyStore } from './faulty-store';
import { Actor, type Scheduler } from './scheduler';

const TOKEN = 'the-root-token-of-a-simulated-ledger';
const signingKey = generateKeyPairSync('ed25519').privateKey;
const logger = pino({ level: 'silent' });

/** `code` is an error's, or `no_answer` if the replica was down or crashed. */
export interface Reply {
  readonly code?: string;
  readonly body?: Json;
  /** The replica's wall clock as it answered. */
  readonly clock: number;
}

/** One life of a replica: the real ledger module, from its start to its crash. */
export class SimulatedReplica extends Actor {
  /** Why it did not start. */
  failure?: Error;
  diskFullUntil = 0;
  private gateway?: Gateway;
  private replica?: Replica;
  private readonly calls = new Set<(reply: Reply) => void>();

  constructor(
    private readonly scheduler: Scheduler,
    private readonly store: FaultyStore,
    private readonly dataDirectory: string,
  ) {
    super();
    mkdirSync(dataDirectory, { recursive: true });
  }

  startAfter(ms: number): this {
    this.scheduler.after(ms, () => this.start().catch((error) => (this.failure = error)), this);
    return this;
  }

  /**
   * Copies its files as they are at this instant, which may be in the middle of a task. The rest of
   * that task then reaches nothing that outlives it.
   */
  crash(leaveFilesIn: string): void {
    this.isAlive = false;
    cpSync(this.dataDirectory, leaveFilesIn, { recursive: true });
    for (const reply of this.calls) reply({ code: 'no_answer', clock: 0 });
    this.scheduler.after(0, () => this.dispose(), this.scheduler.world);
  }

  dispose(): void {
    if (this.replica?.isLoaded) this.replica.history.close();
  }

  call(name: OperationName, request: Json): Promise<Reply> {
    const { gateway, scheduler } = this;
    if (!gateway || !this.isAlive) return Promise.resolve({ code: 'no_answer', clock: 0 });
    const inbound: Inbound = {
      authorization: `Bearer ${TOKEN}`,
      workspace: undefined,
      requestId: 'simulated',
      traceparent: undefined,
      bytes: 0,
      read: () => ({ ...request }),
    };
    return new Promise((resolve) => {
      const reply = (outcome: Omit<Reply, 'clock'>) => {
        this.calls.delete(reply);
        resolve({ ...outcome, clock: scheduler.wallClock(this) });
      };
      this.calls.add(reply);
      const send = () =>
        gateway
          .call(name, inbound)
          .then((body) => (name === 'readLog' ? linesOf(body as Json) : body))
          .then(
            (body) => reply({ body }),
            ({ code = 'internal', message }) => reply({ code, body: message }),
          );
      scheduler.after(0, send, this);
    });
  }

  private async start(): Promise<void> {
    const module = LedgerModule.forRoot({
      store: this.store.connect(this),
      dataDirectory: this.dataDirectory,
      rootTokens: [TOKEN],
      signingKey,
      deadlineMs: STORE_TIMEOUT_MS,
      logger,
    });
    const options = { logger: false, abortOnError: false } as const;
    const app = await NestFactory.createApplicationContext(module, options);
    this.gateway = app.get(Gateway);
    this.replica = app.get(Replica);
    await app.get(Lifecycle).start();
  }
}

async function linesOf(batches: AsyncIterable<{ lines: string }[]>): Promise<string> {
  let text = '';
  for await (const batch of batches) for (const { lines } of batch) text += lines;
  return text;
}
