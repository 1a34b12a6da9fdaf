# docs/operations.md says what to do about each. The scrape job must be named `descgen`.
groups:
  - name: descgen
    rules:
      - alert: DescgenDown
        expr: absent(up{job="descgen"} == 1) or max by (namespace) (descgen_ready) == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: No descgen process is up and ready.}
      - alert: DescgenRoleMissing
        # A role counts if it ran for most of ten minutes, which one in a crash loop does not.
        expr: sum by (namespace) (sum_over_time(max by (namespace, role) (descgen_role_running{role=~"pool|writer|approval|web"})[10m:1m]) > bool 5) < 4
        for: 20m
        labels: {severity: critical}
        annotations: {summary: One of the four roles does not run.}
      - alert: DescgenDeliveriesLate
        expr: max by (namespace) (descgen_deliveries_wait_seconds) > 3600
        for: 5m
        labels: {severity: warning}
        annotations: {summary: An approved description has waited an hour for its shop.}
      - alert: DescgenNotReady
        expr: descgen_ready == 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: A process is not ready. Its /readyz says why.}
      - alert: DescgenUpdatesStuck
        expr: max by (namespace) (descgen_outbox_wait_seconds) > 300
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Events do not leave the outbox.}
      - alert: DescgenEventsLate
        expr: max by (namespace, role) (descgen_event_age_seconds{role!="imports"}) > 900
        for: 15m
        labels: {severity: warning}
        annotations: {summary: A consumer is behind.}
      - alert: DescgenJobsLate
        expr: max by (namespace) (descgen_jobs_wait_seconds) > 6 * 3600
        for: 15m
        labels: {severity: warning}
        annotations: {summary: Jobs wait long for a writer.}
      - alert: DescgenLlmUnavailable
        expr: >-
          sum by (namespace) (increase(descgen_jobs_total{outcome="unavailable"}[70m])) > 0
          unless sum by (namespace) (increase(descgen_jobs_total{outcome="suggested"}[70m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations: {summary: The LLM gives no drafts.}
      - alert: DescgenJobsFailing
        expr: max by (namespace) (descgen_jobs_failing) > 0
        for: 1h
        labels: {severity: info}
        annotations: {summary: Some products keep failing.}
      - alert: DescgenBudgetSpent
        expr: max by (namespace) (descgen_llm_budget_used) >= 1
        for: 5m
        labels: {severity: info}
        annotations: {summary: Drafts wait for tomorrow's LLM budget.}
      - alert: DescgenDeadLetters
        expr: sum by (namespace) (increase(descgen_dead_letters_total[1h])) > 0
        labels: {severity: warning}
        annotations: {summary: Records were set aside in the last hour.}
      - alert: DescgenWebErrors
        expr: >-
          sum by (namespace) (rate(descgen_http_seconds_count{status=~"5.."}[10m]))
          / sum by (namespace) (rate(descgen_http_seconds_count[10m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations: {summary: Sellers get errors.}
