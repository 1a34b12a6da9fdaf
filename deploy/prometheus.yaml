global: {scrape_interval: 15s}
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: descgen
    # By DNS, so that every replica of a scaled service is found.
    dns_sd_configs:
      - {names: [pool], type: A, port: 8001}
      - {names: [writer], type: A, port: 8002}
      - {names: [approval], type: A, port: 8003}
      - {names: [web], type: A, port: 8004}
      - {names: [publisher], type: A, port: 8005}
      - {names: [sources], type: A, port: 8006}
