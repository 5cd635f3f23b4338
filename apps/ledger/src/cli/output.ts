const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };

/** Colour is kept apart from the text, so that all text can be escaped on its way out. */
export type Line = string | { readonly colour: keyof typeof COLOURS; readonly text: string };

export interface OutputFlags {
  readonly json?: boolean;
}

const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Escapes as JSON does, so that escaped JSON still parses to the same value. */
export function printable(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function print(lines: readonly Line[], stream: NodeJS.WriteStream = process.stdout): void {
  const coloured = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const textOf = (line: Line): string => {
    if (typeof line === 'string') return printable(line);
    const text = printable(line.text);
    return coloured ? `\x1b[${COLOURS[line.colour]}m${text}\x1b[0m` : text;
  };
  stream.write(lines.map((line) => `${textOf(line)}\n`).join(''));
}

/** For the person at the terminal, and not for what reads the result. */
export function remark(...lines: Line[]): void {
  print(lines, process.stderr);
}

/** Prints the value as one line of JSON for a script, or else the lines for a person. */
export function show({ json }: OutputFlags, value: unknown, lines: readonly Line[]): void {
  print(json ? [JSON.stringify(value)] : lines);
}

export async function showTable<Item>(
  flags: OutputFlags,
  source: AsyncIterable<Item> | Iterable<Item>,
  columns: Record<string, (item: Item) => string | number | null | undefined>,
): Promise<void> {
  const items = await collect(source);
  const cells = Object.values(columns);
  const headings = Object.keys(columns).map((heading) => heading.toUpperCase());
  const rows = items.map((item) => cells.map((cell) => printable(String(cell(item) ?? '-'))));
  const widths = headings.map(({ length }, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), length),
  );
  const lineOf = (row: string[]): string =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd();
  const table: Line[] = [{ colour: 'bold', text: lineOf(headings) }, ...rows.map(lineOf)];
  show(flags, items, items.length > 0 ? table : ['Nothing found.']);
}

export async function collect<Item>(source: AsyncIterable<Item> | Iterable<Item>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of source) items.push(item);
  return items;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** A reader that has had enough, such as `head`, is no failure. The exit code stays as it was set. */
export function endOnClosedOutput(): void {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => {
    if (code === 'EPIPE') process.exit();
    remark(`approval-ledger: cannot write the output: ${code ?? 'unknown'}`);
    process.exit(2);
  });
}
