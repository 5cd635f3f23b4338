import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { ERRORS, OPERATION_NAMES, OPERATIONS, writes, type OperationName } from '#api';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { CALLERS, decisionsIn, type Outcome } from './support/any-call';
import { anyValue, badValues, carrierOf, fieldsOf } from './support/bad-values';
import { forAll } from './support/effort';
import { eventCount } from './support/observe';
import { validRequest } from './support/valid-requests';

const WITH_FIELDS = OPERATION_NAMES.filter((name) => fieldsOf(name).length > 0);
const codesWhere = (test: (status: number) => boolean): string[] =>
  Object.entries(ERRORS).flatMap(([code, { http }]) => (test(http) ? [code] : []));
/** An empty id in a path can leave it with no route. */
const MALFORMED = [...codesWhere((status) => status === 400), 'too_large', 'not_found'];
const NOT_A_FAILURE = [...codesWhere((status) => status < 429), 'ok'];
const IDENTITY = ['installation_id', 'workspace_id', 'capability_id', 'revision'];

let ledger: LedgerProcess;

beforeAll(async () => {
  ledger = await startLedger({ env: { LEDGER_DEADLINE_MS: '30000' } });
});

describe.each(Object.entries(CALLERS))('over %s', (transport, send) => {
  it.each(WITH_FIELDS)('%s refuses or denies each malformed field', async (name) => {
    const valid = await validRequest(ledger, name);
    const before = await eventCount(ledger);
    const letThrough: string[] = [];
    for (const field of fieldsOf(name)) {
      const attempts = badValues(field, carrierOf(transport, name, field)).map(async (value) => {
        const outcome = await send(ledger, name, { ...valid, [field.name]: value });
        if (isTurnedAway(outcome)) return;
        letThrough.push(`${field.name}=${JSON.stringify(value).slice(0, 60)}: ${outcome.code}`);
      });
      await Promise.all(attempts);
    }
    expect(letThrough).toEqual([]);
    expect(await eventCount(ledger)).toBe(before);

    const control = await send(ledger, name, valid);
    expect(control.code).toBe('ok');
    expect(decisionsIn(control).filter(({ allowed }) => !allowed)).toEqual([]);
  });

  it.each(WITH_FIELDS)('%s does not fail on any value, or store a refusal', async (name) => {
    let valid = await validRequest(ledger, name);
    let stored = await eventCount(ledger);
    const changes = fieldsOf(name).map((field) =>
      fc.tuple(fc.constant(field.name), anyValue(field, carrierOf(transport, name, field))),
    );
    await forAll(3 * changes.length, fc.oneof(...changes), async ([field, value]) => {
      const outcome = await send(ledger, name, { ...valid, [field]: value });
      expect(NOT_A_FAILURE).toContain(outcome.code);
      const approved = field === 'revision' ? 1 : valid[field];
      if (field === 'requests' || (IDENTITY.includes(field) && value !== approved)) {
        const mayBeLeftOut = name === 'explain' && value === null;
        expect(decisionsIn(outcome).filter(({ allowed }) => allowed && !mayBeLeftOut)).toEqual([]);
      }
      if (outcome.code !== 'ok' || !isStored(name)) return;
      // Any refusal since the last count that stored something shows here.
      expect(await eventCount(ledger)).toBeLessThanOrEqual(stored + eventsOf(name));
      valid = await validRequest(ledger, name);
      stored = await eventCount(ledger);
    });
    expect(await eventCount(ledger)).toBe(stored);
  });
});

it.each(OPERATION_NAMES.filter((name) => OPERATIONS[name].effect !== 'decide'))(
  '%s refuses fields that it does not know',
  async (name) => {
    for (const field of ['extra', 'constructor', '__proto__', 'caller', 'signal']) {
      const request = { ...OPERATIONS[name].example, [field]: 'x' };
      const { code } = await CALLERS.HTTP(ledger, name, request);
      expect([field, code]).toEqual([field, 'invalid_request']);
    }
  },
);

it('can still load all that was accepted', async () => {
  const stored = await eventCount(ledger);
  expect(await ledger.stop()).toBe(0);
  rmSync(join(ledger.dataDir, 'projections'), { recursive: true });
  await ledger.start();
  expect(await eventCount(ledger)).toBe(stored);
  expect(ledger.logs.filter(({ level }) => level === 'error')).toEqual([]);
});

function isTurnedAway(outcome: Outcome): boolean {
  const [decision] = decisionsIn(outcome);
  if (!decision) return MALFORMED.includes(outcome.code);
  return !decision.allowed && decision.reason === 'malformed_request';
}

function isStored(name: OperationName): boolean {
  return writes(OPERATIONS[name]) && name !== 'rebuildProjection';
}

function eventsOf(name: OperationName): number {
  return name === 'installInWorkspace' ? 2 : 1;
}
