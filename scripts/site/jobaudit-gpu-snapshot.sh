#!/bin/sh
# Appends how busy this node's GPUs are, and whose they are, to DIR/HOST-DATE.gpu, for
# `jobaudit ingest DIR`. Run it as root from cron every five minutes.
set -eu

if [ $# -ne 1 ] || [ ! -d "$1" ]; then
    echo "usage: jobaudit-gpu-snapshot DIR (a directory that exists)" >&2
    exit 2
fi
proc=${JOBAUDIT_PROC:-/proc}
host=${SLURMD_NODENAME:-$(uname -n)}
host=${host%%.*}
export LC_ALL=C

# A GPU that has fallen off its bus hangs nvidia-smi, and a busy controller its clients.
ask() {
    timeout -k 5 60 "$@"
}

# variable_of PID NAME
variable_of() {
    tr '\0' '\n' <"$proc/$1/environ" | sed -n "s/^$2=//p"
}

# Each scheduler has two functions. NAME_jobs prints the `job` and `grant` lines that
# ingest/nodes/gpu_snapshot.c describes, and NAME_owner PID the key of a process's job.

slurm_jobs() {
    ids=$(ask squeue --all --noheader --nodelist "$host" --states RUNNING --format %A) || return
    for id in $ids; do
        # A job that has just ended is no error.
        SLURM_TIME_FORMAT=%s ask scontrol --details show job "$id" 2>/dev/null || true
    done | awk '
        function value(key) {
            return match($0, "(^| )" key "=[^ ]*") ? substr($0, RSTART + length(key) + 1 \
                + (RSTART > 1), RLENGTH - length(key) - 1 - (RSTART > 1)) : ""
        }
        /^JobId=/ {
            sub(/ JobName=.*/, "")
            key = value("JobId")
            number = value("ArrayJobId") value("HetJobId")
            task = value("ArrayTaskId") value("HetJobOffset")
            id = number == "" ? key " -" : number " " task
            is_listed = 0
        }
        /^ *StartTime=/ { start = value("StartTime") }
        /^ *Nodes=.* GRES=.*gpu.*IDX:/ {
            devices = ""
            for (rest = value("GRES"); match(rest, /gpu[^(,]*\(([^)]*,)?IDX:[^)]*/);) {
                item = substr(rest, RSTART, RLENGTH)
                rest = substr(rest, RSTART + RLENGTH)
                sub(/.*IDX:/, "", item)
                devices = devices (devices == "" ? "" : ",") item
            }
            if (!is_listed++) print "job", key, "slurm", id, start, "-"
            print "grant", key, value("Nodes"), devices
        }'
}

slurm_owner() {
    sed -n 's|.*/job_\([0-9][0-9]*\)/.*|\1|p' "$proc/$1/cgroup"
    variable_of "$1" SLURM_JOB_ID
}

# Grid Engine grants no particular device. Each job's shepherd works in active_jobs/NUMBER.TASK, and
# gives the job's processes a group of their own, which they cannot drop.
sge_jobs() {
    grep -lx sge_shepherd "$proc"/[0-9]*/comm 2>/dev/null | while read -r comm; do
        spool=$(readlink "${comm%comm}cwd") || continue
        name=${spool##*/active_jobs/}
        if [ -f "$spool/addgrpid" ] && [ "$name" = "${name%/*}" ]; then
            echo "job $(cat "$spool/addgrpid") sge ${name%.*} ${name#*.}" \
                "$(stat -c %Y "$spool/addgrpid") -"
        fi
    done
}

sge_owner() {
    sed -n 's/^Groups://p' "$proc/$1/status" | tr -s ' \t' '\n'
}

condor_jobs() {
    machine=$(condor_config_val FULL_HOSTNAME) || return
    slots=$(ask condor_status -direct "$machine" -af Name GlobalJobId JobStart AssignedGPUs) || return
    printf '%s\n' "$slots" | awk -v host="$host" '
        split($2, id, "#") == 3 && split(id[2], number, ".") == 2 && $4 != "undefined" && NF > 3 {
            sub(/@.*/, "", $1)
            print "job", $1, "condor", number[1], number[2], $3, id[1]
            devices = ""
            for (i = 4; i <= NF; i++) devices = devices $i
            print "grant", $1, host, devices
        }'
}

condor_owner() {
    variable_of "$1" _CONDOR_SLOT
}

if [ -n "${JOBAUDIT_SCHEDULER:-}" ]; then
    scheduler=$JOBAUDIT_SCHEDULER
elif command -v scontrol >/dev/null; then
    scheduler=slurm
elif command -v condor_status >/dev/null; then
    scheduler=condor
elif grep -qsx sge_execd "$proc"/[0-9]*/comm; then
    scheduler=sge
else
    echo "jobaudit-gpu-snapshot: scontrol and condor_status are not on the PATH," \
        "and sge_execd is not running" >&2
    exit 1
fi

# All is read before the file is touched, so that a failure leaves no half snapshot.
time=$(date +%s)
gpus=$(ask nvidia-smi --query-gpu=index,uuid,utilization.gpu,memory.used --format=csv,noheader)
processes=$(ask nvidia-smi --query-compute-apps=pid,gpu_uuid --format=csv,noheader)
jobs=$("${scheduler}_jobs")
keys=$(printf '%s\n' "$jobs" | awk '$1 == "job" { print $2 }')

snapshot=$(
    echo "# $time $host"
    printf '%s\n' "$gpus" | sed 's/^/gpu /'
    [ -z "$jobs" ] || printf '%s\n' "$jobs"
    printf '%s\n' "$processes" | while IFS=', ' read -r pid uuid; do
        [ -n "$uuid" ] || continue
        # Users set their own environment, so only the key of a job that is here is believed.
        key=$("${scheduler}_owner" "$pid" 2>/dev/null | grep -Fx -m 1 -e "${keys:--}") || key=-
        echo "process $key $uuid"
    done
    echo end
)

{
    flock -w 20 1
    printf '%s\n' "$snapshot"
} >>"$1/$host-$(date -u +%F).gpu"
