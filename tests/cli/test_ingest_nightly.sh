# shellcheck shell=bash
# shellcheck source=tests/cli/records.sh
source "$ROOT/tests/cli/records.sh"

# expect_parses COUNT: how often a reader has been run.
expect_parses() {
    expect_sql "SELECT count(*) FROM loads" "$1"
}

test_overlapping_dumps_add_only_what_is_new() {
    sacct_dump 1 10 >monday
    sacct_dump 6 15 >tuesday
    expect_load 0 "10 0 0 0" monday
    expect_load 0 "5 0 5 0" tuesday
    expect_jobs 15
}

test_a_job_moves_on_and_never_back() {
    for state in PENDING RUNNING TIMEOUT; do
        { echo "$SACCT_HEADER" && sacct_job 7 "$state"; } >"./$state"
    done
    local row="SELECT state, start_time - $DAY, end_time - $DAY, wall_s, exit_code FROM jobs"
    expect_load 0 "1 0 0 0" PENDING
    expect_sql "SELECT state, start_time, end_time FROM jobs" "pending|NULL|NULL"
    expect_load 0 "0 1 0 0" RUNNING
    expect_sql "$row" "running|36060|NULL|240|NULL"
    expect_load 0 "0 1 0 0" TIMEOUT
    expect_load 0 "0 0 2 0" --reread RUNNING PENDING
    expect_sql "$row" "timeout|36060|36660|600|0"
}

test_a_poorer_dump_erases_nothing() {
    generate-jobs slurm --jobs 300 --users 10 >rich
    cut -d'|' -f1,3,4,9,11 rich | grep -v '^[^|]*\.' >poor
    jobaudit ingest --quiet --db rich.db rich
    jobaudit ingest --quiet rich poor
    expect_same_jobs rich.db
    rm jobaudit.db
    jobaudit ingest --quiet poor rich
    expect_same_jobs rich.db
}

test_an_unchanged_file_is_not_parsed_under_any_name() {
    sacct_dump 1 100 >dump
    sge_jobs 1 100 | gzip >accounting.gz
    expect_load 0 "200 0 0 0" dump accounting.gz
    cp jobaudit.db before.db
    mv dump renamed
    cp accounting.gz copy.gz
    expect_load 0 "0 0 200 0" renamed copy.gz
    cmp jobaudit.db before.db
    expect_load 0 "0 0 200 0" --reread renamed copy.gz
    expect_parses 4
}

# The old part is spoilt where no fingerprint covers it, so reading it would give a reject.
test_only_the_new_part_of_a_grown_file_is_parsed() {
    sge_jobs 100001 130000 >accounting
    expect_load 0 "30000 0 0 0" accounting
    sed -i 's/:115000:/:xxxxxx:/' accounting
    { sge_jobs 130001 130010 && echo "a:broken:line"; } >>accounting
    expect_load 3 "10 0 30000 1" accounting
    expect_text err "accounting: line 30011:"
}

test_a_file_edited_in_the_middle_is_read_again() {
    sge_jobs 100001 130000 >accounting
    touch -d yesterday accounting
    expect_load 0 "30000 0 0 0" accounting
    sed -i 's/:115000:/:915000:/' accounting
    expect_load 0 "1 0 29999 0" accounting
}

test_a_file_written_anew_under_its_name_is_read_again() {
    { sacct_dump 1 50 && sacct_job 51 RUNNING; } >dump
    expect_load 0 "51 0 0 0" dump
    sacct_dump 1 60 >dump
    expect_load 0 "9 1 50 0" dump
}

# check_growth FILE: loads it again and again as it is written, in steps that end in mid-line.
check_growth() {
    jobaudit ingest --quiet --db whole.db "$1"
    local size
    size=$(wc -c <"$1")
    for ((length = size / 2; length < size; length += size / 47)); do
        head -c "$length" "$1" >growing
        # sacct does not append to its dump, so a cut line there is a reject.
        jobaudit ingest growing >out 2>err || [[ $? == 3 && $1 == dump ]] || fail "$(cat err)"
    done
    cp "$1" growing
    expect_status 0 jobaudit ingest growing
    expect_same_jobs whole.db
}

test_an_accounting_file_loads_while_it_grows() {
    generate-jobs sge --jobs 60 --users 5 >accounting
    check_growth accounting
}

test_a_history_file_loads_while_it_grows() {
    generate-jobs condor --jobs 20 --users 5 >history
    check_growth history
}

test_a_sacct_dump_loads_while_it_grows() {
    generate-jobs slurm --jobs 40 --users 5 >dump
    check_growth dump
}

test_a_half_written_line_is_left_with_a_warning() {
    sge_jobs 1 21 >whole
    head -c -30 whole >accounting
    expect_load 0 "20 0 0 0" accounting
    expect_text err "line 21: the last record is unfinished"
    tail -c 30 whole >>accounting
    expect_load 0 "1 0 20 0" accounting
}

test_rotation_loses_nothing() {
    mkdir logs
    sge_jobs 1 30 >logs/accounting
    expect_load 0 "30 0 0 0" logs
    sge_jobs 31 35 >>logs/accounting
    mv logs/accounting logs/accounting.0
    sge_jobs 36 40 >logs/accounting
    expect_load 0 "10 0 30 0" logs
    gzip logs/accounting.0
    sge_jobs 41 90 >>logs/accounting
    expect_load 0 "50 0 40 0" logs
    expect_jobs 90
}

test_other_options_make_it_a_new_load() {
    sge_jobs 1 20 >accounting
    expect_load 0 "20 0 0 0" --cluster east accounting
    expect_load 0 "20 0 0 0" --cluster west accounting
    expect_load 0 "0 0 20 0" --cluster east accounting
    expect_parses 2
}

test_a_file_whose_lines_end_in_cr_can_grow() {
    sacct_dump 1 3000 | tr '\n' '\r' >whole
    head -c 100000 whole >growing
    jobaudit ingest --quiet growing
    cp whole growing
    expect_status 0 jobaudit ingest growing
    expect_jobs 3000
}

test_a_pipe_that_stalls_does_not_hold_the_database() {
    sacct_dump 1 1 | jobaudit ingest --quiet -
    mkfifo pipe
    jobaudit ingest --quiet - <pipe &
    exec 3>pipe
    sacct_dump 2 2 | timeout 60 jobaudit ingest --quiet -
    sacct_dump 3 30000 >&3
    sacct_dump 30001 30001 | timeout 60 jobaudit ingest --quiet -
    sacct_job 30002 >&3
    exec 3>&-
    wait $!
    expect_jobs 30002
    expect_sql 'SELECT total(jobs) FROM day_totals' 30002.0
}
