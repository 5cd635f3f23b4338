import type { OperationName } from '#api';
import type { Append } from '#event-store';
import type { Json } from '../../support/transports';
import { Model } from './model';
import type { Reply } from './simulated-replica';

export interface Command {
  readonly name: OperationName;
  readonly request: Json;
  /** Two callers send it at once, so a refusal to one says nothing of the other. */
  readonly isHedged: boolean;
  /** The code of each call that has ended, or `ok`. */
  readonly codes: string[];
  stored?: { sequence: number; revision?: number; installationId: string };
}

export const isOpen = (code?: string) => /no_answer|ledger_unavailable|overloaded/.test(code ?? '');

/**
 * An append whose caller was told "unknown" is fenced only by its own stream's version. So it can
 * still land after a retry was refused for the time of day, or for an event in the catalog.
 */
const UNFENCED = ['invalid_request', 'release_not_found'];

/** Holds every answer against the model, which takes each append as it becomes durable. */
export class Checker {
  readonly model = new Model();
  readonly violations: string[] = [];
  sequence = 0;
  private readonly commands = new Map<string, Command>();
  /** One for each call in progress, to note what would be right at each moment of it. */
  private readonly observers = new Set<() => void>();

  /** @param latestClock No replica's clock has yet been past this. */
  constructor(private readonly latestClock: () => number) {}

  onDurable({ entries }: Append): void {
    const events = entries.map((bytes) => JSON.parse(bytes.toString()));
    for (let index = 0; index < events.length; index++) {
      const { type, audit_id, installation_id } = events[index];
      if (type === 'create_ledger') continue;
      const command = this.commands.get(audit_id) as Command;
      this.sequence++;
      if (command.name === 'installInWorkspace') {
        if (events[++index]?.audit_id === audit_id) this.sequence++;
        else this.violated('stored in part', command);
      }
      this.store(command, installation_id);
      for (const observe of this.observers) observe();
    }
  }

  async decision(question: Json, send: () => Promise<Reply>): Promise<Reply> {
    const [reply, moments] = await this.during(send, () => ({
      sequence: this.sequence,
      reasonAt: this.model.decide(question),
    }));
    const { code, body, clock } = reply;
    if (code === 'no_answer' || (body.reason === 'ledger_unavailable' && !body.allowed))
      return reply;
    const isRight = moments.some(
      ({ sequence, reasonAt }) => sequence === body.sequence && reasonAt(clock) === body.reason,
    );
    if (!isRight || body.allowed !== (body.reason === '')) {
      const right = moments.map(({ reasonAt }) => reasonAt(clock));
      const kind = body.allowed && !right.includes('') ? 'wrong allow' : 'wrong decision';
      this.violated(kind, { question, reply, right });
    }
    return reply;
  }

  async command(command: Command, send: () => Promise<Reply>): Promise<Reply> {
    const { name, request, codes } = command;
    this.commands.set(request.audit_id, command);
    const [reply, moments] = await this.during(send, () =>
      command.stored ? 'stored' : this.model.refusalOf(name, request),
    );
    const { code } = reply;
    if (code === undefined) this.checkAnswer(command, reply.body);
    else if (!isOpen(code)) {
      const hasExpired =
        code === 'invalid_request' && Date.parse(request.expires_at) <= this.latestClock();
      if (!(hasExpired ? moments[0] !== 'stored' : moments.includes(code))) {
        const kind = command.stored ? 'refused though stored' : 'wrong refusal';
        this.violated(kind, { command, reply, right: moments });
      }
    }
    codes.push(code ?? 'ok');
    return reply;
  }

  /** Call once nothing is in flight. */
  finish(): void {
    for (const command of this.commands.values()) {
      const couldStore = command.codes.some((code) => /^(ok|no_answer|ledger_unav)/.test(code));
      if (command.stored && !couldStore) this.violated('refused though stored', command);
    }
  }

  violated(kind: string, evidence: unknown): void {
    this.violations.push(`${kind}, at event ${this.sequence}: ${JSON.stringify(evidence)}`);
  }

  private store(command: Command, installationId: string): void {
    const { name, request, codes, isHedged } = command;
    if (command.stored) this.violated('stored twice', command);
    const isFinal = (code: string) => code !== 'ok' && !isOpen(code) && !UNFENCED.includes(code);
    if (!isHedged && codes.some(isFinal)) this.violated('refused though stored', command);
    let refusal = this.model.refusalOf(name, request);
    // A release can be disabled while its install is on the way. Decisions then deny it.
    if (refusal === 'release_not_found' && this.model.releases.has(request.plugin_id))
      refusal = this.model.slotRefusal(request.plugin_id, request.workspace_id);
    if (refusal) this.violated('stored against the rules', { command, refusal });
    const revision = this.model.apply(name, request, installationId);
    command.stored = { sequence: this.sequence, revision, installationId };
  }

  private checkAnswer(command: Command, body: Json): void {
    const { stored, codes, isHedged } = command;
    if (!stored) return this.violated('answered but not stored', command);
    const subject = body.approval ?? body.installation;
    const isRight =
      body.sequence === stored.sequence &&
      subject?.revision === stored.revision &&
      subject?.installation_id === stored.installationId;
    const mayBeFirst = !codes.includes('ok');
    const isTold = isHedged || (body.replayed ? codes.length > 0 : mayBeFirst);
    if (!isRight || !isTold) this.violated('wrong answer', { command, body });
  }

  private async during<Moment>(send: () => Promise<Reply>, look: () => Moment) {
    const moments = [look()];
    const observe = () => moments.push(look());
    this.observers.add(observe);
    const reply = await send();
    this.observers.delete(observe);
    return [reply, moments] as const;
  }
}
