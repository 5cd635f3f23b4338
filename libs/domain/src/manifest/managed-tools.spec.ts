import { createHash } from 'node:crypto';
import { readManifest } from './read-manifest';

const DECLARED = 'host.v2.write:managed_agent_tools';
const MANAGED = 'surfaces: [managed-conversation]';
const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

function digestWith(...tools: string[]): string {
  const head = 'id: sync\nversion: 1.0.0\ncapabilities: { api_write: [managed_agent_tools] }';
  return readManifest(`${head}\nagent_tools: [${tools.map((tool) => `{ ${tool} }`).join(', ')}]`)
    .manifest_digest;
}

/** A tool as Go writes it. */
function written({
  name = 't',
  description = 'd',
  surfaces = '"managed-conversation"',
  input = '{}',
  output = '',
  annotations = '',
}): string {
  return `{"name":"${name}","description":"${description}","surfaces":[${surfaces}],"input_schema":${input},${output}"annotations":{${annotations}}}`;
}

const TOOL = `name: t, description: d, ${MANAGED}`;
const PLAIN = `${TOOL}, input_schema: {}`;

it("gives Kandev's digest for its worked example", () => {
  expect(
    digestWith(
      `name: read_task, description: Read one task., ${MANAGED}, input_schema: { type: object }`,
    ),
  ).toBe('90c13840a76945efb11d2f299e68912512727474fb04333cea691f1afaecbb64');
});

it('leaves out tools that no managed conversation can call', () => {
  const other = 'name: other, surfaces: [chat]';
  expect(digestWith(other)).toBe(sha256(DECLARED));
  expect(digestWith(other, PLAIN)).toBe(digestWith(PLAIN));
});

it('orders tools by the bytes of their names', () => {
  const tools = ['b', '😀', 'B', '～'].map((name) => PLAIN.replace('name: t', `name: ${name}`));
  expect(digestWith(...tools)).toBe(
    sha256(`${DECLARED}\0[${['B', 'b', '～', '😀'].map((name) => written({ name }))}]`),
  );
});

it.each([
  [
    'keeps all surfaces, sorted',
    PLAIN.replace('[managed-conversation', '[web, managed-conversation, chat'),
    { surfaces: '"chat","managed-conversation","web"' },
  ],
  [
    'leaves out an empty output schema and unknown keys',
    `${PLAIN}, output_schema: {}, timeout: 5`,
    {},
  ],
  [
    'puts the output schema after the input schema',
    `output_schema: { type: string }, ${PLAIN}`,
    { output: '"output_schema":{"type":"string"},' },
  ],
  [
    'orders annotations, and keeps an explicit false',
    `${PLAIN}, annotations: { open_world_hint: true, idempotent_hint: false, destructive_hint: true, read_only_hint: false }`,
    {
      annotations:
        '"read_only_hint":false,"destructive_hint":true,"idempotent_hint":false,"open_world_hint":true',
    },
  ],
  ['leaves out unset annotations', `${PLAIN}, annotations: { read_only_hint: null, title: x }`, {}],
  [
    'orders schema keys by bytes at every depth, and keeps the order of lists',
    `${TOOL}, input_schema: { b: [{ "9": 1, "10": 2 }, z, a], a: null, B: true }`,
    { input: '{"B":true,"a":null,"b":[{"10":2,"9":1},"z","a"]}' },
  ],
  [
    'escapes what Go escapes, in keys too, and nothing else',
    `${TOOL}, input_schema: { "<a>": "x & y\\u2028\\u2029é/\\n" }`,
    { input: '{"\\u003ca\\u003e":"x \\u0026 y\\u2028\\u2029é/\\n"}' },
  ],
  [
    'writes numbers as Go does',
    `${TOOL}, input_schema: { a: 1.0, b: 0.5, c: 9007199254740993, d: 1.0e+21 }`,
    { input: '{"a":1,"b":0.5,"c":9007199254740993,"d":1e+21}' },
  ],
])('%s', (_, tool, parts) => {
  expect(digestWith(tool)).toBe(sha256(`${DECLARED}\0[${written(parts)}]`));
});

it.each([
  `${TOOL}, input_schema: text`,
  `${TOOL}, input_schema: { a: .inf }`,
  `${PLAIN}, annotations: { read_only_hint: 1 }`,
  'name: t, surfaces: managed-conversation',
])('refuses the tool { %s }, whose digest it could only guess', (tool) => {
  expect(() => digestWith(tool)).toThrow(expect.objectContaining({ code: 'invalid_manifest' }));
});
