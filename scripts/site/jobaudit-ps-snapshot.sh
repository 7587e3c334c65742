#!/bin/sh
# Appends this login node's processes to DIR/HOST-DATE.ps, for `jobaudit ingest DIR`. It records
# the names of programs, never their arguments. Run it as root from cron every five minutes.
set -eu

if [ $# -ne 1 ] || [ ! -d "$1" ]; then
    echo "usage: jobaudit-ps-snapshot DIR (a directory that exists)" >&2
    exit 2
fi
host=$(uname -n)

snapshot=$(
    echo "# $(date +%s) $host"
    # The machine that loads this may know these users by no name, or by another. They come first,
    # so that a snapshot which is read while half written has them whole.
    LC_ALL=C ps -e -ww -o uid= -o user:64= | awk '!seen[$1]++ { print "uid", $0 }'
    LC_ALL=C ps -e -ww -o pid=,ppid=,uid=,etimes=,cputimes=,rss=,vsz=,nlwp=,stat=,comm=
)

{
    flock -w 20 1
    printf '%s\n' "$snapshot"
} >>"$1/${host%%.*}-$(date -u +%F).ps"
