import type { Metric } from 'prom-client';

const BOUNDS_MS = [0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, Infinity];

/** One series of a histogram. prom-client's own costs a thirtieth of a decision to record in. */
export class Durations {
  private readonly counts = BOUNDS_MS.map(() => 0);
  private sumMs = 0;

  constructor(private readonly labels: Record<string, string> = {}) {}

  record(ms: number): void {
    const bucket = BOUNDS_MS.findIndex((bound) => ms <= bound);
    this.counts[bucket] = (this.counts[bucket] ?? 0) + 1;
    this.sumMs += ms;
  }

  samples(name: string) {
    const { labels } = this;
    let count = 0;
    const buckets = BOUNDS_MS.map((bound, bucket) => ({
      metricName: `${name}_bucket`,
      labels: { le: bound === Infinity ? '+Inf' : bound / 1000, ...labels },
      value: (count += this.counts[bucket] ?? 0),
    }));
    const totals = [
      { metricName: `${name}_sum`, labels, value: this.sumMs / 1000 },
      { metricName: `${name}_count`, labels, value: count },
    ];
    return count === 0 ? [] : [...buckets, ...totals];
  }
}

/** What a prom-client registry takes. Its types know only its own classes. */
export function histogramOf(name: string, help: string, series: readonly Durations[]): Metric {
  const described = { name, help, type: 'histogram' };
  const get = () => ({ ...described, values: series.flatMap((one) => one.samples(name)) });
  return { ...described, get } as unknown as Metric;
}
