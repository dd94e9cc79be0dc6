#!/usr/bin/env bash
# Checks a throwaway service against openapi.yaml with Schemathesis, which must
# be on the PATH. Arguments go to `schemathesis run`, such as --max-examples 200.
set -euo pipefail
api=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'kill "${service:-}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT

go build -C "$api/.." -o "$work/exemplar" ./cmd/exemplar
cd "$work"
touch log
./exemplar serve --listen 127.0.0.1:0 --data-dir data --api-keys fuzz:key 2>log &
service=$!
until url=$(grep -o '"serving","url":"[^"]*' log); do
  kill -0 "$service" 2>/dev/null || { cat log >&2; exit 1; }
  sleep 0.2
done

url=${url##*\"}
key='Authorization: Bearer key'

# A network is checked against the model, which may have to be downloaded first.
curl -sf -o /dev/null --retry 600 --retry-delay 1 "$url/readyz" || { cat log >&2; exit 1; }

# A network to find, since no generated training is good enough to make one.
curl -sSf -o /dev/null -H "$key" --data-binary "@$api/../internal/mlp/builtin.mlp" "$url/models/import"
schemathesis --config-file "$api/schemathesis.toml" run "$api/openapi.yaml" --url "$url" --header "$key" "$@"
