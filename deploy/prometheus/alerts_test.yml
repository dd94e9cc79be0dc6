rule_files: [alerts.yml]

# Each alert is first shown to be quiet, and then to fire.
tests:
  - name: one replica of two is not an outage, and both are
    interval: 1m
    input_series:
      - {series: 'up{job="exemplar", instance="a"}', values: 0x20}
      - {series: 'up{job="exemplar", instance="b"}', values: 1x9 0x10}
    alert_rule_test:
      - {alertname: ExemplarDown, eval_time: 9m}
      - alertname: ExemplarDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica answers Prometheus.
              action: Read the last lines of a replica's log; a bad flag or key file ends it at the start.

  - name: a slow start is tolerated
    interval: 1m
    input_series:
      - {series: 'exemplar_ready{instance="a"}', values: 0x20}
    alert_rule_test:
      - {alertname: ExemplarNotReady, eval_time: 9m}
      - alertname: ExemplarNotReady
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: A replica runs but takes no traffic.
              action: GET /readyz on it, which names the cause and the fix.

  - name: callers' mistakes are not errors, and a failing model is
    interval: 1m
    input_series:
      - {series: 'exemplar_http_requests_total{route="POST /rank", status="200"}', values: 0+100x30}
      - {series: 'exemplar_http_requests_total{route="POST /rank", status="400"}', values: 0+50x30}
      - {series: 'exemplar_http_requests_total{route="POST /rank", status="502"}', values: 0x14 10+10x15}
    alert_rule_test:
      - {alertname: ExemplarErrors, eval_time: 14m}
      - alertname: ExemplarErrors
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Over 2% of rankings fail.
              action: For 502 and 504 look at the model server, for 503 at /readyz, and for 500 at the log.

  - name: free may be slow, and hybrid may not
    interval: 1m
    input_series:
      - {series: 'exemplar_rank_stage_seconds_bucket{stage="total", ranker="free", le="2.5"}', values: 0x40}
      - {series: 'exemplar_rank_stage_seconds_bucket{stage="total", ranker="free", le="5"}', values: 0+10x40}
      - {series: 'exemplar_rank_stage_seconds_bucket{stage="total", ranker="free", le="+Inf"}', values: 0+10x40}
      - {series: 'exemplar_rank_stage_seconds_bucket{stage="total", ranker="hybrid", le="2.5"}', values: 0+10x15 150x24}
      - {series: 'exemplar_rank_stage_seconds_bucket{stage="total", ranker="hybrid", le="5"}', values: 0+10x40}
      - {series: 'exemplar_rank_stage_seconds_bucket{stage="total", ranker="hybrid", le="+Inf"}', values: 0+10x40}
    alert_rule_test:
      - {alertname: ExemplarSlow, eval_time: 15m}
      - alertname: ExemplarSlow
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, ranker: hybrid}
            exp_annotations:
              summary: Over 5% of hybrid or coverage rankings take more than 2.5 seconds.
              action: Find the slow stage on the dashboard. If it is rank, add replicas or have callers send smaller pools.

  - name: a tenant's rate limit is not overload
    interval: 1m
    input_series:
      - {series: 'exemplar_http_requests_total{route="POST /rank", status="200"}', values: 0+100x40}
      - {series: 'exemplar_requests_rejected_total{reason="rate"}', values: 0+50x40}
      - {series: 'exemplar_requests_rejected_total{reason="requests"}', values: 0x14 20+20x25}
    alert_rule_test:
      - {alertname: ExemplarOverloaded, eval_time: 14m}
      - alertname: ExemplarOverloaded
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 5% of requests get 429 for lack of room.
              action: Add replicas if their CPU is busy, and model capacity if it is not.

  - name: a model that is still loading is not an outage
    interval: 1m
    input_series:
      - {series: 'exemplar_model_up{instance="a"}', values: 0x5 1x3 0x10}
      - {series: 'exemplar_ready{instance="a"}', values: 0x5 1x14}
    alert_rule_test:
      - {alertname: ExemplarModelDown, eval_time: 5m}
      - alertname: ExemplarModelDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: The model is out of reach, so free and mlp fail and hybrid answers from coverage.
              action: GET /readyz for the cause, and restart the model server or correct its key. Replicas recover by themselves.

  - name: embeddings are reported only while the model is up
    interval: 1m
    input_series:
      - {series: 'exemplar_embeddings_up{instance="a"}', values: 0x9}
      - {series: 'exemplar_model_up{instance="a"}', values: 0x4 1x5}
    alert_rule_test:
      - {alertname: ExemplarEmbeddingsDown, eval_time: 4m}
      - alertname: ExemplarEmbeddingsDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The server that gives embeddings is out of reach, so mlp and training fail.
              action: GET /readyz for the cause, and restart that server or correct --embedding-url.

  - name: one bad reply is tolerated
    interval: 1m
    input_series:
      - {series: 'exemplar_model_server_errors_total{kind="bad_reply"}', values: 0 1x9 3+2x9}
    alert_rule_test:
      - {alertname: ExemplarModelNonsense, eval_time: 9m}
      - alertname: ExemplarModelNonsense
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The model server answers 200 with logprobs or embeddings that cannot be right.
              action: Read the detail of a 502, and undo the last change to the server's version, flags or dtype.

  - name: a lasting queue is reported
    interval: 1m
    input_series:
      - {series: 'exemplar_model_server_queue_wait_seconds_bucket{le="0.512"}', values: 0+10x20 200x20}
      - {series: 'exemplar_model_server_queue_wait_seconds_bucket{le="4.096"}', values: 0+10x41}
      - {series: 'exemplar_model_server_queue_wait_seconds_bucket{le="+Inf"}', values: 0+10x41}
    alert_rule_test:
      - {alertname: ExemplarModelQueue, eval_time: 20m}
      - alertname: ExemplarModelQueue
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Work waits over a second for room on the model server.
              action: Raise --max-tokens-in-flight if the GPU has memory and time to spare, and otherwise add a model server.

  - name: a sick Postgres is reported at once
    interval: 1m
    input_series:
      - {series: 'exemplar_db_up{instance="a"}', values: 1x2 0x5}
    alert_rule_test:
      - {alertname: ExemplarDatabaseDown, eval_time: 2m}
      - alertname: ExemplarDatabaseDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: Postgres takes no writes, and new runs wait on a replica's disk.
              action: GET /readyz for the cause, and restore Postgres. Delete no replica's volume until its exemplar_spool_runs is 0.

  - name: a spool is reported before it is full
    interval: 1m
    input_series:
      - {series: 'exemplar_spool_bytes{instance="a"}', values: 0+10x9}
      - {series: 'exemplar_spool_capacity_bytes{instance="a"}', values: 100x9}
    alert_rule_test:
      - {alertname: ExemplarSpoolFilling, eval_time: 6m}
      - alertname: ExemplarSpoolFilling
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: A replica's spool is over 70% full. When it is full, rankings get 503.
              action: Restore Postgres now, or raise --spool-size, or have callers set store to false.

  - name: a full disk is reported while Postgres still works
    interval: 1m
    input_series:
      - {series: 'exemplar_spool_writable{instance="a"}', values: 1x4 0x5}
    alert_rule_test:
      - {alertname: ExemplarSpoolUnwritable, eval_time: 4m}
      - alertname: ExemplarSpoolUnwritable
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: A replica cannot write to its spool, so rankings will get 503 if Postgres fails.
              action: Free space or inodes on the volume of --data-dir.

  - name: runs for another database are reported
    interval: 1m
    input_series:
      - {series: 'exemplar_spool_stranded_runs{instance="a"}', values: 0x4 3x5}
    alert_rule_test:
      - {alertname: ExemplarSpoolStranded, eval_time: 4m}
      - alertname: ExemplarSpoolStranded
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: A replica holds runs that were spooled for another database.
              action: Start it once with that database, or follow docs/storage.md to move or drop them.

  - name: a damaged run is reported
    interval: 1m
    input_series:
      - {series: 'exemplar_spool_damaged_total{instance="a"}', values: 0x4 1x5}
    alert_rule_test:
      - {alertname: ExemplarSpoolDamaged, eval_time: 4m}
      - alertname: ExemplarSpoolDamaged
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: A spooled run was damaged on disk, and has been set aside.
              action: Find the file in the replica's log, and check its disk.
