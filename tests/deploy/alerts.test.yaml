# For promtool. First all is down; then all else is wrong in one namespace, and nearly wrong in another.
rule_files: [../../deploy/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="descgen"}', values: 1x10 0x20}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 12m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{alertname="DescgenDown"}', value: 1}]

  - interval: 1m
    input_series:
      - {series: 'up{job="descgen"}', values: 1x90}
      - {series: 'descgen_ready{namespace="ill"}', values: 0x90}
      - {series: 'descgen_ready{namespace="well", pod="a"}', values: 1x60 0x30}
      - {series: 'descgen_ready{namespace="well", pod="b"}', values: 1x90}
      - {series: 'descgen_role_running{namespace="ill", role="pool"}', values: 1x20 stale}
      - {series: 'descgen_role_running{namespace="ill", role="writer"}', values: 1x90}
      - {series: 'descgen_role_running{namespace="ill", role="approval"}', values: 1x90}
      - {series: 'descgen_role_running{namespace="ill", role="web"}', values: 1x90}
      - {series: 'descgen_role_running{namespace="well", role="pool"}', values: 1x90}
      - {series: 'descgen_role_running{namespace="well", role="writer"}', values: 1x90}
      - {series: 'descgen_role_running{namespace="well", role="approval"}', values: 1x90}
      - {series: 'descgen_role_running{namespace="well", role="web"}', values: 1x90}
      - {series: 'descgen_role_running{namespace="ill", role="publisher"}', values: 1x90}
      - {series: 'descgen_deliveries_wait_seconds{namespace="ill"}', values: 0+60x90}
      - {series: 'descgen_deliveries_wait_seconds{namespace="well"}', values: 600x90}
      - {series: 'descgen_outbox_wait_seconds{namespace="ill"}', values: 0+60x90}
      - {series: 'descgen_outbox_wait_seconds{namespace="well"}', values: 1x90}
      - {series: 'descgen_event_age_seconds{namespace="ill", role="pool"}', values: 1000x90}
      - {series: 'descgen_event_age_seconds{namespace="well", role="imports"}', values: 9000x90}
      - {series: 'descgen_jobs_wait_seconds{namespace="ill"}', values: 30000x90}
      - {series: 'descgen_jobs_wait_seconds{namespace="well"}', values: 3000x90}
      - {series: 'descgen_jobs_total{namespace="ill", outcome="unavailable"}', values: 0+1x90}
      - {series: 'descgen_jobs_total{namespace="ill", outcome="suggested"}', values: 7x90}
      - {series: 'descgen_jobs_total{namespace="well", outcome="unavailable"}', values: 0+1x90}
      - {series: 'descgen_jobs_total{namespace="well", outcome="suggested"}', values: 0+1x90}
      - {series: 'descgen_jobs_failing{namespace="ill"}', values: 1x90}
      - {series: 'descgen_jobs_failing{namespace="well"}', values: 0x60 1x30}
      - {series: 'descgen_llm_budget_used{namespace="ill"}', values: 1x90}
      - {series: 'descgen_llm_budget_used{namespace="well"}', values: 0.9x90}
      - {series: 'descgen_dead_letters_total{namespace="ill"}', values: 0x70 1x20}
      - {series: 'descgen_dead_letters_total{namespace="well"}', values: 5x90}
      - {series: 'descgen_http_seconds_count{namespace="ill", status="503"}', values: 0+10x90}
      - {series: 'descgen_http_seconds_count{namespace="ill", status="200"}', values: 0+90x90}
      - {series: 'descgen_http_seconds_count{namespace="well", status="503"}', values: 0+1x90}
      - {series: 'descgen_http_seconds_count{namespace="well", status="404"}', values: 0+90x90}
    promql_expr_test:
      - expr: count by (alertname, namespace) (ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="DescgenDown", namespace="ill"}', value: 1}
          - {labels: '{alertname="DescgenRoleMissing", namespace="ill"}', value: 1}
          - {labels: '{alertname="DescgenNotReady", namespace="ill"}', value: 1}
          - {labels: '{alertname="DescgenUpdatesStuck", namespace="ill"}', value: 1}
          - {labels: '{alertname="DescgenEventsLate", namespace="ill"}', value: 1}
          - {labels: '{alertname="DescgenJobsLate", namespace="ill"}', value: 1}
          - {labels: '{alertname="DescgenLlmUnavailable", namespace="ill"}', value: 1}
          - {labels: '{alertname="DescgenJobsFailing", namespace="ill"}', value: 1}
          - {labels: '{alertname="DescgenBudgetSpent", namespace="ill"}', value: 1}
          - {labels: '{alertname="DescgenDeadLetters", namespace="ill"}', value: 1}
          - {labels: '{alertname="DescgenWebErrors", namespace="ill"}', value: 1}
          - {labels: '{alertname="DescgenDeliveriesLate", namespace="ill"}', value: 1}
