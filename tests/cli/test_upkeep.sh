# shellcheck shell=bash

# jobs_on USER DATE...: a sacct dump with ten jobs on each day, and no CPU or memory columns.
jobs_on() {
    local user=$1 day
    shift
    echo 'JobID|User|State|Submit|Start|End|AllocCPUS|NodeList'
    for day in "$@"; do
        for n in {0..9}; do
            echo "${day//-/}$n|$user|COMPLETED|${day}T00:00:00|${day}T00:00:00|${day}T01:00:00|1|$user-node"
        done
    done
}

status_of() {
    jobaudit status --format json "${@:3}" | jq -r ".[] | select(.topic == \"$1\") | $2"
}

test_status_tells_what_is_loaded_and_missing() {
    jobs_on ann 2024-03-0{1,2,3,6,7} >dump.txt
    echo '9|ann|COMPLETED|soon|soon|soon|x|y' >>dump.txt
    expect_status 3 jobaudit ingest --cluster alpha dump.txt
    expect_status 0 jobaudit status --period 2024-03-01..2024-03-07
    expect_text out 'alpha (slurm): jobs 50, users 1, from 2024-03-01 to 2024-03-07 01:00; stale'
    expect_text out 'alpha: 2024-03-04 to 2024-03-05'
    expect_text out 'Rejected records: 1'
    expect_text out TotalCPU

    expect_equal "$(status_of cluster '[.cluster, .name, .count] | @csv')" '"alpha","slurm",50'
    expect_equal "$(status_of gap .count --period 2024-03-01..2024-03-07)" 2
    expect_equal "$(status_of rejects .count)" 1
    status_of blind .name >./blind
    expect_text blind cpu-idle
    expect_no_text blind short-jobs
}

test_status_can_be_narrowed_to_a_cluster() {
    jobs_on ann 2024-03-01 | jobaudit ingest --quiet --cluster alpha -
    jobs_on bob 2024-03-02 | jobaudit ingest --quiet --cluster beta -
    expect_equal "$(status_of cluster .cluster --cluster beta)" beta
}

test_status_of_an_empty_database() {
    expect_status 1 jobaudit ingest missing.txt
    expect_status 0 jobaudit status
    expect_text out 'No jobs.'
}

test_prune_removes_old_jobs_and_all_trace_of_their_users() {
    jobs_on departed 2024-02-28 2024-02-29 >old.txt
    jobs_on bob 2024-03-01 >new.txt
    expect_status 0 jobaudit run old.txt new.txt --period 2024-02
    expect_status 0 jobaudit prune --before 2024-03-01
    expect_text out 'Jobs removed: 20; kept: 10.'
    expect_sql 'SELECT user, hosts, count(*) FROM jobs GROUP BY 1, 2' 'bob|bob-node|10'
    expect_no_text jobaudit.db departed
    expect_status 0 jobaudit ingest old.txt
    expect_sql 'SELECT count(*) FROM jobs' 10
}

test_prune_empties_every_dated_table() {
    expect_status 0 jobaudit run "$ROOT/sample-data/records"
    expect_status 0 jobaudit prune --before 2100-01-01
    expect_sql 'SELECT count(*) FROM jobs' 0
    expect_sql 'SELECT count(*) FROM findings' 0
    expect_equal "$(status_of input .name)" ""
    expect_status 0 jobaudit report
}

test_prune_needs_one_date() {
    jobs_on ann 2024-03-01 | jobaudit ingest --quiet -
    local date
    for date in all 2024-13-01 2024-01..2025-01 soon; do
        expect_status 2 jobaudit prune --before "$date"
    done
    expect_status 2 jobaudit prune
    expect_sql 'SELECT count(*) FROM jobs' 10
}
