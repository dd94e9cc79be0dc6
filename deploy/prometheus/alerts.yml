# Sums keep the namespace label, so that one installation cannot hide another.
groups:
  - name: exemplar
    rules:
      - alert: ExemplarDown
        expr: max by (namespace) (up{job="exemplar"}) == 0 or absent(up{job="exemplar"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica answers Prometheus.
          action: Read the last lines of a replica's log; a bad flag or key file ends it at the start.

      - alert: ExemplarNotReady
        expr: exemplar_ready == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A replica runs but takes no traffic.
          action: GET /readyz on it, which names the cause and the fix.

      - alert: ExemplarErrors
        expr: |
          sum by (namespace) (rate(exemplar_http_requests_total{route="POST /rank", status=~"5.."}[5m]))
            / sum by (namespace) (rate(exemplar_http_requests_total{route="POST /rank"}[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 2% of rankings fail.
          action: For 502 and 504 look at the model server, for 503 at /readyz, and for 500 at the log.

      - alert: ExemplarSlow
        expr: |
          histogram_quantile(0.95, sum by (namespace, ranker, le)
            (rate(exemplar_rank_stage_seconds_bucket{stage="total", ranker=~"hybrid|coverage"}[5m]))) > 2.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of hybrid or coverage rankings take more than 2.5 seconds.
          action: Find the slow stage on the dashboard. If it is the model, add capacity or have callers set deadline_ms.

      - alert: ExemplarOverloaded
        expr: |
          sum by (namespace) (rate(exemplar_requests_rejected_total{reason!="rate"}[5m]))
            / sum by (namespace) (rate(exemplar_http_requests_total{route="POST /rank"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of requests get 429 for lack of room.
          action: Add replicas if their CPU is busy, and model capacity if it is not.

      - alert: ExemplarModelDown
        expr: exemplar_model_up == 0 and exemplar_ready == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The model is out of reach, so free and mlp fail and hybrid answers from coverage.
          action: GET /readyz for the cause, and restart the model server or correct its key. Replicas recover by themselves.

      - alert: ExemplarModelNonsense
        expr: sum by (namespace) (increase(exemplar_model_server_errors_total{kind="bad_reply"}[10m])) > 3
        labels: {severity: warning}
        annotations:
          summary: The model server answers 200 with logprobs or embeddings that cannot be right.
          action: Read the detail of a 502, and undo the last change to the server's version, flags or dtype.

      - alert: ExemplarModelQueue
        expr: histogram_quantile(0.9, sum by (namespace, le) (rate(exemplar_model_server_queue_wait_seconds_bucket[5m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Work waits over a second for room on the model server.
          action: Raise --max-tokens-in-flight if the GPU has memory and time to spare, and otherwise add a model server.

      - alert: ExemplarDatabaseDown
        expr: exemplar_db_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Postgres is out of reach, and new runs wait on a replica's disk.
          action: Restore Postgres. Delete no replica's volume until its exemplar_spool_runs is 0.

      - alert: ExemplarSpoolFilling
        expr: exemplar_spool_bytes / exemplar_spool_capacity_bytes > 0.7
        labels: {severity: critical}
        annotations:
          summary: A replica's spool is over 70% full. When it is full, rankings get 503.
          action: Restore Postgres now, or raise --spool-size, or have callers set store to false.
