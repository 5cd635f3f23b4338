export const IN_FLIGHT = 32;
export const SECONDS = Number(process.env.BENCH_SECONDS ?? 3);
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

export interface Load {
  readonly perSecond: number;
  readonly p99Ms: number;
}

export function median(values: number[]): number {
  return values.toSorted((left, right) => left - right)[Math.floor(values.length / 2)];
}

type Figures = Record<string, number>;

/** Runs the contenders in turn, after a round to warm up, and gives each one's medians. */
export async function alternating<Name extends string, Result extends object>(
  contenders: Record<Name, () => Promise<Result>>,
  warmUp = true,
): Promise<Record<Name, Result>> {
  const entries = Object.entries<() => Promise<Result>>(contenders);
  const runs = new Map(entries.map(([name]) => [name, [] as Figures[]]));
  for (let round = warmUp ? 0 : 1; round <= ROUNDS; round++) {
    for (const [name, contender] of entries) {
      const result = (await contender()) as Figures;
      if (round > 0) runs.get(name)?.push(result);
    }
  }
  const medians = (results: Figures[]) =>
    Object.fromEntries(
      Object.keys(results[0]).map((figure) => [
        figure,
        median(results.map((result) => result[figure])),
      ]),
    );
  return Object.fromEntries([...runs].map(([name, results]) => [name, medians(results)])) as Record<
    Name,
    Result
  >;
}

export async function msOf(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Keeps `width` tasks in flight while `more` holds for the next index. Gives how many ran. */
export async function inParallel(
  width: number,
  more: (index: number) => boolean,
  task: (index: number) => Promise<unknown>,
): Promise<number> {
  let next = 0;
  const worker = async () => {
    while (more(next)) await task(next++);
  };
  await Promise.all(Array.from({ length: width }, worker));
  return next;
}

export async function rateOf(
  task: (index: number) => Promise<unknown>,
  width = IN_FLIGHT,
): Promise<number> {
  const started = performance.now();
  const count = await inParallel(width, () => performance.now() < started + SECONDS * 1000, task);
  return (count * 1000) / (performance.now() - started);
}
