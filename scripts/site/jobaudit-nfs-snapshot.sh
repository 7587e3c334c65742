#!/bin/sh
# Appends a snapshot of this node's NFS counters to DIR/HOST-DATE.nfs, for `jobaudit ingest DIR`.
# Run it from cron every five minutes and, for sharp edges, from the prolog and the epilog.
set -eu

if [ $# -ne 1 ] || [ ! -d "$1" ]; then
    echo "usage: jobaudit-nfs-snapshot DIR (a directory that exists)" >&2
    exit 2
fi
proc=${JOBAUDIT_PROC:-/proc}
host=$(uname -n)

# Read whole before the file is touched: a stalled file server must not part the time from the
# counters, and a failure must leave no half snapshot.
snapshot=$(
    echo "# $(date +%s) $host $(cat "$proc/sys/kernel/random/boot_id")"
    sed -n '/ - nfs4\{0,1\} /p' "$proc/self/mountinfo"
    cat "$proc/self/mountstats"
)

{
    flock -w 20 1
    printf '%s\n\n' "$snapshot"
} >>"$1/${host%%.*}-$(date -u +%F).nfs"
