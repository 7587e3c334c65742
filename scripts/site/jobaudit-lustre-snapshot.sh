#!/bin/sh
# Appends this Lustre server's job_stats to DIR/HOST-DATE.lustre, for `jobaudit ingest DIR`.
# Run it as root from cron on each MDS and OSS, every five minutes: idle entries expire after ten.
set -eu

if [ $# -ne 1 ] || [ ! -d "$1" ]; then
    echo "usage: jobaudit-lustre-snapshot DIR (a directory that exists)" >&2
    exit 2
fi
host=$(uname -n)
time=$(date +%s)
PATH=$PATH:/usr/sbin:/sbin
command -v lctl >/dev/null || {
    echo "jobaudit-lustre-snapshot: lctl is not installed" >&2
    exit 1
}

# A server has targets of one kind, or, while it stands by for another, none.
statistics=$(
    for kind in mdt obdfilter; do
        lctl get_param "$kind.*.job_stats" 2>/dev/null || true
    done
)
[ -n "$statistics" ] || exit 0

{
    flock -w 20 1
    printf '# %s %s\n%s\n' "$time" "$host" "$statistics"
} >>"$1/${host%%.*}-$(date -u +%F).lustre"
