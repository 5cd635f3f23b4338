import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeWithData } from '../../../../test/support/reference-data';
import { readManifest } from './read-manifest';

const HEAD = 'id: sync\nversion: "1.10"\n';
const CLEAN = `${HEAD}capabilities:\n  api_read:\n    - tasks\n  api_write:\n    - tasks\n`;
const DECLARED = ['host.v2.read:tasks', 'host.v2.write:tasks'];
const READING = {
  plugin_id: 'sync',
  version: '1.10',
  manifest_digest: createHash('sha256').update(DECLARED.join('\0')).digest('hex'),
  declared_capability_ids: DECLARED,
  fenced_declarations: [],
};
const AS_OBJECT = {
  id: 'sync',
  version: '1.10',
  capabilities: { api_write: ['tasks'], api_read: ['tasks'] },
};

it.each([
  ['clean YAML', CLEAN],
  ['a byte order mark', `\ufeff${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['no last newline', CLEAN.trimEnd()],
  ['an unquoted version', CLEAN.replaceAll('"', '')],
  ['document markers and comments', `# A plugin\n---\n${CLEAN}...\n`],
  ['an empty document after it', `${CLEAN}---\n`],
  ['empty keys', `${CLEAN}  events:\nagent_tools:\n`],
  ['unknown keys', `${CLEAN}homepage: none\nui: { pages: [a] }\n`],
  ['repeated and padded entries', `${CLEAN}    - " tasks "\n`],
  ['an alias', `${HEAD}capabilities: { api_read: &both [tasks], api_write: *both }`],
  [
    'a merge key',
    `${HEAD}base: &base { api_read: [tasks] }\ncapabilities: { <<: *base, api_write: [tasks] }`,
  ],
  ['JSON indented with tabs', JSON.stringify(AS_OBJECT, null, '\t')],
  ['JSON with a byte order mark', `\ufeff${JSON.stringify(AS_OBJECT)}`],
  ['a parsed object', AS_OBJECT],
])('reads the same from a manifest with %s', (_, source) => {
  expect(readManifest(source)).toStrictEqual(READING);
});

it.each([HEAD, `${HEAD}capabilities:\n`, `${HEAD}capabilities: { api_read: [], api_write: }`])(
  'reads %j as declaring nothing',
  (source) => {
    expect(readManifest(source)).toStrictEqual({
      ...READING,
      declared_capability_ids: [],
      manifest_digest: 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',
    });
  },
);

it.each([
  ['a reserved resource', '    - merge\n    - " deploy"', ['api_write:deploy', 'api_write:merge']],
  [
    'a resource that is not exact',
    '    - "*"\n    - Tasks\n    - a-b\n    - ""',
    ['api_write:', 'api_write:*', 'api_write:Tasks', 'api_write:a-b'],
  ],
  ['resources beyond ASCII, in byte order', '    - 😀\n    - ～', ['api_write:～', 'api_write:😀']],
  [
    'every other kind of declaration',
    '  state: true\n  secrets: true\n  auth: { oauth: x }\n  events: [task.created]',
    ['auth', 'events', 'events:task.created', 'secrets', 'state'],
  ],
])('fences %s, and leaves it out of the digest', (_, lines, fenced_declarations) => {
  expect(readManifest(CLEAN + lines)).toStrictEqual({ ...READING, fenced_declarations });
});

it.each([
  ['nothing', '# only a comment', /empty/],
  ['a list', '- id: sync', /mapping/],
  ['no id', 'version: 1.0.0', /id is missing/],
  ['no version', 'id: sync', /version is missing/],
  ['a padded id', 'id: " sync"\nversion: 1', /id must be/],
  ['broken YAML', `${HEAD}capabilities: [`, /line \d/],
  ['a repeated key', `${CLEAN}  api_read: [users]`, /line 8.*api_read.*repeated/],
  ['two documents', `${CLEAN}---\n${CLEAN}`, /more than one/],
  ['a scalar for a list', `${HEAD}capabilities: { api_read: tasks }`, /api_read must be a list/],
  ['a number for a name', `${HEAD}capabilities: { api_read: [tasks, 2024] }`, /entry 2.*quote/],
  ['a list for capabilities', `${HEAD}capabilities: [api_read]`, /capabilities must be a mapping/],
  ['API_READ', `${HEAD}capabilities: { API_READ: [tasks] }`, /spelled api_read/],
  ['apiWrite', `${HEAD}capabilities: { apiWrite: [tasks] }`, /spelled api_write/],
  ['api-read', `${HEAD}capabilities: { api-read: [tasks] }`, /spelled api_read/],
  ['Capabilities', `${HEAD}Capabilities: { api_read: [tasks] }`, /spelled capabilities/],
  ['agentTools', `${HEAD}agentTools: []`, /spelled agent_tools/],
  [
    'api_read left unindented',
    `${HEAD}capabilities:\napi_read: [tasks]`,
    /indented under capabilities/,
  ],
  ['a circular alias', `${HEAD}loop: &loop [*loop]`, /nested|aliases/],
  ['deep nesting', `${HEAD}deep: ${'['.repeat(100)}${']'.repeat(100)}`, /nested/],
])('refuses %s, and names the cause', (_, source, cause) => {
  expect(() => readManifest(source)).toThrow(
    expect.objectContaining({ code: 'invalid_manifest', message: expect.stringMatching(cause) }),
  );
});

describeWithData('a real manifest', 'manifests', (folder) => {
  const read = (file: string) => readFileSync(join(folder, file), 'utf8');
  it.each(Object.entries<object>(JSON.parse(read('expected.json'))))(
    '%s gives the expected ids and digest, however it was saved',
    (file, expected) => {
      expect(readManifest(read(file))).toMatchObject(expected);
      expect(readManifest(`\ufeff${read(file).replaceAll('\n', '\r\n')}`)).toMatchObject(expected);
    },
  );
});
