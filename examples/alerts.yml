# Prometheus rules for replicas scraped as the job "approval-ledger".
# GET /metrics needs a key with the admin scope: give its token in the job's `authorization`.
groups:
  - name: approval-ledger
    rules:
      - alert: LedgerReplicaDown
        expr: up{job="approval-ledger"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot be scraped'
          description: It is down, or its key cannot be checked. A minted key needs the store.

      - alert: LedgerReplicaNotReady
        expr: approval_ledger_ready == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} denies every decision'
          description: It cannot show that it is current. Its log gives the cause.

      - alert: LedgerDecisionsUnavailable
        expr: |
          sum by (instance) (rate(approval_ledger_decisions_total{reason="ledger_unavailable"}[5m]))
            / sum by (instance) (rate(approval_ledger_decisions_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} denies over 1% of decisions for want of the store'

      - alert: LedgerInternalErrors
        expr: sum by (instance, operation) (rate(approval_ledger_calls_total{code="internal"}[5m])) > 0
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.operation }} fails on {{ $labels.instance }}'
          description: Look for "failed" in its log.

      - alert: LedgerSheddingLoad
        expr: sum by (instance, operation) (rate(approval_ledger_calls_total{code="overloaded"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} refuses {{ $labels.operation }} as overloaded'

      - alert: LedgerCatchUpSlow
        expr: |
          histogram_quantile(0.99,
            sum by (instance, le) (rate(approval_ledger_catch_up_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} waits over 250 ms for the store'
          description: At LEDGER_DEADLINE_MS it denies.

      - alert: LedgerRebuildStuck
        expr: approval_ledger_projection_lag_events > 0 and delta(approval_ledger_projection_lag_events[10m]) >= 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'The rebuild of {{ $labels.projection }} on {{ $labels.instance }} is not gaining'

      - alert: LedgerKeysRefused
        expr: sum by (instance) (rate(approval_ledger_calls_total{code=~"unauthenticated|forbidden"}[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} keeps refusing keys'
          description: A host has a revoked or expired key, or someone is trying tokens.
