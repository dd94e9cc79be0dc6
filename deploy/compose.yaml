# Exemplar with Postgres, Prometheus and Grafana. Choose one profile:
#   gpu  scores on vLLM
#   cpu  scores with the embedded model
# docs/deploying.md says what to put in .env. Ports are published on loopback.
name: exemplar

x-exemplar-environment: &exemplar-environment
  EXEMPLAR_API_KEYS: ${EXEMPLAR_API_KEYS:?set it to tenant:key in deploy/.env}
  EXEMPLAR_DATABASE_URL: postgres://exemplar@postgres/exemplar?sslmode=disable
  # Apart from the URL, so that it needs no escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}

x-exemplar: &exemplar
  build: ..
  image: exemplar
  pull_policy: build
  restart: unless-stopped
  read_only: true
  mem_limit: 2560m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Above --shutdown-timeout, so that requests in flight finish.
  stop_grace_period: 40s
  ports: ["127.0.0.1:8080:8080"]
  volumes: ["spool:/data", "downloads:/cache"]
  tmpfs: [/tmp]
  networks:
    default:
      aliases: [exemplar]
  depends_on:
    postgres:
      condition: service_healthy

services:
  exemplar-cpu:
    <<: *exemplar
    profiles: [cpu]
    environment: *exemplar-environment

  # It becomes ready by itself when vLLM has loaded the model.
  exemplar-gpu:
    <<: *exemplar
    profiles: [gpu]
    environment:
      <<: *exemplar-environment
      EXEMPLAR_MODEL_URL: http://vllm:8000
      EXEMPLAR_TOKENIZER: ${MODEL:-Qwen/Qwen2.5-Coder-1.5B}

  vllm:
    profiles: [gpu]
    image: vllm/vllm-openai:v0.32.0
    # Prompt logprobs are computed outside the memory that vLLM reserves, 1,024 tokens at a time.
    command: ["${MODEL:-Qwen/Qwen2.5-Coder-1.5B}", --max-model-len=4096, --gpu-memory-utilization=0.85]
    restart: unless-stopped
    shm_size: 2gb
    volumes: ["weights:/root/.cache/huggingface"]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: exemplar
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image's set-up run does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=exemplar]
      interval: 2s
      retries: 30

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/exemplar.json
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/exemplar.yml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/exemplar.json:ro

volumes:
  spool:
  downloads:
  weights:
  postgres:
  prometheus:
