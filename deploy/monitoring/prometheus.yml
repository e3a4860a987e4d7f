global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: octavo
    dns_sd_configs:
      - names: [api, worker, model-worker]
        type: A
        port: 8080
