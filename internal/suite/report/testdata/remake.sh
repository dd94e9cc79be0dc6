#!/usr/bin/env bash
# Makes reports/ again, by running each sample project's tests with its real runner.
# It needs pytest, npm, go, mvn and cargo-nextest on PATH. The tests are meant to fail.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$here"/{pytest,node,go,maven,nextest} "$work"
mkdir -p "$here/reports"

# keep NAME FILE... stores reports without this machine's paths, name and settings.
keep() {
	cat "${@:2}" | sed -e "s|$work|/home/dev|g" -e "s|$(go env GOROOT)|/usr/local/go|g" -e "s|$HOME|/home/dev|g" \
		-e 's|hostname="[^"]*"|hostname="host"|g' -e '/<property /d' >"$here/reports/$1"
}

cd "$work/pytest"
pytest -q --junitxml=out.xml || true
keep pytest.xml out.xml
pytest -q --junitxml=out.xml --tb=short -o junit_family=xunit1 || true
keep pytest-short.xml out.xml
echo 'def broken(:' >>clip.py
pytest -q --junitxml=out.xml || true
keep pytest-broken.xml out.xml

cd "$work/node"
npm install --no-audit --no-fund --ignore-scripts
run_node() {
	JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true npx jest --reporters=jest-junit || true
	keep "jest$1.xml" junit.xml
	npx vitest run --dir vitest --reporter=junit --outputFile=out.xml || true
	keep "vitest$1.xml" out.xml
}
run_node ""
echo 'function broken( {' | tee -a jest/clip.js >>vitest/clip.ts
run_node -broken

cd "$work/go"
go mod tidy
go test -json -skip TestEmpty ./... >out.json || true
keep go.json out.json
go test -json -run TestEmpty ./... >out.json || true
keep go-panic.json out.json
echo 'var broken int = "text"' >>clip/clip.go
go test -json ./... >out.json || true
keep go-broken.json out.json

cd "$work/maven"
mvn -q -B test || true
keep surefire.xml target/surefire-reports/TEST-*.xml

cd "$work/nextest"
RUST_BACKTRACE=0 cargo nextest run || true
keep nextest.xml target/nextest/default/junit.xml
