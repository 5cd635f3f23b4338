import { randomUUID } from 'node:crypto';
import { OPERATIONS, writes, type OperationName } from '#api';
import { why } from '../../support/examples';
import { overGrpc, overHttp, type Answer, type Json } from '../../support/transports';
import type { OpenApi } from '../support/openapi';
import { STATUSES } from '../support/statuses';
import { headOf, type LedgerWithClock } from '../support/test-ledger';
import { USUAL_FIELDS, type CallStep, type Step } from './steps';

const CREATING = [
  'install',
  'installInWorkspace',
  'createWorkspace',
  'publishRelease',
  'createKey',
];

export interface Stage {
  readonly ledger: LedgerWithClock;
  readonly transport: 'HTTP' | 'gRPC';
  readonly openApi: OpenApi;
}

/**
 * Beside what each step expects, holds every call to its status, every HTTP answer to the OpenAPI
 * document, and the ledger to growing by exactly the events of the commands that it accepted.
 */
export async function runScenario(stage: Stage, steps: Step[]): Promise<void> {
  const { ledger, transport, openApi } = stage;
  const values: Json = { inAnHour: ledger.timeIn(1), inADay: ledger.timeIn(24) };
  for (const name of ['plugin', 'ws', 'other', 'owner', 'once'])
    values[name] = `${name}-${randomUUID()}`;
  const sent = new Map<string, { name: OperationName; request: Json }>();
  let head = await headOf(ledger);

  async function take(step: CallStep): Promise<void> {
    const earlier = sent.get(step.repeat as string);
    const name = (earlier?.name ?? step.call) as OperationName;
    const isCommand = writes(OPERATIONS[name]);
    const usual = earlier?.request ?? { ...(isCommand && why()), ...USUAL_FIELDS[name] };
    const request = fill({ ...usual, ...step.fields }, values);
    const options = fill({ token: step.token, headers: step.headers }, values);
    const answer = await send(stage, name, request, options);
    const { code, status, body } = answer;

    expect(code && `${code}: ${body.detail}`).toEqual(
      step.refusal && expect.stringMatching(`^${step.refusal}: \\S`),
    );
    const success = transport === 'gRPC' ? 0 : CREATING.includes(name) ? 201 : 200;
    expect(status).toBe(code ? (STATUSES as Json)[code][transport] : success);
    if (transport === 'HTTP') openApi.expectDocumented(name, answer);
    const expected = fill(step.gives ?? {}, values);
    expect(partOf(body, expected)).toEqual(expected);
    if (step.label) sent.set(step.label, { name, request });
    if (step.label) values[step.label] = body;
    if (code) return;

    if (earlier) {
      expect(body).toEqual({ ...values[step.repeat as string], token: undefined, replayed: true });
    } else if (isCommand) {
      head += request.dry_run ? 0 : name === 'installInWorkspace' ? 2 : 1;
      expect(body).toMatchObject({ sequence: head, replayed: false });
      values.installation = body.installation ?? values.installation;
    }
  }

  for (const [index, step] of steps.entries()) {
    if ('hours' in step) ledger.moveClock(step.hours);
    else {
      await take(step).catch((error: Error) => {
        const where = `step ${index + 1}: ${JSON.stringify(step).slice(0, 300)}`;
        throw new Error(`${where}\n${error.message.slice(0, 3000)}`);
      });
    }
  }
  expect(await headOf(ledger)).toBe(head);
}

function send(stage: Stage, name: OperationName, fields: Json, options: Json): Promise<Answer> {
  const { manifest, operations } = fields;
  if (stage.transport === 'HTTP') return overHttp(stage.ledger, name, fields, options);
  const request = {
    ...fields,
    manifest: typeof manifest === 'object' ? JSON.stringify(manifest) : manifest,
    operations: operations && mapValues(operations, (capability_ids) => ({ capability_ids })),
  };
  return overGrpc(stage.ledger, name, request, options);
}

function fill(value: Json, values: Json): Json {
  if (typeof value === 'string' && /^\$\w/.test(value)) {
    const found = value
      .slice(1)
      .split('.')
      .reduce((holder, field) => holder?.[field], values);
    if (found === undefined) throw new Error(`${value} has no value`);
    return found;
  }
  if (Array.isArray(value)) return value.map((item) => fill(item, values));
  return isPlain(value) ? mapValues(value, (member) => fill(member, values)) : value;
}

/** As much of a value as the shape speaks of. */
function partOf(value: Json, shape: Json): Json {
  if (Array.isArray(value) && Array.isArray(shape))
    return value.map((item, index) => partOf(item, shape[index] ?? shape[0]));
  if (!value || !isPlain(shape)) return value ?? null;
  return mapValues(shape, (member, field) => partOf(value[field], member));
}

function isPlain(value: Json): boolean {
  return typeof value === 'object' && value !== null && !('asymmetricMatch' in value);
}

function mapValues(object: Json, map: (value: Json, field: string) => Json): Json {
  return Object.fromEntries(
    Object.entries(object).map(([field, value]) => [field, map(value, field)]),
  );
}
