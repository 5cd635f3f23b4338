import { Injectable } from '@nestjs/common';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { OPERATION_NAMES, type Decision, type ErrorCode, type OperationName } from '#api';
import { Admission } from './gateway/admission';
import { Rebuilds } from './replica/rebuilds';
import { Replica } from './replica/replica';

const SECONDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5];

/** Every label takes its values from a fixed list, never from a caller. */
@Injectable()
export class Metrics {
  readonly registry = new Registry();
  private readonly decisions = new Map<string, number>();
  private readonly calls;
  private readonly durations;
  private readonly catchUps;

  constructor(replica: Replica, rebuilds: Rebuilds, admission: Admission) {
    const named = <Label extends string>(name: string, help: string, ...labelNames: Label[]) => ({
      name: `approval_ledger_${name}`,
      help,
      labelNames,
      registers: [this.registry],
    });
    const { decisions } = this;
    new Counter({
      ...named('decisions_total', 'Decisions, by the reason for denial or "allowed".', 'reason'),
      collect() {
        for (const [reason, count] of decisions) this.inc({ reason: reason || 'allowed' }, count);
        decisions.clear();
      },
    });
    this.calls = new Counter(
      named('calls_total', 'Calls, by their error code or "ok".', 'operation', 'code'),
    );
    const durations = new Histogram({
      ...named('call_duration_seconds', 'Time from a request to its answer.', 'operation'),
      buckets: SECONDS,
    });
    this.durations = new Map(
      OPERATION_NAMES.map((operation) => [operation, durations.labels({ operation })]),
    );
    this.catchUps = new Histogram({
      ...named('catch_up_duration_seconds', 'Time that a call waits for proof of freshness.'),
      buckets: SECONDS,
    });

    const gauge = (
      name: string,
      help: string,
      label: string | undefined,
      read: () => [string, number][],
    ) =>
      new Gauge({
        ...named(name, help, ...(label ? [label] : [])),
        collect() {
          for (const [key, value] of read()) this.set(label ? { [label]: key } : {}, value);
        },
      });
    gauge('ready', '1 while the replica can answer.', undefined, () => [
      ['', Number(replica.outage$.value === undefined)],
    ]);
    gauge('sequence', 'The last event applied.', undefined, () =>
      replica.isLoaded ? [['', replica.state.sequence]] : [],
    );
    gauge(
      'projection_lag_seconds',
      'Time since the projections were last shown to be current.',
      undefined,
      () => [['', (Date.now() - replica.caughtUpAt) / 1000]],
    );
    gauge('projection_lag_events', 'Events that a rebuild has still to read.', 'projection', () =>
      (replica.isLoaded ? rebuilds.list() : []).map(
        ({ name, sequence, rebuilt_sequence = sequence }) => [
          name,
          Math.max(0, sequence - rebuilt_sequence),
        ],
      ),
    );
    gauge('in_progress', 'Admitted calls, weighted by size.', 'lane', () =>
      Object.entries(admission.used),
    );
  }

  /** Counted in a plain map, since a batch brings a thousand at once. */
  decided({ reason }: Decision): void {
    this.decisions.set(reason, (this.decisions.get(reason) ?? 0) + 1);
  }

  called(operation: OperationName, code: ErrorCode | undefined, ms: number): void {
    this.calls.inc({ operation, code: code ?? 'ok' });
    this.durations.get(operation)?.observe(ms / 1000);
  }

  caughtUp(ms: number): void {
    this.catchUps.observe(ms / 1000);
  }
}
