import { Injectable } from '@nestjs/common';
import { Counter, Gauge, Registry } from 'prom-client';
import { OPERATION_NAMES, type Decision, type ErrorCode, type OperationName } from '#api';
import { Durations, histogramOf } from './durations';
import { Admission } from './gateway/admission';
import { Rebuilds } from './replica/rebuilds';
import { Replica } from './replica/replica';

/** Counted in plain maps until a scrape, since prom-client hashes its labels at every count. */
type Tally = Map<string, number>;

function add(tally: Tally, key: string): void {
  tally.set(key, (tally.get(key) ?? 0) + 1);
}

/** Every label takes its values from a fixed list, never from a caller. */
@Injectable()
export class Metrics {
  readonly registry = new Registry();
  private readonly decisions: Tally = new Map();
  private readonly calls = new Map(
    OPERATION_NAMES.map((operation) => [
      operation,
      { codes: new Map() as Tally, durations: new Durations({ operation }) },
    ]),
  );
  private readonly catchUps = new Durations();

  constructor(replica: Replica, rebuilds: Rebuilds, admission: Admission) {
    const named = <Label extends string>(name: string, help: string, ...labelNames: Label[]) => ({
      name: `approval_ledger_${name}`,
      help,
      labelNames,
      registers: [this.registry],
    });
    const { decisions, calls } = this;
    new Counter({
      ...named('decisions_total', 'Decisions, by the reason for denial or "allowed".', 'reason'),
      collect() {
        for (const [reason, count] of decisions) this.inc({ reason: reason || 'allowed' }, count);
        decisions.clear();
      },
    });
    new Counter({
      ...named('calls_total', 'Calls, by their error code or "ok".', 'operation', 'code'),
      collect() {
        for (const [operation, { codes }] of calls) {
          for (const [code, count] of codes) this.inc({ operation, code }, count);
          codes.clear();
        }
      },
    });
    const histogram = (name: string, help: string, series: Durations[]) =>
      this.registry.registerMetric(histogramOf(named(name, help).name, help, series));
    histogram(
      'call_duration_seconds',
      'Time from a request to its answer.',
      [...calls.values()].map(({ durations }) => durations),
    );
    histogram('catch_up_duration_seconds', 'Time that a call waits for proof of freshness.', [
      this.catchUps,
    ]);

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

  decided({ reason }: Decision): void {
    add(this.decisions, reason);
  }

  called(operation: OperationName, code: ErrorCode | undefined, ms: number): void {
    const calls = this.calls.get(operation);
    if (!calls) return;
    add(calls.codes, code ?? 'ok');
    calls.durations.record(ms);
  }

  caughtUp(ms: number): void {
    this.catchUps.record(ms);
  }
}
