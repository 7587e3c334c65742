# shellcheck shell=bash
# shellcheck source=tests/cli/records.sh
source "$ROOT/tests/cli/records.sh"

test_a_bad_record_is_kept_with_its_place_and_the_rest_loads() {
    { sge_jobs 1 2 && sge_job x3 && sge_jobs 4 5; } >accounting
    expect_load 3 "4 0 0 1" accounting
    expect_text err "accounting: line 3: job_number"
    expect_status 0 jobaudit query rejects --format csv
    expect_text out "accounting,3,"
}

test_a_reject_met_before_does_not_fail_another_night() {
    { sge_jobs 1 20 && sge_job x3; } >accounting
    expect_load 3 "20 0 0 1" accounting
    expect_load 0 "0 0 20 1" accounting
    sge_jobs 21 22 >>accounting
    expect_load 0 "2 0 20 1" accounting
    sed 1,3d accounting | gzip >rotated.gz
    expect_load 0 "0 0 19 1" rotated.gz
    expect_sql "SELECT count(*) FROM rejects" 1
    sge_job x3 90 >>accounting
    expect_load 3 "0 0 22 2" accounting
}

test_many_rejects_are_summed_up() {
    { sge_job 1 && for job in {2..11}; do sge_job "x$job"; done; } >accounting
    expect_load 3 "1 0 0 10" --quiet accounting
    expect_equal "$(wc -l <err)" 4
    expect_text err '7 more rejected; "jobaudit query rejects" lists all'
}

test_a_record_past_the_limit_is_rejected_alone() {
    { sge_job 1 && head -c 17M /dev/zero | tr '\0' x && echo && sge_job 2; } >accounting
    expect_load 3 "2 0 0 1" accounting
    expect_text err "line 2: the record is longer than the limit of 16 MiB"
}

test_an_endless_input_that_is_not_text_is_refused() {
    expect_refusal "it is not text" /dev/zero
}

test_a_missing_file_fails_and_the_others_load() {
    sge_jobs 1 2 >accounting
    expect_refusal "absent: cannot open it: No such file or directory" absent accounting
    expect_jobs 2
}

test_a_failure_outranks_rejects() {
    { sge_job 1 && sge_job x; } >accounting
    expect_load 1 "1 0 0 1" accounting absent
}

test_an_unreadable_file_or_directory_fails() {
    local unprivileged=()
    ((EUID != 0)) || unprivileged=(setpriv "--bounding-set=-dac_override,-dac_read_search")
    mkdir -p logs/closed
    sge_jobs 1 2 >logs/open
    sge_jobs 3 4 >logs/secret
    chmod 0 logs/secret logs/closed
    expect_status 1 "${unprivileged[@]}" jobaudit ingest logs
    expect_text err "logs/secret: cannot open it: Permission denied"
    expect_text err "logs/closed: cannot list it: Permission denied"
    expect_jobs 2
}

test_other_kinds_of_file_are_named() {
    echo "Dear colleague," >letter
    expect_refusal "not in a format that jobaudit knows" letter
    sacct_dump 1 3 | iconv -t UTF-16 >wide
    expect_refusal "UTF-16" wide
    mkdir _rels && touch _rels/.rels && zip -q book.xlsx _rels/.rels
    expect_refusal "save it as CSV" book.xlsx
    expect_jobs 0
}

test_an_empty_file_is_a_quiet_night() {
    : >empty
    gzip -c empty >empty.gz
    expect_load 0 "0 0 0 0" empty empty.gz
    expect_text err "empty.gz: it is empty"
}

test_wrong_options_touch_nothing() {
    sge_jobs 1 2 >accounting
    expect_status 2 jobaudit ingest --timezone Europe/Olso accounting
    expect_status 2 jobaudit ingest --type pbs accounting
    expect_text err "the types are"
    expect_status 2 jobaudit ingest --cluster '' accounting
    [[ ! -e jobaudit.db ]]
}

# A limit on the size of files fails a write just as a full disk does.
test_a_full_disk_harms_nothing() {
    sge_jobs 1 100 >first
    sacct_dump 1 20000 >second
    gzip -k second
    jobaudit ingest --quiet --db wanted.db first
    cp wanted.db jobaudit.db
    for input in second second.gz; do
        (
            ulimit -f $(($(wc -c <jobaudit.db) / 1024 + 200))
            expect_refusal "jobaudit.db" "$input"
        )
        expect_sql "PRAGMA integrity_check" ok
        expect_same_jobs wanted.db
    done
    expect_load 0 "20000 0 0 0" second
}
