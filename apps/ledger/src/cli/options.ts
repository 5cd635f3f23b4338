import { InvalidArgumentError, Option, type Command } from 'commander';
import { withConnectionOptions, type ConnectionFlags } from './connection';
import { Failure } from './failure';
import { endOnClosedOutput, type OutputFlags } from './output';

export type ClientFlags = ConnectionFlags & OutputFlags;

export interface MomentFlags {
  readonly atSequence?: number;
  readonly atTime?: string;
}

export interface SelectionFlags {
  readonly all?: boolean;
  readonly none?: boolean;
}

export type Definition = [parent: Command, usage: string, summary: string, ...examples: string[]];

const UNIT_MS: Partial<Record<string, number>> = { s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };

export function withExamples(command: Command, examples: readonly string[]): Command {
  const lines = examples.map((example) => `  approval-ledger ${example}`);
  return command.addHelpText('after', `\nExamples:\n${lines.join('\n')}`);
}

export function localCommand(...[parent, usage, summary, ...examples]: Definition): Command {
  return withExamples(parent.command(usage), examples)
    .description(summary)
    .option('--json', 'print JSON, for scripts')
    .hook('preAction', endOnClosedOutput);
}

export function clientCommand(...definition: Definition): Command {
  return withConnectionOptions(localCommand(...definition));
}

export function atSequenceOption(): Option {
  return new Option('--at-sequence <n>', 'as it was just after this event').argParser(wholeNumber);
}

export function atTimeOption(): Option {
  return new Option('--at-time <time>', 'as it was at an RFC 3339 time, or such as 2h ago')
    .argParser(pastTime)
    .conflicts('atSequence');
}

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

export function pastTime(text: string): string {
  return timeOf(text, Date.now(), -1);
}

/** A span such as 30d counts from `start`. The ledger judges whether a time is a real one. */
export function timeOf(text: string, start = Date.now(), direction = 1): string {
  const [, count, unit = ''] = /^(\d{1,5})([a-z])$/.exec(text) ?? [];
  const unitMs = UNIT_MS[unit];
  if (unitMs) return new Date(start + direction * Number(count) * unitMs).toISOString();
  if (/^\d{4}-\d\d-\d\dT.+(Z|[+-]\d\d:\d\d)$/i.test(text)) return text;
  throw new Failure(
    `"${text}" is not a time`,
    'Write a time with its zone, as 2030-01-31T09:00:00Z, or a span in s, m, h, d or w, as 30d.',
  );
}

export function fullCapability(written: string): string {
  return /^(read|write):/.test(written) ? `host.v2.${written}` : written;
}

/** Nothing is approved by default, so exactly one way of choosing must be used. */
export function selectionOf(
  named: readonly string[],
  { all, none }: SelectionFlags,
  declared?: readonly string[],
): readonly string[] {
  if ([named.length > 0, all, none].filter(Boolean).length === 1)
    return all && declared ? declared : named.map(fullCapability);
  throw new Failure(
    `either name the capabilities, or say ${declared ? '--all or --none' : '--none'}`,
    declared && `The manifest declares ${listed(declared)}.`,
  );
}

/** In the short form that commands also take. */
export function listed(capabilities: readonly string[]): string {
  return capabilities.map((id) => id.replace(/^host\.v2\./, '')).join(', ') || 'nothing';
}
