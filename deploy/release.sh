#!/usr/bin/env bash
# Builds release archives and their checksums, by default for both processors of
# this operating system; see build.sh. It needs GNU tar, and gives the same bytes
# for the same commit, Go version and C compiler.
#
# Usage: [DIST=folder] release.sh VERSION [OS/ARCH...]
set -euo pipefail

version=${1:?usage: release.sh VERSION [OS/ARCH...]}
shift
[ $# -gt 0 ] || set -- "$(go env GOHOSTOS)"/{amd64,arm64}
root=$(cd "$(dirname "$0")/.." && pwd)
dist=$(realpath -m "${DIST:-$root/dist}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$dist"
cd "$root"

for target; do
  name=exemplar_${version}_${target/\//_}
  deploy/build.sh "$work/$name/exemplar" "$version" "$target"
  cp -R README.md LICENSE docs "$work/$name"
  tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX \
    --mtime="@$(git log -1 --format=%ct)" -c "$name" | gzip -n >"$dist/$name.tar.gz"
  echo "$dist/$name.tar.gz"
done
cd "$dist"
sha256sum "exemplar_${version}_"*.tar.gz >"exemplar_${version}_SHA256SUMS"
