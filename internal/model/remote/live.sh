#!/usr/bin/env bash
# Runs the contract suite, and the example programs, against real servers, which
# it starts and stops.
#
# Usage: live.sh LAUNCHERS [JOB...]
#
# LAUNCHERS is a folder with two programs, llama-server and vllm-server. Each
# takes a port and then the server's own flags, and serves $MODEL, by default
# SmolLM2-135M-Instruct. llama-server must also serve embeddings.
#
#   JOB        llamacpp-smollm2, vllm-smollm2, llamacpp-tiny or vllm-tiny; all by default
#   RECORD=1   also rewrite the job's tape in testdata/
#   VLLM_URL   a running vLLM with SmolLM2-135M-Instruct, to save starting one
#   PYTHON     a Python with torch, transformers and sentencepiece, for the tiny
#              model; by default the one that runs vLLM
#   PORT       the first of the ports to use; 8410 by default
set -euo pipefail

launchers=$(cd "${1:?usage: live.sh LAUNCHERS [JOB...]}" && pwd)
shift
[ $# -gt 0 ] || set -- llamacpp-smollm2 vllm-smollm2 llamacpp-tiny vllm-tiny
python=${PYTHON:-${XDG_CACHE_HOME:-$HOME/.cache}/exemplar-peers/vllm/bin/python}
port=${PORT:-8410}
cd "$(dirname "$0")"

work=$(mktemp -d)
servers=()
stop_servers() {
  for pid in "${servers[@]}"; do
    kill -- "-$pid" 2>/dev/null || true
    wait "$pid" || true
  done
  servers=()
}
trap 'stop_servers; rm -rf "$work"' EXIT

# start LAUNCHER [FLAG...] waits until the server answers, and sets $url.
start() {
  port=$((port + 1))
  url=http://127.0.0.1:$port
  setsid "$launchers/$1" "$port" "${@:2}" >"$work/$port.log" 2>&1 &
  servers+=($!)
  # The first start installs the server, which takes minutes.
  local deadline=$((SECONDS + 1200))
  until curl -sf -m 5 -o /dev/null "$url/health"; do
    if ! kill -0 "${servers[-1]}" 2>/dev/null || [ $SECONDS -gt $deadline ]; then
      tail -n 40 "$work/$port.log" >&2
      echo "$1 did not start" >&2
      exit 1
    fi
    sleep 1
  done
}

make_tiny() {
  expected=$work/tiny/expected.json
  [ ! -f "$expected" ] || return 0
  "$python" -m pip install -q --disable-pip-version-check --no-deps --target "$work/python" gguf
  PYTHONPATH=$work/python "$python" testdata/tiny_llama.py "$work/tiny"
  [ -z "${RECORD:-}" ] || cp "$expected" testdata/tiny-llama.json
}

go test -tags live -c -o "$work/live.test" .
for job; do
  echo "== $job"
  expected='' embedding_url=''
  case $job in
  llamacpp-smollm2)
    start llama-server -np 4 -c 2048
    ;;
  vllm-smollm2)
    # A CPU that must emulate bfloat16 takes minutes over what float32 does in seconds.
    dtype=float32
    if grep -qsw avx512_bf16 /proc/cpuinfo; then dtype=bfloat16; fi
    start vllm-server --dtype "$dtype" --runner pooling --convert embed
    embedding_url=$url url=${VLLM_URL:-}
    [ -n "$url" ] || start vllm-server --dtype "$dtype"
    LIVE_GENERATOR_URL=$url go test -count=1 -timeout 20m -tags live exemplar/examples
    ;;
  llamacpp-tiny)
    make_tiny
    # It keeps SmolLM2's name, so the suite also shows that a name proves nothing.
    start llama-server -m "$work/tiny/tiny.gguf"
    ;;
  vllm-tiny)
    make_tiny
    MODEL=$work/tiny start vllm-server --dtype float32 --served-model-name tiny
    ;;
  *)
    echo "unknown job: $job" >&2
    exit 2
    ;;
  esac
  LIVE_MODEL_URL=$url LIVE_EMBEDDING_URL=$embedding_url LIVE_EXPECTED=$expected LIVE_RECORD=${RECORD:+$job} \
    "$work/live.test" -test.run '^TestLive' -test.v -test.timeout 10m | grep -v '^=== '
  stop_servers
done
