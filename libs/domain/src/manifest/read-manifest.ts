import { hash } from 'node:crypto';
import { isApprovable } from '../capabilities';
import { LIMITS } from '../limits';
import { canonicalList, isId, isRecord, isText, quote } from '../text';
import { managedToolsJson } from './managed-tools';
import { invalidManifest, parseYaml } from './parse-yaml';

/** All that the ledger keeps of a plugin's manifest. */
export interface Manifest {
  readonly plugin_id: string;
  readonly version: string;
  readonly manifest_digest: string;
  readonly declared_capability_ids: readonly string[];
  readonly fenced_declarations: readonly string[];
}

const PREFIXES = new Map([
  ['api_read', 'host.v2.read:'],
  ['api_write', 'host.v2.write:'],
]);

/** Reads YAML or JSON text, or a value already parsed from JSON. Throws `invalid_manifest`. */
export function readManifest(source: unknown): Manifest {
  const document = typeof source === 'string' ? parseYaml(source) : source;
  if (!isRecord(document)) throw invalidManifest('it must be a mapping with an id and a version');
  requireBounded(document);
  const plugin_id = requireId(document, 'id');
  const version = requireId(document, 'version');
  refuseLookalikes(document, ['capabilities', 'agent_tools']);
  const stray = [...PREFIXES.keys()].find((key) => key in document);
  if (stray) throw invalidManifest(`${stray} must be indented under capabilities`);

  const { declared, fenced } = readDeclarations(document.capabilities ?? {});
  const tools = managedToolsJson(document.agent_tools);
  const hashed = declared.join('\0') + (tools === undefined ? '' : `\0${tools}`);
  return {
    plugin_id,
    version,
    manifest_digest: hash('sha256', hashed, 'hex'),
    declared_capability_ids: declared,
    fenced_declarations: fenced,
  };
}

export function manifestOf(holder: Manifest): Manifest {
  const { plugin_id, version, manifest_digest, declared_capability_ids, fenced_declarations } =
    holder;
  return { plugin_id, version, manifest_digest, declared_capability_ids, fenced_declarations };
}

function readDeclarations(capabilities: unknown): { declared: string[]; fenced: string[] } {
  if (!isRecord(capabilities)) throw invalidManifest('capabilities must be a mapping');
  refuseLookalikes(capabilities, [...PREFIXES.keys()]);
  const declared: string[] = [];
  const fenced: string[] = [];
  for (const [key, value] of Object.entries(capabilities)) {
    const prefix = PREFIXES.get(key);
    if (prefix === undefined) fenced.push(...otherDeclarations(key, value));
    else {
      for (const entry of resourcesOf(key, value ?? [])) {
        if (isApprovable(prefix + entry)) declared.push(prefix + entry);
        else fenced.push(`${key}:${entry}`);
      }
    }
  }
  return { declared: boundedList(declared), fenced: boundedList(fenced) };
}

function resourcesOf(key: string, value: unknown): string[] {
  if (!Array.isArray(value))
    throw invalidManifest(`capabilities.${key} must be a list of names, such as [tasks]`);
  return value.map((entry: unknown, index) => {
    if (typeof entry === 'string') return entry.trim();
    throw invalidManifest(
      `capabilities.${key}: entry ${index + 1} is not text; quote it if it is a name`,
    );
  });
}

/** A key that is switched off declares nothing, so switching it on shows in an upgrade. */
function otherDeclarations(key: string, value: unknown): string[] {
  if (value === null || value === false) return [];
  if (!Array.isArray(value)) return [key];
  const named = value.filter((entry) => typeof entry === 'string');
  return value.length === 0 ? [] : [key, ...named.map((entry) => `${key}:${entry.trim()}`)];
}

function boundedList(entries: string[]): string[] {
  const list = canonicalList(entries.map((entry) => entry.toWellFormed()));
  if (list.length > LIMITS.listEntries) {
    throw invalidManifest(`capabilities has more than ${LIMITS.listEntries} entries of one kind`);
  }
  if (!list.every((entry) => isText(entry, LIMITS.idBytes))) {
    throw invalidManifest(`each entry under capabilities must be 1 to ${LIMITS.idBytes} bytes`);
  }
  return list;
}

function requireId(document: Record<string, unknown>, key: string): string {
  const value = document[key] ?? '';
  if (isId(value)) return value;
  if (value === '') throw invalidManifest(`${key} is missing`);
  throw invalidManifest(
    `${key} must be text of at most ${LIMITS.idBytes} bytes, with no control characters and no ` +
      'space at either end',
  );
}

/** `API_READ` or `apiRead` would otherwise be read, silently, as declaring nothing. */
function refuseLookalikes(mapping: Record<string, unknown>, names: string[]): void {
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');
  for (const key of Object.keys(mapping)) {
    const meant = names.find((name) => name !== key && letters(name) === letters(key));
    if (meant) throw invalidManifest(`${quote(key)} must be spelled ${meant}`);
  }
}

/** Aliases can make a small text into a huge or circular value. */
function requireBounded(document: unknown): void {
  let values = 0;
  let characters = 0;
  const walk = (value: unknown, depth: number): void => {
    if (depth > LIMITS.manifestDepth) {
      throw invalidManifest(`it is nested more than ${LIMITS.manifestDepth} deep`);
    }
    if (typeof value === 'string') characters += value.length;
    if (++values > LIMITS.manifestValues || characters > LIMITS.requestBytes) {
      throw invalidManifest(`it expands to more than ${LIMITS.manifestValues} values or 1 MiB`);
    }
    if (typeof value !== 'object' || value === null) return;
    if (!Array.isArray(value) && Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value)) {
      throw invalidManifest('it uses a YAML tag, such as !!set, that JSON has no form for');
    }
    for (const [key, member] of Object.entries(value)) {
      characters += key.length;
      walk(member, depth + 1);
    }
  };
  walk(document, 1);
}
