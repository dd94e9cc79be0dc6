export PATH := $(CURDIR)/bin:$(CURDIR)/internal/web/node_modules/.bin:$(PATH)
# Property tests draw the same cases on every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

TAGS := deploy,live,proof,toolchains
PYTHON_GROUPS := internal/eval/dataset/python examples/python examples/durations/durations.py internal/suite/report/testdata/pytest/clip.py \
	internal/model/embedded/testdata internal/model/remote/testdata internal/model/tokenizer internal/mcp
FUZZTIME ?= 10s

.PHONY: run build test test-arm64 test-prompts test-api test-mcp test-live test-deploy fuzz generate lint

run: build
	bin/exemplar serve

build:
	.ci/need cc:build-essential
	deploy/build.sh bin/exemplar '' $$(go env GOOS)/$$(go env GOARCH)

# On real Postgres, the real model, the real sandbox and a real browser.
test: examples/typescript/node_modules
	.ci/need gcc curl python3 bwrap:bubblewrap prlimit:util-linux pytest-3:python3-pytest chromium pg_ctlcluster:postgresql pgbouncer lsof
	go test -race -timeout 30m ./...

# The NEON kernels, and a whole model on them.
test-arm64:
	.ci/need qemu-aarch64:qemu-user
	GOARCH=arm64 go test -exec qemu-aarch64 -skip 'DefaultModel|TreeEquals' ./internal/model/embedded/...

# Compiles prompts with each language's own tools.
test-prompts: internal/web/node_modules
	.ci/need javac:default-jdk-headless rustc
	go test -tags toolchains ./internal/prompt

# Checks a running service against api/openapi.yaml.
test-api: bin/venv
	api/fuzz.sh --generation-deterministic

# Calls exemplar mcp through the official Python client.
test-mcp: build bin/venv
	bin/venv/bin/python internal/mcp/check_client.py bin/exemplar

# LAUNCHERS is a folder of scripts that start vLLM and llama-server; see live.sh.
test-live: examples/typescript/node_modules
	.ci/need bwrap:bubblewrap pytest-3:python3-pytest
	internal/model/remote/live.sh $(LAUNCHERS)

test-deploy: bin/venv bin/conda bin/node-tools
	.ci/need promtool:prometheus
	deploy/check.sh $(LAUNCHERS)

fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s "./$$(dirname $$file)" || exit; done

generate: bin/golangci-lint
	go generate ./...

lint: bin/golangci-lint bin/venv internal/web/node_modules examples/typescript/node_modules
	go vet -tags $(TAGS) ./...
	GOARCH=arm64 go vet ./internal/model/embedded/kernel
	golangci-lint run --build-tags $(TAGS)
	ruff check $(PYTHON_GROUPS)
	ruff format --check $(PYTHON_GROUPS)
	for group in $(PYTHON_GROUPS); do mypy $$(find $$group -name '*.py') || exit; done
	npm run --prefix internal/web lint
	npm run --prefix examples/typescript lint
	shellcheck .ci/* $$(git ls-files '*.sh')

# With the generators.
bin/golangci-lint: tools/go.mod
	CGO_ENABLED=0 GOBIN=$(CURDIR)/bin go install -C tools tool
	touch $@

bin/venv: tools/requirements.txt
	python3 -m venv $@
	$@/bin/pip install -q -r $<
	ln -sf $(addprefix venv/bin/,ruff mypy shellcheck schemathesis kubernetes-validate) bin
	touch $@

bin/conda:
	micromamba create -q -y -p $(CURDIR)/$@ -c conda-forge kubernetes-helm docker-compose
	ln -sf conda/bin/helm conda/bin/docker-compose bin

bin/node-tools:
	npm install --no-save --prefix $@ dockerfile-utils@0.16.3
	ln -sf node-tools/node_modules/.bin/dockerfile-utils bin

%/node_modules: %/package-lock.json
	npm ci --prefix $*
	touch $@
