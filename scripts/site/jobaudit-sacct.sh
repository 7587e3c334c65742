#!/bin/sh
# Prints Slurm's accounting of the last DAYS (default 3), for `jobaudit ingest -`. Dumps may
# overlap. Further arguments go to sacct.
set -eu

days=${1:-3}
case $days in
'' | *[!0-9]*)
    echo "usage: jobaudit-sacct [DAYS [SACCT_OPTION...]]" >&2
    exit 2
    ;;
esac
[ $# -eq 0 ] || shift

# Free text comes last, where a stray delimiter can move no other column.
wanted='Cluster JobID JobIDRaw User UID Group Account Partition QOS State ExitCode DerivedExitCode
    Reason FailedNode Submit Eligible Start End ElapsedRaw Timelimit NNodes NTasks ReqCPUS AllocCPUS
    ReqMem ReqTRES AllocTRES TotalCPU MaxRSS AveRSS TRESUsageInTot TRESUsageOutTot NodeList
    AdminComment JobName WorkDir StdOut StdErr Comment SubmitLine'

# sacct refuses a field that it does not know.
known=$(sacct --helpformat)
fields=
for field in $wanted; do
    if printf '%s\n' "$known" | grep -qiw "$field"; then
        fields=${fields:+$fields,}$field
    fi
done

export SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0
exec sacct --allusers --allclusters --duplicates --parsable --delimiter="$(printf '\037')" \
    --noconvert --starttime "$(date -d "$days days ago" +%FT%T)" --endtime "$(date +%FT%T)" \
    --format "$fields" "$@"
