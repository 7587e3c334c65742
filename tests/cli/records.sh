# shellcheck shell=bash
# Makes small job records, for the tests of loading. Times are on 2026-11-02, UTC.

DAY=1793577600
SACCT_HEADER='JobID|User|State|ExitCode|Submit|Start|End|Elapsed|TotalCPU|AllocCPUS|JobName'

# sacct_job ID [STATE] [HOUR]: submitted on the hour, started a minute later, and ran for ten.
sacct_job() {
    local state=${2:-COMPLETED} at=2026-11-02T${3:-10}
    case $state in
    PENDING) echo "$1|ann|PENDING|0:0|$at:00:00|Unknown|Unknown|00:00:00|00:00:00|2|fit" ;;
    RUNNING) echo "$1|ann|RUNNING|0:0|$at:00:00|$at:01:00|Unknown|00:04:00|00:00:00|2|fit" ;;
    *) echo "$1|ann|$state|0:0|$at:00:00|$at:01:00|$at:11:00|00:10:00|00:15:00|2|fit" ;;
    esac
}

# sacct_dump FIRST LAST: a header and those jobs, completed.
sacct_dump() {
    echo "$SACCT_HEADER"
    seq "$1" "$2" | sed "s/\$/$(sacct_job '')/"
}

# sge_job NUMBER [START_S] [PE_TASK] [HOST]: ran for 600 s and used 100 s of CPU.
sge_job() {
    local start=$((DAY + ${2:-60}))
    echo "all.q:${4:-node1}:lab:ann:fit:$1:sge:0:$DAY:$start:$((start + 600)):0:0:600:100.0:0.0:\
2048.0:0:0:0:0:0:0:0:0.0:0:0:0:0:0:0:NONE:defaultdepartment:NONE:2:0:100.0:1.0:0.5:\
-l h_rt=3600:0.000000:${3:-NONE}:4096000.000000:0:0"
}

# sge_jobs FIRST LAST
sge_jobs() {
    seq "$1" "$2" | sed "s/.*/$(sge_job '\0')/"
}

# condor_job NUMBER [SCHEDD]: a record of a history file.
condor_job() {
    cat <<RECORD
ClusterId = $1
ProcId = 0
GlobalJobId = "${2:-submit1}#$1.0#$DAY"
Owner = "ann"
JobStatus = 4
ExitBySignal = false
ExitCode = 0
QDate = $DAY
JobCurrentStartDate = $((DAY + 60))
CompletionDate = $((DAY + 660))
RemoteUserCpu = 100.0
RemoteSysCpu = 0.0
*** Offset = 0 ClusterId = $1 ProcId = 0 Owner = "ann" CompletionDate = $((DAY + 660))
RECORD
}

# expect_load STATUS "LOADED UPDATED KNOWN REJECTED" ARGUMENT...: the sums over the inputs.
expect_load() {
    local status=$1 counts=$2
    shift 2
    expect_status "$status" jobaudit ingest --format json "$@"
    expect_equal "$(jq -r '[("loaded", "updated", "known", "rejected") as $column
                            | map(.[$column]) | add // 0] | join(" ")' out)" "$counts"
}

# expect_refusal TEXT ARGUMENT...: the load fails with one line that holds TEXT.
expect_refusal() {
    local text=$1
    shift
    expect_status 1 jobaudit ingest "$@"
    expect_text err "$text"
    expect_equal "$(wc -l <err)" 1
}

# expect_jobs COUNT
expect_jobs() {
    expect_sql "SELECT count(*) FROM jobs" "$1"
}

# all_jobs [DATABASE]: every row of the view, sorted.
all_jobs() {
    sqlite3 -init /dev/null -batch -quote "${1:-jobaudit.db}" "SELECT * FROM jobs" | LC_ALL=C sort
}

# expect_same_jobs DATABASE: ./jobaudit.db holds the rows of that one, which has some.
expect_same_jobs() {
    all_jobs "$1" >wanted.rows
    all_jobs >got.rows
    [[ -s wanted.rows ]] || fail "$1 has no jobs"
    cmp -s wanted.rows got.rows || fail "other jobs:"$'\n'"$(diff wanted.rows got.rows | head)"
}
