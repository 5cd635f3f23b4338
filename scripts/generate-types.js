// Writes the API's TypeScript types from the protos. With --check, fails if they are out of date.
const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const prettier = require('prettier');
const { loadProtos } = require('../dist/apps/ledger/src/grpc/protos');
const { messageSchema } = require('../dist/apps/ledger/src/openapi/message-schema');

const TARGET = join(__dirname, '../libs/api/src/generated/messages.ts');

const docOf = ({ description }) => (description ? `/** ${description} */\n` : '');

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split('/').pop();
  if (schema.enum) return `(${schema.enum.map((value) => `'${value}'`).join(' | ')})`;
  if (schema.items) return `readonly ${typeOf(schema.items)}[]`;
  if (schema.additionalProperties) return `Record<string, ${typeOf(schema.additionalProperties)}>`;
  return [schema.type].flat().join(' | ').replace('integer', 'number');
}

function declarationOf(message) {
  const schema = messageSchema(message);
  const fields = Object.entries(schema.properties).map(([name, field]) => {
    const mark = schema.required.includes(name) ? '' : '?';
    return `${docOf(field)}${name}${mark}: ${typeOf(field)};`;
  });
  if (fields.length === 0) return `export type ${message.name} = object;`;
  return `${docOf(schema)}export interface ${message.name} {\n${fields.join('\n')}\n}`;
}

async function main() {
  const { messages, services } = loadProtos();
  const calls = services
    .flatMap(({ rpcs }) => rpcs.filter((rpc) => !rpc.streamsRequests))
    .map((rpc) => `${rpc.name}: { request: ${rpc.request.name}; response: ${rpc.response.name} };`);
  const source = [
    '// Generated from proto/ by `npm run generate`. Do not edit.',
    `export interface Calls {\n${calls.join('\n')}\n}`,
    ...messages.filter(({ name }) => name !== 'CapabilityList').map(declarationOf),
  ].join('\n\n');
  const options = { ...(await prettier.resolveConfig(TARGET)), filepath: TARGET };
  const text = await prettier.format(source, options);
  if (!process.argv.includes('--check')) writeFileSync(TARGET, text);
  else if (readFileSync(TARGET, 'utf8') !== text) {
    throw new Error('The API types differ from the protos: run `npm run generate`.');
  }
}

void main();
