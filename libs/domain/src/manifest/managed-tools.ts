import { compareBytes, isRecord } from '../text';
import { invalidManifest } from './parse-yaml';

const MANAGED_SURFACE = 'managed-conversation';
const HINTS = ['read_only_hint', 'destructive_hint', 'idempotent_hint', 'open_world_hint'];

/**
 * The agent tools that a managed conversation can call, as the JSON that Kandev's Go code hashes
 * into the digest; nothing if there are none.
 */
export function managedToolsJson(agentTools: unknown): string | undefined {
  const tools = agentTools ?? [];
  if (!Array.isArray(tools) || !tools.every(isRecord)) {
    throw invalidManifest('agent_tools must be a list of mappings');
  }
  const managed = tools
    .filter((tool) => surfacesOf(tool).includes(MANAGED_SURFACE))
    .sort((left, right) => compareBytes(textOf(left, 'name'), textOf(right, 'name')));
  return managed.length === 0 ? undefined : `[${managed.map(toolJson).join(',')}]`;
}

function toolJson(tool: Record<string, unknown>): string {
  const output = mappingOf(tool, 'output_schema') ?? {};
  const annotations = mappingOf(tool, 'annotations') ?? {};
  const hints = HINTS.filter((hint) => (annotations[hint] ?? null) !== null);
  if (hints.some((hint) => typeof annotations[hint] !== 'boolean')) {
    throw invalidManifest("an agent tool's annotations must be true or false");
  }
  return objectJson([
    ['name', goJson(textOf(tool, 'name'))],
    ['description', goJson(textOf(tool, 'description'))],
    ['surfaces', goJson(surfacesOf(tool).toSorted(compareBytes))],
    ['input_schema', goJson(mappingOf(tool, 'input_schema'))],
    ...(Object.keys(output).length > 0 ? [['output_schema', goJson(output)] as const] : []),
    ['annotations', objectJson(hints.map((hint) => [hint, goJson(annotations[hint])]))],
  ]);
}

/** Go's `json.Marshal`: keys in byte order, and characters that matter to HTML escaped. */
function goJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(goJson).join(',')}]`;
  if (isRecord(value)) {
    const keys = Object.keys(value).sort(compareBytes);
    return objectJson(keys.map((key) => [key, goJson(value[key])]));
  }
  if (typeof value === 'bigint') return value.toString();
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw invalidManifest("an agent tool's schema holds a number that JSON cannot");
  }
  return JSON.stringify(value).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function objectJson(members: (readonly [key: string, json: string])[]): string {
  return `{${members.map(([key, json]) => `${goJson(key)}:${json}`).join(',')}}`;
}

function surfacesOf(tool: Record<string, unknown>): string[] {
  const surfaces = tool.surfaces ?? [];
  if (Array.isArray(surfaces) && surfaces.every((item) => typeof item === 'string'))
    return surfaces;
  throw invalidManifest("an agent tool's surfaces must be a list of text");
}

function textOf(tool: Record<string, unknown>, key: string): string {
  const value = tool[key] ?? '';
  if (typeof value === 'string') return value;
  throw invalidManifest(`an agent tool's ${key} must be text`);
}

function mappingOf(tool: Record<string, unknown>, key: string): Record<string, unknown> | null {
  const value = tool[key] ?? null;
  if (value === null || isRecord(value)) return value;
  throw invalidManifest(`an agent tool's ${key} must be a mapping`);
}
