/** How long background work may hold the thread before decisions get a turn. */
const SLICE_MS = 0.5;

const paused: (() => void)[] = [];

/** One paused job resumes in each turn of the event loop, however many there are. */
function resumeOne(): void {
  paused.shift()?.();
  if (paused.length > 0) setImmediate(resumeOne);
}

/** Splits long synchronous work into slices: `if (pacer.due) await pacer.pause()`. */
export class Pacer {
  private sliceEnd: number;

  constructor(private readonly sliceMs = SLICE_MS) {
    this.sliceEnd = performance.now() + sliceMs;
  }

  get due(): boolean {
    return performance.now() >= this.sliceEnd;
  }

  async pause(): Promise<void> {
    await new Promise<void>((resolve) => {
      if (paused.push(resolve) === 1) setImmediate(resumeOne);
    });
    this.sliceEnd = performance.now() + this.sliceMs;
  }
}
