import { printable } from './output';

const WIDTH = 30;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

/** A bar on standard error, if that is a terminal. */
export class Progress {
  private drawnAt: number | undefined;

  draw(label: string, done: number, total: number): void {
    if (!process.stderr.isTTY || Date.now() - (this.drawnAt ?? 0) < REDRAW_MS) return;
    this.drawnAt = Date.now();
    const share = total > 0 ? Math.min(done / total, 1) : 1;
    const bar = '#'.repeat(Math.round(share * WIDTH)).padEnd(WIDTH, '.');
    process.stderr.write(`${CLEAR_LINE}${printable(label)} [${bar}] ${Math.floor(share * 100)}%`);
  }

  clear(): void {
    if (this.drawnAt !== undefined) process.stderr.write(CLEAR_LINE);
    this.drawnAt = undefined;
  }
}

export function withProgress<Result>(
  work: (progress: Progress) => Promise<Result>,
): Promise<Result> {
  const progress = new Progress();
  return work(progress).finally(() => progress.clear());
}
