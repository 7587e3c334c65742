# shellcheck shell=bash
# The usage queries come from totals that are kept as jobs load. They must say what the jobs say.
# shellcheck source=tests/cli/records.sh
source "$ROOT/tests/cli/records.sh"

# [period=PERIOD] expect_totals_right [OPTION...]: by day and by user, against sums over the view `jobs`.
expect_totals_right() {
    local sums='count(*), round(total(cores * wall_s) / 3600, 2)'
    jobaudit query --format csv "SELECT local_date(end_time), count(DISTINCT user), $sums FROM jobs
        WHERE end_time IS NOT NULL GROUP BY 1" --period "${period:-all}" "$@" | tail -n +2 >wanted
    jobaudit query --format csv "SELECT user, $sums FROM jobs GROUP BY 1" --period "${period:-all}" "$@" | tail -n +2 >>wanted
    jobaudit query --format csv usage-by-day --period "${period:-all}" "$@" | tail -n +2 | cut -d, -f1-3,5 >got
    jobaudit query --format csv top-users --period "${period:-all}" "$@" | tail -n +2 | cut -d, -f2,4,5 | LC_ALL=C sort >>got
    [[ -s wanted ]] || fail "no jobs for: $*"
    # The last digit depends on the order of adding.
    paste -d, wanted got | awk -F, '{ half = NF / 2; for (i = 1; i < half; i++) if ($i != $(i + half)) exit 1 }
        ($half - $NF) ^ 2 > 0.0002 { exit 1 }' || fail "for: $*"$'\n'"$(diff wanted got | head)"
}

expect_every_day_kept() {
    expect_sql 'SELECT total(jobs) = (SELECT count(end_time) FROM runs) FROM day_totals' 1
}

test_totals_are_right_in_any_zone_and_for_any_selection() {
    generate-jobs slurm --jobs 1500 | jobaudit ingest --quiet -
    expect_every_day_kept
    expect_totals_right
    TZ=Asia/Kathmandu expect_totals_right
    TZ=America/Havana expect_totals_right
    period=2026-11-03T14:00..2026-11-06T09:30 expect_totals_right
    expect_totals_right --group "$(sqlite3 jobaudit.db 'SELECT min(group_name) FROM jobs')"
    expect_totals_right --user "$(sqlite3 jobaudit.db 'SELECT min(user) FROM jobs')"
    expect_totals_right --node "$(sqlite3 jobaudit.db "SELECT hosts FROM jobs WHERE nodes = 1 LIMIT 1")"
}

test_whole_days_are_answered_without_reading_runs() {
    sacct_dump 1 6 | jobaudit ingest --quiet -
    sqlite3 jobaudit.db 'UPDATE runs SET wall_s = 0'
    expect_status 0 jobaudit query usage-by-day --format csv
    expect_text out 2026-11-02,1,6,0,2,75
}

test_totals_follow_updates_a_new_zone_and_pruning() {
    { echo "$SACCT_HEADER" && sacct_job 1 RUNNING && sacct_job 2 FAILED 23 && sacct_job 3 COMPLETED 01; } >first
    jobaudit ingest --quiet first
    expect_totals_right
    { echo "$SACCT_HEADER" && sacct_job 1 && sacct_job 2 TIMEOUT 23 | sed 's/|2|fit/|8|fit/'; } >second
    jobaudit ingest --quiet second
    expect_totals_right
    jobaudit ingest --quiet --cluster alpha first
    expect_totals_right
    expect_sql 'SELECT DISTINCT cluster FROM day_totals' alpha
    export TZ=Asia/Tokyo
    sacct_dump 4 5 | jobaudit ingest --quiet --cluster alpha --timezone UTC -
    expect_totals_right
    expect_every_day_kept
    TZ=UTC jobaudit prune --quiet --before 2026-11-02T05:00
    expect_jobs 4
    expect_totals_right
    expect_every_day_kept
}

test_an_input_that_fails_leaves_no_totals() {
    sacct_dump 1 9000 | gzip | head -c -4 >cut.gz
    sacct_dump 9001 9001 >before
    sacct_dump 9002 9003 >after
    expect_status 1 jobaudit ingest before cut.gz after
    expect_sql 'SELECT total(jobs) FROM day_totals' 3.0
}

test_an_old_database_gets_its_totals_with_the_next_load() {
    gzip -dc "$FIXTURES/schema/1/jobaudit.db.gz" >jobaudit.db
    jobaudit query top-users --period all --format csv >before
    jobaudit ingest --quiet "$FIXTURES/sge/accounting"
    expect_every_day_kept
    jobaudit query top-users --period all --format csv | cmp - before
}

test_efficiency_is_that_of_the_analysis() {
    jobaudit ingest --quiet "$ROOT/sample-data/records" "$FIXTURES/slurm/rich-D.gz"
    # Sums of shared pages, on a cluster that kills for memory and on one that does not.
    printf '%s\n' 'Cluster|JobID|User|State|Start|End|AllocCPUS|NNodes|NTasks|ReqMem|MaxRSS' \
        {strict,lax}'|1|ann|COMPLETED|1793577600|1793581200|16|1|1|32Gn|300G' \
        'strict|2|bob|OUT_OF_MEMORY|1793577600|1793581200|1|1|1|4Gn|3G' | jobaudit ingest --quiet -
    jobaudit query top-users --period all --format csv | cut -d, -f1,2,4,7- | sort >got
    jobaudit query --period all --format csv 'SELECT cluster, user, jobs,
        round(cpu_efficiency_pct, 1) AS cpu_efficiency_pct,
        round(mem_efficiency_pct, 1) AS mem_efficiency_pct, failed_jobs FROM user_summary' | sort | diff - got >&2
    expect_text got strict,ann,1,,100,0
}

# Only a long load is parsed so far ahead that the two threads share the work of storing.
test_a_long_load_gives_what_short_ones_give() {
    generate-jobs sge --jobs 24000 | grep -v '^#' >records
    jobaudit ingest --quiet --cluster alpha records
    mkdir parts && split -l 2000 records parts/
    jobaudit ingest --quiet --cluster alpha --db parts.db parts
    expect_same_jobs parts.db
    expect_sql 'SELECT * FROM day_totals' "$(sqlite3 parts.db 'SELECT * FROM day_totals')"
}
