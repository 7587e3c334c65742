#!/usr/bin/env bash
# Usage: BUILD=DIR seed.sh CORPUS. Puts the start of every sample in the folder of its format.
set -eu
export ROOT=$PWD FIXTURES=$PWD/tests/fixtures JOBAUDIT_CONFIG=/dev/null PATH=$BUILD:$PATH
# shellcheck source=tests/cli/signals_support.sh
source tests/cli/signals_support.sh
mkdir -p "$1"
corpus=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

mkdir -p samples tree/{a,b}/c
while read -r path; do
    case $path in
    *.gz) gzip -dc "$path" ;;
    *.xz) xz -dc "$path" ;;
    *) cat "$path" ;;
    esac >"samples/$(cksum <"$path" | cut -d ' ' -f 1)"
done < <(find "$FIXTURES" "$ROOT/sample-data/records" -type f)
jobaudit scan --quiet --listing samples/scan tree
find "$PWD/tree" -printf '%y %U %s %b %T@ %D %i %n %p\0' >samples/printf
find "$PWD/tree" -print0 >samples/print0
printf '7 1 0  uid=5 mode=drwx -- %s\n' /gpfs/a /gpfs/a/b >samples/gpfs
printf '7 1 0  uid%%3D5 -- %s\n' %2Fgpfs%2Fa %2Fgpfs%2Fa%2Fb >samples/escaped
user_load 0 300 ann 900 800 1000 >samples/users

{ jobaudit ingest --format json samples 2>/dev/null || true; } |
    jq -r '.[] | select(.format) | "\(.format) \(.file)"' |
    while read -r format path; do
        mkdir -p "$corpus/$format"
        head -c 16384 "$path" >"$corpus/$format/${path##*/}"
    done
