global:
  # These add to the time from a fault to its alert.
  scrape_interval: 2s
  evaluation_interval: 1s

rule_files: [alerts.yml]

scrape_configs:
  # The alerts and the dashboard look for this job name.
  - job_name: exemplar
    static_configs:
      - targets: ["exemplar:8080"]
