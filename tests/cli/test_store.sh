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
