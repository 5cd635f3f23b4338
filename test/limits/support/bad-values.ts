import * as fc from 'fast-check';
import type { Field } from 'protobufjs';
import { OPERATIONS, pathFieldsOf, type OperationName } from '#api';
import { loadProtos } from '../../../apps/ledger/src/grpc/protos';
import { READ_TASKS } from '../../support/examples';
import { times } from './observe';

/** What a field travels in, which decides the values that can be sent at all. */
export type Carrier = 'json' | 'url' | 'protobuf';

const RPCS = loadProtos().services.flatMap(({ rpcs }) => rpcs);

export function fieldsOf(name: string): Field[] {
  return RPCS.filter((rpc) => rpc.name === name).flatMap(({ request }) => request.fieldsArray);
}

export function carrierOf(transport: string, name: OperationName, field: Field): Carrier {
  if (transport === 'gRPC') return 'protobuf';
  const operation = OPERATIONS[name];
  return operation.method === 'GET' || pathFieldsOf(operation).includes(field.name)
    ? 'url'
    : 'json';
}

const NEVER_TEXT = ['   ', 'a\0b', 'x'.repeat(4097)];
const OVER_1024_BYTES = ['x'.repeat(1025), 'é'.repeat(513)];
const NEVER_IDS = ['', ...NEVER_TEXT, ...OVER_1024_BYTES, ' a', 'a ', 'a\nb', '\x1b[2J', 'a\x85b'];
const NEVER_TIMES = ['2999-02-30T00:00:00Z', '2999-13-01T00:00:00Z', '2999-01-01', 'tomorrow'];
const NEVER_CAPABILITIES = [...NEVER_IDS, 'host.v2.read:*', 'host.v2.write:merge', 'api_read:x'];

const BAD_TEXT: Record<string, string[]> = {
  reason: ['', ...NEVER_TEXT, ...OVER_1024_BYTES],
  request_digest: ['', ...NEVER_TEXT],
  method_digest: ['', ...NEVER_TEXT],
  cursor: [...NEVER_TEXT, '1.AAAAAAAAAAAA', '-1', 'zzzzzzzzzzzzzzzzzzzz.'],
  manifest: ['', ...NEVER_TEXT, '[]', '{', 'id: a', 'id: a\nversion: 1\ncapabilities: all'],
  version_constraint: [...NEVER_IDS, '>>1', 'latest'],
  capability_id: [...NEVER_IDS, 'a b', 'x'.repeat(257)],
  expires_at: ['', ...NEVER_TEXT, ...NEVER_TIMES],
  at_time: ['', ...NEVER_TEXT, ...NEVER_TIMES],
  since: ['', ...NEVER_TEXT, ...NEVER_TIMES],
  until: ['', ...NEVER_TEXT, ...NEVER_TIMES],
};

const BAD_LISTS = [...NEVER_CAPABILITIES.map((id) => [id]), times(1025, () => READ_TASKS)];

/** Values that the documented limits rule out. They are not taken from the product's own rules. */
export function badValues(field: Field, carrier: Carrier): unknown[] {
  const onlyIn = (only: Carrier, ...values: unknown[]) => (carrier === only ? values : []);
  if (field.map) {
    const entry = (ids: unknown) => (carrier === 'json' ? ids : { capability_ids: ids });
    return [
      ...BAD_LISTS.map((ids) => ({ list_tasks: entry(ids) })),
      ...NEVER_IDS.map((name) => ({ [name]: entry([]) })),
      ...onlyIn('json', [], 'text', 1, { list_tasks: READ_TASKS }, { list_tasks: null }),
    ];
  }
  if (field.name === 'requests') return [times(1001, () => ({})), ...onlyIn('json', {}, 'a', 1)];
  if (field.repeated) {
    return [...BAD_LISTS, ...onlyIn('json', READ_TASKS, {}, 1, [1], [null], [[READ_TASKS]])];
  }
  if (field.type === 'bool') return [...onlyIn('json', 'true', 1), ...onlyIn('url', '1', 'yes')];
  if (field.type === 'string') {
    const surrogate = field.name.endsWith('_digest') ? [] : ['a\ud800'];
    const notText = [1, true, ['a'], { toString: 1 }];
    return [...(BAD_TEXT[field.name] ?? NEVER_IDS), ...onlyIn('json', ...notText, ...surrogate)];
  }
  return [
    -1,
    ...(field.name === 'limit' ? [0, 1001] : [2 ** 53]),
    ...onlyIn('json', 1.5, 1e308, '1', true, [1], {}),
    ...onlyIn('url', '1.5', '1e3', '0x1', '', 'NaN', '9'.repeat(400)),
  ];
}

/** Text that means something to JavaScript, SQL, CSV, SemVer or a date parser. */
const awkwardText = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: 'grapheme-ascii' }),
  fc.constantFrom('__proto__', 'constructor', 'toString', '$all', '%', '"', "' OR 1--", '*', '=1'),
  fc.constantFrom('0000-01-01T00:00:00+23:59', '9999-12-31T23:59:59Z', '2016-12-31T23:59:60Z'),
  fc.constantFrom('99999999999999999999.0.0', '^1 || '.repeat(150).trim(), 'x'.repeat(1024)),
);

/** Any value that the carrier can hold, valid or not. */
export function anyValue(field: Field, carrier: Carrier): fc.Arbitrary<unknown> {
  const number = fc.oneof(fc.integer({ min: -1, max: 50 }), fc.maxSafeInteger());
  const list = fc.array(fc.oneof(awkwardText, fc.constant(READ_TASKS)));
  if (carrier === 'url') return fc.oneof(awkwardText, number, fc.boolean());
  if (carrier === 'json') {
    const json = fc.jsonValue({ stringUnit: 'binary' });
    return fc.oneof(awkwardText, number, list, json, fc.dictionary(awkwardText, list));
  }
  if (field.map) return fc.dictionary(awkwardText, fc.record({ capability_ids: list }));
  if (field.name === 'requests') return fc.array(fc.record({ workspace_id: awkwardText }));
  if (field.repeated) return list;
  if (field.type === 'bool') return fc.boolean();
  return field.type === 'string' ? awkwardText : number;
}
