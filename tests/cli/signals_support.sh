# shellcheck shell=bash
# Small made-up inputs for the tests of signals.

export TZ=UTC
export SIGNALS=$FIXTURES/signals
export NOON=1793707200 # 2026-11-03 12:00

load() {
    jobaudit ingest --quiet "$@"
}

# Runs it without the right to read everything, which root has.
unprivileged() {
    if ((EUID == 0)); then set -- setpriv --bounding-set=-dac_override,-dac_read_search "$@"; fi
    "$@"
}

# Rows without their header, with commas between the columns.
rows() {
    jobaudit query --format csv "$@" | tr -d '\r' | tail -n +2
}

# expect_counts FILE "FORMAT LOADED UPDATED KNOWN REJECTED" [STATUS]: loads it.
expect_counts() {
    expect_status "${3:-0}" jobaudit ingest --format csv "$1"
    expect_equal "$(tail -n 1 out | cut -d, -f2-6 | tr -d '\r' | tr , ' ')" "$2"
}

# expect_findings RULE COLUMNS WANTED [OPTION...]
expect_findings() {
    jobaudit analyze --period "${PERIOD:-2026-11}" "${@:4}" >analysis
    expect_sql "SELECT $2 FROM findings WHERE rule = '$1' ORDER BY user, summary" "$3"
}

# expect_fix RULE LINE: a whole line of that rule's fix. Any shell can parse the fix.
expect_fix() {
    sqlite3 jobaudit.db "SELECT fix FROM findings WHERE rule = '$1' LIMIT 1" >fix
    grep -qxF -- "$2" fix || fail "no line \"$2\" in:"$'\n'"$(cat fix)"
}

# nfs_snapshot SECONDS HOST META_OPS [MIB [MOUNT]]. Times are counted from noon, here and below.
nfs_snapshot() {
    cat <<EOF
# $((NOON + $1)) $2 ${BOOT:-first-boot}
device /dev/sda1 mounted on / with fstype ext4
device filer:/export mounted on ${5:-/home} with fstype nfs statvers=1.1
	age:	$(($1 - ${MOUNTED:--86400}))
	bytes:	0 0 0 0 0 $((${4:-0} << 20)) 0 0
	per-op statistics
	     GETATTR: $3 0 0 0 0 0 0 0
	       WRITE: ${4:-0} 0 0 0 0 0 0 0

EOF
}

# slurm_job ID USER START END NODES [WORKDIR [STDOUT]]: adds it to the file sacct.
slurm_job() {
    [[ -f sacct ]] ||
        echo 'JobID|User|State|Submit|Start|End|AllocCPUS|NodeList|JobName|WorkDir|StdOut|StdErr' >sacct
    printf '%s|%s|COMPLETED|%d|%d|%d|1|%s|work|%s|%s|%s\n' "$1" "$2" $((NOON + $3)) $((NOON + $3)) \
        $((NOON + $4)) "$5" "${6:-/scratch/$2}" "${7:-}" "${7:-}" >>sacct
}

# sge_job NUMBER TASK USER START END HOST [FAILED [IO_GB]]: adds it to the file accounting.
sge_job() {
    local start=$((NOON + $4)) end=$((NOON + $5))
    ((${7:-0} == 0)) || start=0 end=0
    printf 'all.q:%s:lab:%s:work:%d:sge:0:%d:%d:%d:%d:0:%d:%s:lab:dept:NONE:1:%d:%d:0:%d:%s\n' \
        "$6" "$3" "$1" $((NOON + $4)) "$start" "$end" "${7:-0}" $((end - start)) \
        0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0 "$2" $((end - start)) "${8:-0}" \
        '-l h_rt=7200:0:NONE:1000000:0:0' >>accounting
}

# condor_jobs COUNT USER LINE...: adds jobs that run together to the file history. A % in a line
# stands for the job's number.
condor_jobs() {
    local count=$1 user=$2 proc
    shift 2
    for ((proc = 0; proc < count; proc++)); do
        printf '%s\n' "ClusterId = 7${user#user}" "ProcId = $proc" "Owner = \"$user\"" \
            'Cmd = "work"' 'JobStatus = 4' 'JobUniverse = 5' 'ExitCode = 0' 'RequestCpus = 1' \
            "QDate = $NOON" "JobStartDate = $NOON" "JobCurrentStartDate = $NOON" \
            "CompletionDate = $((NOON + 3600))" "EnteredCurrentStatus = $((NOON + 3600))" \
            'RemoteWallClockTime = 3600.0' 'CommittedTime = 3600' 'NumJobStarts = 1' \
            "LastRemoteHost = \"slot1@node$proc.cluster.test\"" "${@//%/$proc}" '*** '
    done >>history
}

# user_load START END USER OPS META_OPS WRITE_BYTES: a row of the per-user table.
user_load() {
    printf '%d\t%d\t%s\t/home\t%s\t%s\t0\t%s\tfiler\n' $((NOON + $1)) $((NOON + $2)) "${@:3}"
}

# ps_snapshot SECONDS "PID UID ELAPSED_S CPU_S RSS_MIB NAME"...: uid 71001 is user01, and so on.
ps_snapshot() {
    local process pid uid elapsed cpu rss name
    echo "# $((NOON + $1)) login1.cluster.test"
    for process in "${@:2}"; do
        read -r pid uid elapsed cpu rss name <<<"$process"
        if [[ $uid == 710?? ]]; then echo "uid $uid user${uid#710}"; fi
        echo "$pid 1 $uid $elapsed $cpu $((rss << 10)) 999999999 1 R $name"
    done
}

# sdiag_snapshot SECONDS QUERIES USER:REQUESTS...
sdiag_snapshot() {
    local count row='\t%s (1) count:%d ave_time:1 total_time:1\n'
    printf 'sdiag output at some time (%d)\n\n' $((NOON + $1))
    echo 'Remote Procedure Call statistics by message type'
    # shellcheck disable=SC2059
    printf "$row\n" REQUEST_JOB_INFO "$2"
    echo 'Remote Procedure Call statistics by user'
    for count in "${@:3}"; do
        # shellcheck disable=SC2059
        printf "$row" "${count%:*}" "${count#*:}"
    done
    echo
}

# module_load SECONDS USER HOST MODULE
module_load() {
    echo "Nov  3 12:00:00 $3 ModuleUsageTracking: user=$2 module=$4 path=/m/$4.lua" \
        "host=$3.cluster.test time=$((NOON + $1)).250000"
}
