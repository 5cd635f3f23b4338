import fc from 'fast-check';
import { Histogram, Registry } from 'prom-client';
import { Durations, histogramOf } from './durations';

const SECONDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5];

/** Sums are rounded, since one is added up in seconds and the other in milliseconds. */
async function textOf(registry: Registry): Promise<string> {
  const text = await registry.metrics();
  return text.replace(/(?<=_sum\S* )\S+/g, (sum) => Number(sum).toFixed(6));
}

test("is scraped exactly as prom-client's own histogram is", async () => {
  const duration = fc.oneof(
    fc.nat(14_000).map((halves) => halves / 2),
    fc.constantFrom(...SECONDS.map((seconds) => seconds * 1000)),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(duration, { minLength: 1 }), async (durations) => {
      const [ours, theirs] = [new Registry(), new Registry()];
      const series = new Durations({ operation: 'grant' });
      ours.registerMetric(histogramOf('took', 'Help.', [series, new Durations()]));
      const histogram = new Histogram({
        name: 'took',
        help: 'Help.',
        labelNames: ['operation'],
        buckets: SECONDS,
        registers: [theirs],
      });
      for (const ms of durations) {
        series.record(ms);
        histogram.observe({ operation: 'grant' }, ms / 1000);
      }
      expect(await textOf(ours)).toBe(await textOf(theirs));
    }),
  );
});
