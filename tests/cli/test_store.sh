# shellcheck shell=bash

load_one_job() {
    printf 'JobID|User|State\n1|ann|COMPLETED\n' >dump.txt
    jobaudit ingest --quiet dump.txt "$@"
}

expect_refused_untouched() {
    local before command
    before=$(cksum <jobaudit.db)
    for command in 'ingest dump.txt' 'run dump.txt' status analyze 'prune --before 2030-01-01'; do
        # shellcheck disable=SC2086 # several words
        expect_status 1 jobaudit $command
        expect_equal "$(wc -l <err)" 1
        expect_text err "$1"
    done
    expect_equal "$(cksum <jobaudit.db)" "$before"
}

test_a_newer_database_is_refused() {
    load_one_job
    sqlite3 jobaudit.db 'PRAGMA user_version = 99'
    expect_refused_untouched 'newer jobaudit'
}

test_a_database_of_another_program_is_refused() {
    load_one_job --db other.db
    sqlite3 jobaudit.db 'CREATE TABLE recipes (name)'
    expect_refused_untouched 'not a jobaudit database'
}

test_a_file_that_is_no_database_is_refused() {
    load_one_job --db other.db
    cp dump.txt jobaudit.db
    expect_refused_untouched 'not a jobaudit database'
}

test_the_database_is_stamped_and_safe_on_nfs() {
    load_one_job
    expect_sql 'PRAGMA application_id; PRAGMA user_version; PRAGMA journal_mode' \
        $'1246708289\n2\ndelete'
}

test_reading_makes_no_database() {
    local command
    for command in status analyze report 'query jobs' 'job 1' advise mail replay; do
        # shellcheck disable=SC2086 # several words
        expect_status 1 jobaudit $command
        grep -q 'there is no database.* at jobaudit.db' err
    done
    expect_equal "$(echo ./*)" './err ./out'
}

test_the_option_beats_the_environment_which_beats_the_configuration() {
    printf '[site]\ndatabase = configured.db\n' >site.conf
    export JOBAUDIT_CONFIG=site.conf
    JOBAUDIT_DB=environment.db load_one_job --db option.db
    expect_equal "$(echo ./*.db)" ./option.db
    JOBAUDIT_DB=environment.db load_one_job
    expect_equal "$(echo ./*.db)" './environment.db ./option.db'
    load_one_job
    expect_equal "$(echo ./*.db)" './configured.db ./environment.db ./option.db'
}

test_a_user_who_can_only_read_can_still_ask() {
    jobaudit ingest --quiet "$ROOT/sample-data/records/accounting.gz"
    cp "$(command -v jobaudit)" program
    chmod 444 jobaudit.db
    chmod 755 .
    local reader=(./program)
    if ((EUID == 0)); then reader=(setpriv --reuid 65534 --regid 65534 --clear-groups ./program); fi
    expect_status 0 "${reader[@]}" analyze --format csv
    expect_text out cpu-oversubscribed
    expect_status 0 "${reader[@]}" status
    expect_status 0 "${reader[@]}" query workloads
    expect_status 1 "${reader[@]}" prune --before 2030-01-01
    expect_text err read-only
}

# 40,000 jobs of two users, which is enough for each reading thread to get some.
load_many_jobs() {
    awk 'BEGIN {
        print "JobID|User|State|Start|End|AllocCPUS"
        for (i = 1; i <= 40000; i++)
            printf "%d|u%d|COMPLETED|%d|%d|1\n", i, i % 2, 1793500000 + i, 1793503600 + i
    }' | jobaudit ingest --quiet -
}

test_both_reading_threads_count() {
    load_many_jobs
    jobaudit query workloads --format csv --period 2026-11 >workloads.csv
    expect_equal "$(sqlite3 -csv :memory: '.import workloads.csv w' 'SELECT count(*), sum(jobs) FROM w')" \
        2,40000
}

test_a_lost_workload_is_named_whichever_thread_meets_it() {
    load_many_jobs
    local id
    for id in 1 2; do
        cp jobaudit.db damaged.db
        sqlite3 damaged.db "DELETE FROM workloads WHERE id = $id"
        expect_status 1 jobaudit analyze --db damaged.db --period 2026-11
        expect_text err 'the database is damaged: a run has no workload'
    done
}

test_a_query_cannot_call_the_visitor() {
    load_one_job
    expect_status 1 jobaudit query "SELECT visit(1, 2)"
    expect_text err "visit() is for jobaudit's own statements"
}
