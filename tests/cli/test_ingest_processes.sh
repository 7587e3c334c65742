# shellcheck shell=bash
# shellcheck source=tests/cli/records.sh
source "$ROOT/tests/cli/records.sh"

test_two_loads_at_once_store_each_job_once() {
    sacct_dump 1 60000 >a
    sacct_dump 40001 70000 >b
    jobaudit ingest --format json a >a.json &
    local first=$!
    jobaudit ingest --format json b >b.json
    wait "$first"
    expect_jobs 70000
    expect_equal "$(jq -s 'map(.[0].loaded) | add' a.json b.json)" 70000
}

# Starts a load of the pipe `feed`, held open as descriptor 3, and sets `load` to its process id.
start_load() {
    rm -f feed && mkfifo feed
    jobaudit ingest --quiet feed &
    load=$!
    exec 3>feed
}

count_jobs() {
    jobaudit query --format json "SELECT count(*) AS n FROM jobs" | jq '.[0].n'
}

test_queries_work_while_a_load_runs() {
    sge_jobs 1 10 | jobaudit ingest --quiet -
    start_load
    sacct_dump 1 90000 >&3
    local seen
    seen=$(count_jobs)
    ((seen > 10 && seen < 90010)) || fail "the query saw $seen jobs"
    exec 3>&-
    wait "$load"
    expect_equal "$(count_jobs)" 90010
}

# The kill comes when a chosen share has been fed, so it is sure to be in mid-load on any machine.
test_a_killed_load_is_made_good_by_the_next() {
    RANDOM=1
    { sacct_dump 1 30000 | sed 's/COMPLETED/RUNNING/' && sacct_dump 1 50000; } >dump
    gzip -1k dump
    jobaudit ingest --quiet --db clean.db dump
    for input in dump dump.gz dump dump.gz dump; do
        start_load
        head -c $(($(wc -c <"$input") * (50 + RANDOM % 50) / 100)) "$input" >&3
        kill -KILL "$load"
        wait "$load" 2>/dev/null && fail "the load was not killed"
        exec 3>&-
        expect_status 0 jobaudit query "SELECT count(*) FROM jobs"
    done
    expect_status 0 jobaudit ingest dump
    expect_sql "PRAGMA integrity_check" ok
    expect_same_jobs clean.db
}
