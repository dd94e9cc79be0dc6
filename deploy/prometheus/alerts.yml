# Sums keep the namespace label, so that one installation cannot hide another.
# The alerts on a sick dependency fire at once: a replica has confirmed the fault
# before it sets its gauge. To ride out restarts, use Alertmanager's group_wait.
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
          action: Find the slow stage on the dashboard. If it is rank, add replicas or have callers send smaller pools.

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
        labels: {severity: critical}
        annotations:
          summary: The model is out of reach, so free and mlp fail and hybrid answers from coverage.
          action: GET /readyz for the cause, and restart the model server or correct its key. Replicas recover by themselves.

      - alert: ExemplarEmbeddingsDown
        expr: exemplar_embeddings_up == 0 and exemplar_model_up == 1
        labels: {severity: warning}
        annotations:
          summary: The server that gives embeddings is out of reach, so mlp and training fail.
          action: GET /readyz for the cause, and restart that server or correct --embedding-url.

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
        labels: {severity: critical}
        annotations:
          summary: Postgres takes no writes, and new runs wait on a replica's disk.
          action: GET /readyz for the cause, and restore Postgres. Delete no replica's volume until its exemplar_spool_runs is 0.

      - alert: ExemplarSpoolFilling
        expr: exemplar_spool_bytes / exemplar_spool_capacity_bytes > 0.7
        labels: {severity: critical}
        annotations:
          summary: A replica's spool is over 70% full. When it is full, rankings get 503.
          action: Restore Postgres now, or raise --spool-size, or have callers set store to false.

      - alert: ExemplarSpoolUnwritable
        expr: exemplar_spool_writable == 0
        labels: {severity: critical}
        annotations:
          summary: A replica cannot write to its spool, so rankings will get 503 if Postgres fails.
          action: Free space or inodes on the volume of --data-dir.

      - alert: ExemplarSpoolStranded
        expr: exemplar_spool_stranded_runs > 0
        labels: {severity: warning}
        annotations:
          summary: A replica holds runs that were spooled for another database.
          action: Start it once with that database, or follow docs/storage.md to move or drop them.

      - alert: ExemplarSpoolDamaged
        expr: increase(exemplar_spool_damaged_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: A spooled run was damaged on disk, and has been set aside.
          action: Find the file in the replica's log, and check its disk.
