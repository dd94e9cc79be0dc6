#!/usr/bin/env bash
# Usage: run-tests.sh PROJECT SOURCE <code >report.xml
#
# Adds the code to the end of SOURCE in a copy of PROJECT, runs pytest there, and
# prints its JUnit report. The code gets no network, and no files but that copy
# and /usr. The status is 0 if the tests passed, 1 if not, and 2 with no sandbox.
set -uo pipefail

sandbox=(
	bwrap --unshare-all --die-with-parent --new-session --cap-drop ALL --clearenv --setenv PATH /usr/bin
	--ro-bind /usr /usr --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 --dev /dev
	--ro-bind "$1" /project --size 100000000 --tmpfs /tmp --chdir /tmp
	prlimit --as=2000000000 --nproc=64 timeout --signal=KILL 60
)
if ! "${sandbox[@]}" python3 -c 'import pytest' </dev/null; then
	echo "There is no working sandbox: install bubblewrap and python3-pytest." >&2
	exit 2
fi

# shellcheck disable=SC2016 # the inner shell expands these
report=$("${sandbox[@]}" sh -c '
	cp -R /project copy && cd copy && { echo; cat; } >>"$0" || exit
	python3 -m pytest --junitxml=/tmp/report.xml >/dev/null 2>&1
	status=$?
	cat /tmp/report.xml 2>/dev/null && exit $status' "$2")
status=$?
printf '%s' "$report"
[ "$status" = 0 ] || exit 1
