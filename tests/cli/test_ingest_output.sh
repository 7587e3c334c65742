# shellcheck shell=bash
# shellcheck source=tests/cli/records.sh
source "$ROOT/tests/cli/records.sh"

test_each_file_has_a_line() {
    sacct_dump 1 3 >dump
    sge_jobs 1 2 >accounting
    condor_job 1 >history
    expect_status 0 jobaudit ingest dump accounting history
    expect_equal "$(tr -s ' ' <out)" "file format loaded updated known rejected skipped
dump sacct 3 0 0 0 0
accounting sge 2 0 0 0 0
history condor 1 0 0 0 0"
    expect_equal "$(cat err)" ""
}

test_quiet_says_nothing_on_success() {
    sge_jobs 1 2 | head -c -30 >accounting
    expect_status 0 jobaudit ingest --quiet accounting
    expect_equal "$(cat out err)" ""
}

test_a_files_name_cannot_drive_the_terminal() {
    { sge_job 1 && sge_job x; } >$'a\e[2J\n\xff%s%n'
    expect_status 3 jobaudit ingest a*
    expect_no_text out $'\e'
    expect_no_text err $'\e'
    expect_equal "$(wc -l <err)" 1
}

test_a_terminal_gets_a_progress_bar() {
    sge_jobs 1 20 >accounting
    script -qec "jobaudit ingest accounting" /dev/null >shown </dev/null
    expect_text shown "accounting [########################] 100%"
    script -qec "jobaudit ingest --quiet --reread accounting" /dev/null >shown </dev/null
    expect_equal "$(cat shown)" ""
}
