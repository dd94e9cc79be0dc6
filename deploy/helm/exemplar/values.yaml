# Required: the image that you built from the Dockerfile, with its tag.
image: ""
imagePullSecrets: []

# Required: a Secret with these entries.
#   database-url  the Postgres that the replicas share
#   api-keys      one tenant:key a line
#   model-key     optional; the model server's API key
secretName: ""

# The model server. Without one, each replica downloads and runs the embedded scorer.
modelURL: ""
# The Hugging Face repo of that model's tokenizer. Without it the server counts the tokens.
tokenizer: ""

# Any other flag of `exemplar serve`, such as --retention=720h.
args: []
# Any other variable, as in a container's env, such as OTEL_EXPORTER_OTLP_ENDPOINT.
env: []

# The count while autoscaling is off.
replicas: 2
autoscaling:
  enabled: true
  minReplicas: 2
  maxReplicas: 10
  # Of the CPU requested.
  targetCPUPercent: 70
# How many replicas a drain may take at once.
maxUnavailable: 1

# With default flags and the default model a replica stays under 2 GiB. Raise the
# limit with --max-request-memory or --cache-size, or for a larger embedded model.
resources:
  requests: {cpu: "1", memory: 1Gi}
  limits: {memory: 2560Mi}

# Runs wait on each replica's own volume while Postgres is down.
spool:
  size: 1GiB
  # Larger than the spool, to leave the file system room.
  volumeSize: 2Gi
  storageClassName: ""

# How long requests in flight have to finish when a replica stops.
shutdownSeconds: 30

service:
  port: 80

monitoring:
  # Needs the Prometheus Operator, as do the rules.
  serviceMonitor: false
  # --set-file monitoring.rules=deploy/prometheus/alerts.yml
  rules: ""
  # --set-file monitoring.dashboard=deploy/grafana/dashboard.json
  dashboard: ""
  # What your Prometheus selects monitors and rules by.
  labels: {}

nodeSelector: {}
tolerations: []
