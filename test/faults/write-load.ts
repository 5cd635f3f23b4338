import { Readable } from 'node:stream';
import { RETRYABLE, type OperationName } from '#api';
import { verifyBackup } from '#ledger';
import { openCheckpoint, type Checkpoint } from '#merkle-log';
import {
  grantRequest,
  installPlugin,
  manifestText,
  ok,
  READ_TASKS,
  why,
} from '../support/examples';
import { eventually } from '../support/stores/processes';
import { overHttp, type Answer, type Endpoint, type Json } from '../support/transports';

type Command = [name: OperationName, request: Json];

/** Gives commands that are valid if each one before was stored exactly once. */
function* commandsOf(writer: number, shared: Json): Generator<Command, never> {
  const { installation_id } = shared;
  for (let turn = 0; ; turn++) {
    const workspace_id = `ws-${writer}-${turn}`;
    const wanted = { plugin_id: 'tool', version_constraint: '^1', capability_ids: [READ_TASKS] };
    yield ['createWorkspace', { ...why(), workspace_id }];
    yield ['installInWorkspace', { ...why(), workspace_id, ...wanted }];
    yield ['grant', grantRequest(shared, workspace_id)];
    yield ['revoke', { ...why(), installation_id, workspace_id, expected_revision: 1 }];
  }
}

/** Sends one command at a time, and the same one again until it is answered. */
export class Writer {
  private pending: Command;

  constructor(
    private readonly commands: Generator<Command, never>,
    private readonly load: WriteLoad,
  ) {
    this.pending = commands.next().value;
  }

  /** Gives nothing if the connection failed. Throws if the command is refused for good. */
  async send(ledger: Endpoint): Promise<Answer | undefined> {
    const [name, request] = this.pending;
    const answer = await overHttp(ledger, name, request).catch(() => undefined);
    if (!answer || (answer.code && RETRYABLE.includes(answer.code))) return answer;
    if (answer.code) throw new Error(`${name} was refused: ${JSON.stringify(answer.body)}`);
    this.load.answered.set(request.audit_id, answer.body.sequence);
    if (answer.body.replayed) this.load.replays++;
    this.pending = this.commands.next().value;
    return answer;
  }
}

/** Writers that outlive the service, and what the ledger owes them. */
export class WriteLoad {
  /** The sequence that each answer gave, by audit id. */
  readonly answered = new Map<string, number>();
  readonly writers: Writer[] = [];
  /** Commands that were stored, though their first answer never came. */
  replays = 0;
  private readonly checkpoints: Checkpoint[] = [];

  static async prepare(ledger: Endpoint, writers: number): Promise<WriteLoad> {
    await ok(ledger, 'publishRelease', { ...why(), manifest: manifestText({ id: 'tool' }) });
    const shared = await installPlugin(ledger);
    const load = new WriteLoad();
    for (let index = 0; index < writers; index++)
      load.writers.push(new Writer(commandsOf(index, shared), load));
    return load;
  }

  /** Waits until every writer has had one more command answered. */
  async writeOnceEach(ledger: Endpoint): Promise<void> {
    const answered = (writer: Writer) =>
      eventually(async () => expect(await writer.send(ledger)).toMatchObject({ code: undefined }));
    await Promise.all(this.writers.map(answered));
  }

  /** Nothing answered is lost or moved, nothing is doubled or in part, and the log verifies. */
  async expectIntact(ledger: Endpoint): Promise<void> {
    const { verifier_key } = await ok(ledger, 'getVerifierKey');
    const checkpoint = openCheckpoint(await ok(ledger, 'getCheckpoint'), verifier_key);
    const log: string = await ok(ledger, 'readLog', { until: checkpoint.size });
    await verifyBackup(() => Readable.from([Buffer.from(log)]), checkpoint, this.checkpoints);
    this.checkpoints.push(checkpoint);

    const commands = new Map<string, Json[]>();
    for (const [index, line] of log.trimEnd().split('\n').entries()) {
      const { audit_id, type, workspace_id } = JSON.parse(line);
      const event = { type, workspace_id, sequence: index + 1 };
      commands.set(audit_id, [...(commands.get(audit_id) ?? []), event]);
    }
    const lost = [...this.answered].filter(
      ([id, sequence]) => commands.get(id)?.at(-1).sequence !== sequence,
    );
    const doubledOrInPart = [...commands.values()].filter(([first, ...rest]) => {
      const isWorkspaceInstall = first.type === 'install' && first.workspace_id;
      return rest.map(({ type }) => type).join() !== (isWorkspaceInstall ? 'grant' : '');
    });
    expect({ lost, doubledOrInPart }).toEqual({ lost: [], doubledOrInPart: [] });
  }
}
