import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { answerSchema } from './answers';
import type { Discovered } from './discover';
import { SAMPLING } from './sample-events';

const WRITE_ADVICE =
  'Only a human can undo this. Read the current revision first and give it as expected_revision. ' +
  'Choose a new audit_id, and give the same one again to retry.';

export function toolOf({ name, summary, agent, input, output }: Discovered): Tool {
  const isWrite = agent?.writes === true;
  const tool = {
    name,
    description: isWrite ? `${summary}. ${WRITE_ADVICE}` : `${summary}.`,
    inputSchema: { ...input, type: 'object' },
    outputSchema: answerSchema(output),
    annotations: {
      readOnlyHint: !isWrite,
      destructiveHint: isWrite,
      // A write's audit id makes its repeats harmless.
      idempotentHint: true,
      openWorldHint: false,
    },
    _meta: { 'x-agent': agent },
  } satisfies Tool;
  if (name !== 'watchEvents') return tool;
  return {
    ...tool,
    description: SAMPLING.description,
    inputSchema: { ...tool.inputSchema, properties: { ...input.properties, ...SAMPLING.input } },
    outputSchema: answerSchema(SAMPLING.output),
  };
}
