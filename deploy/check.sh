#!/usr/bin/env bash
# Validates everything in deploy/, each with its own tool. It needs no container
# engine and no cluster.
#
# Usage: check.sh [LAUNCHERS]
#
# With LAUNCHERS (see internal/model/remote/live.sh) it also builds and runs the
# last commit: as the image, from an archive, installed from git, and under a
# real Prometheus. `make test-deploy` installs the tools that it calls.
set -euo pipefail

launchers=${1:+$(realpath "$1")}
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "== Dockerfile"
dockerfile-utils lint ../Dockerfile

echo "== compose"
for profile in cpu gpu; do
  EXEMPLAR_API_KEYS=team:key POSTGRES_PASSWORD=password GRAFANA_PASSWORD=password \
    docker-compose --env-file /dev/null --profile "$profile" config --quiet
done

echo "== Prometheus"
promtool check config prometheus/prometheus.yml
promtool test rules prometheus/alerts_test.yml

echo "== Helm"
least=(--kube-version 1.33.0 --set image=exemplar:dev --set secretName=exemplar)
most=("${least[@]}" --set modelURL=http://vllm:8000 --set tokenizer=owner/name --set autoscaling.enabled=false
  --set 'args={--retention=720h}' --set 'env[0].name=TZ,env[0].value=UTC' --set spool.storageClassName=fast
  --set monitoring.serviceMonitor=true --set monitoring.labels.release=prometheus
  --set-file monitoring.rules=prometheus/alerts.yml --set-file monitoring.dashboard=grafana/dashboard.json)
helm lint --quiet --strict helm/exemplar "${most[@]}"
helm template exemplar helm/exemplar "${least[@]}" >"$work/least.yaml"
helm template staging helm/exemplar "${most[@]}" >"$work/most.yaml"
# It has no schema for the Prometheus Operator's two kinds, and says so.
kubernetes-validate --strict --kubernetes-version 1.33 "$work/least.yaml" "$work/most.yaml"

if [ -n "$launchers" ]; then
  echo "== image, archive, install and dashboard"
  LAUNCHERS=$launchers go test -tags deploy -count=1 -timeout 20m -v . | grep -v '^=== '
fi
