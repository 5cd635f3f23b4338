export interface Comparison {
  readonly work: string;
  readonly unit: string;
  readonly ours: number;
  readonly peer: string;
  readonly theirs: number;
  /** Bounds on ours divided by theirs. */
  readonly atLeast?: number;
  readonly atMost?: number;
}

export const comparisons: Comparison[] = [];

export function figure(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: value < 10 ? 2 : 3 });
}

export function printRow(...cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHeader(...cells: string[]): void {
  console.log();
  printRow(...cells);
  printRow(...cells.map(() => '---'));
}

export function compare(...rows: Comparison[]): void {
  printHeader('Work', 'Ours', 'Against', 'Ratio', 'Target');
  for (const row of rows) {
    const { work, unit, ours, peer, theirs, atLeast, atMost } = row;
    const ratio = ours / theirs;
    const verdict = ratio >= (atLeast ?? 0) && ratio <= (atMost ?? Infinity) ? 'met' : '**missed**';
    const bound = atLeast === undefined ? `≤ ${atMost}` : `≥ ${atLeast}`;
    const target = (atLeast ?? atMost) === undefined ? '' : `${bound}, ${verdict}`;
    printRow(
      work,
      figure(ours) + unit,
      `${figure(theirs)}${unit}, ${peer}`,
      ratio.toPrecision(3),
      target,
    );
    comparisons.push(row);
  }
}

/** Decisions a second, ours beside Cerbos's, each pair on a scale of its own. */
export function chartOf(rows: Comparison[]): string {
  const [left, width, step] = [290, 330, 46];
  const bars = rows.map(({ work, ours, theirs }, index) => {
    const y = 44 + index * step;
    const bar = (value: number, offset: number, fill: string, note: string) => {
      const length = (width * value) / Math.max(ours, theirs);
      return (
        `<rect x="${left}" y="${y + offset}" width="${length.toFixed(1)}" height="16" fill="${fill}"/>` +
        `<text x="${(left + length + 6).toFixed(1)}" y="${y + offset + 13}">${figure(value)}${note}</text>`
      );
    };
    const label = `<text x="${left - 10}" y="${y + 21}" text-anchor="end">${work}</text>`;
    return (
      label +
      bar(ours, 0, '#1f6feb', ` (${(ours / theirs).toFixed(1)}×)`) +
      bar(theirs, 18, '#9aa4af', '')
    );
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 750 ${54 + rows.length * step}" font-family="sans-serif" font-size="13">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="${left}" y="24" font-weight="bold">Decisions a second: <tspan fill="#1f6feb">approval-ledger</tspan> and <tspan fill="#6e7781">Cerbos</tspan></text>`,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
