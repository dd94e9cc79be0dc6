#!/usr/bin/env bash
# Builds the binary for one system. The parsers are C, so it needs a C compiler for
# that system: a Linux binary is static and can be built on any Linux with Debian's
# cross compiler, and a macOS one only on a Mac. CC names another compiler.
#
# Usage: build.sh OUTPUT VERSION OS/ARCH
set -euo pipefail

output=${1:?usage: build.sh OUTPUT VERSION OS/ARCH}
ldflags="-s -w -X main.version=${2?usage: build.sh OUTPUT VERSION OS/ARCH}"
target=${3:?usage: build.sh OUTPUT VERSION OS/ARCH}
export CGO_ENABLED=1 GOOS=${target%/*} GOARCH=${target#*/}

if [ "$GOOS" != "$(go env GOHOSTOS)" ] && [ -z "${CC:-}" ]; then
  echo "A $GOOS binary can be built only on $GOOS, unless CC names a C compiler for it." >&2
  exit 1
fi
if [ "$GOOS" = linux ]; then
  ldflags+=" -linkmode external -extldflags -static"
  if [ "$GOARCH" != "$(go env GOHOSTARCH)" ] && [ -z "${CC:-}" ]; then
    machine=${GOARCH/arm64/aarch64}
    export CC=${machine/amd64/x86_64}-linux-gnu-gcc
    if ! command -v "$CC" >/dev/null; then
      echo "Building for $target needs $CC, which is in Debian's crossbuild-essential-$GOARCH." >&2
      exit 1
    fi
  fi
fi
# The tags keep name and user look-ups in Go, since a static binary cannot load the C library's.
go build -C "$(dirname "$0")/.." -trimpath -tags netgo,osusergo -ldflags "$ldflags" -o "$output" ./cmd/exemplar
