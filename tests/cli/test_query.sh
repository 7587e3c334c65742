# shellcheck shell=bash

load_jobs() {
    jobaudit ingest --quiet --cluster alpha - <<'END'
JobID|User|Group|Account|Partition|JobName|State|ExitCode|Submit|Start|End|AllocCPUS|TotalCPU|ReqMem|MaxRSS|NodeList|AllocTRES
1|ann|bio|grant1|long|fold|COMPLETED|0:0|2024-03-01T00:00:00|2024-03-01T01:00:00|2024-03-01T03:00:00|4|04:00:00|8G||n[01-02]|cpu=4,gres/gpu=2
2|ann|bio|grant1|long|fold|FAILED|7:0|2024-03-02T00:00:00|2024-03-02T01:00:00|2024-03-02T02:00:00|2|02:00:00|8G||n03|cpu=2
3|bob|geo|grant1|short|map|COMPLETED|0:0|2024-03-02T00:00:00|2024-03-02T00:00:00|2024-03-02T06:00:00|1|06:00:00|1G||n02|cpu=1
4|bob|geo|grant2|short|map|COMPLETED|0:0|2024-04-20T00:00:00|2024-04-20T00:00:00|2024-04-20T01:00:00|1|01:00:00|1G||n02|cpu=1
END
}

# columns 'A, B' ARGUMENT...: those columns of a query, with spaces between them.
columns() {
    jobaudit query --format json "${@:2}" | jq -r ".[] | [.${1//, /, .}] | map(tostring) | join(\" \")"
}

test_named_queries_give_the_right_figures() {
    load_jobs
    local march=(--period 2024-03)
    expect_equal "$(columns 'user, jobs, core_hours, share_pct, cpu_efficiency_pct' top-users "${march[@]}")" \
        $'ann 2 10 62.5 60\nbob 1 6 37.5 100'
    expect_equal "$(columns 'group_name, core_hours' top-groups "${march[@]}")" $'bio 10\ngeo 6'
    expect_equal "$(columns 'group_name, idle_core_hours' waste-by-group "${march[@]}")" $'bio 4\ngeo 0'
    expect_equal "$(columns 'user, idle_core_hours' waste-by-user "${march[@]}")" $'ann 4\nbob 0'
    expect_equal "$(columns 'queue, wait_max_s' waits-by-queue "${march[@]}")" $'long 3600\nshort 0'
    expect_equal "$(columns 'user, exit_code, last_job_id' failures "${march[@]}")" 'ann 7 2'
    expect_equal "$(columns 'user, gpu_hours' gpu-users "${march[@]}")" 'ann 4'
    expect_equal "$(columns job_id biggest-jobs "${march[@]}")" $'1\n3\n2'
    expect_equal "$(columns job_id node-jobs --node n02 "${march[@]}")" $'1\n3'
    expect_equal "$(columns 'day, jobs' usage-by-day "${march[@]}")" $'2024-03-01 1\n2024-03-02 2'
    expect_equal "$(columns 'month, jobs, core_hours' usage-by-month)" $'2024-03 3 16\n2024-04 1 1'
}

test_the_default_period_ends_at_the_newest_job() {
    load_jobs
    expect_equal "$(columns job_id jobs)" 4
}

test_filters_narrow_named_queries_and_sql() {
    load_jobs
    local query filter wanted
    for query in jobs 'SELECT job_id FROM jobs ORDER BY 1'; do
        while IFS='|' read -r filter wanted; do
            # shellcheck disable=SC2086 # several words
            expect_equal "$(columns job_id "$query" $filter | xargs)" "$wanted"
        done <<'END'
--period all --user bob|3 4
--period all --group bio|1 2
--period all --node n01|1
--period all --cluster beta|
--period 2024-03-02|2 3
END
    done
    printf '[site]\ngroup_by = account\n' >site.conf
    expect_equal "$(columns job_id jobs --period all --group grant1 --config site.conf | xargs)" '1 2 3'
}

test_every_named_query_runs_in_every_format() {
    jobaudit ingest --quiet "$ROOT/sample-data/records"
    local name
    for name in $(columns name); do
        expect_status 0 jobaudit query "$name" --node node065 --period 2026-11-10 --format json
        expect_equal "$name $(jq -r type out)" "$name array"
        expect_status 0 jobaudit query "$name" --node node065 --user "o'brien"
        expect_no_text out user0
    done
}

test_sql_changes_nothing() {
    load_jobs
    local before sql
    before=$(cksum <jobaudit.db)
    for sql in 'DELETE FROM runs' 'DROP VIEW jobs' 'SELECT 1; DELETE FROM runs' 'PRAGMA user_version = 5' \
        "ATTACH 'other.db' AS other" "VACUUM INTO 'other.db'" 'PRAGMA journal_mode = wal' \
        'WITH x AS (SELECT 1) DELETE FROM runs' "SELECT load_extension('x')"; do
        expect_status 1 jobaudit query "$sql"
        expect_equal "$(wc -l <err)" 1
    done
    expect_equal "$(cksum <jobaudit.db)" "$before"
    [[ ! -e other.db ]]
}

test_sql_can_read_findings_and_summaries_without_analyze() {
    jobaudit ingest --quiet "$ROOT/sample-data/records/accounting.gz"
    expect_equal "$(columns n "SELECT count(*) > 0 AS n FROM findings WHERE rule = 'cpu-oversubscribed'")" 1
    expect_equal "$(columns n 'SELECT count(*) > 0 AS n FROM user_summary')" 1
    expect_status 1 jobaudit query 'SELECT * FROM nowhere'
    expect_text err 'no such table: nowhere'
}

test_tables_have_human_units_and_csv_has_plain_numbers() {
    load_jobs
    local sql='SELECT mem_req_bytes, wall_s, end_time, io_bytes FROM jobs WHERE job_number = 1'
    expect_equal "$(jobaudit query "$sql" | tail -n 1 | xargs)" '8 GiB 2 h 2024-03-01 03:00:00 -'
    expect_equal "$(jobaudit query "$sql" --format csv | tail -n 1)" '8589934592,7200,1709262000,'
}

test_hostile_text_stays_text() {
    load_jobs
    local sql="SELECT '=1+1' AS a, 'x,\"y\"' AS b, char(27) || '[2J%n' AS c, 'p' || char(10) || 'q' AS d,
        CAST(x'ff' AS TEXT) AS e"
    expect_equal "$(jobaudit query "$sql" | tail -n +2 | tr -s ' ')" '=1+1 x,"y" \x1b[2J%n p\nq '$'\xef\xbf\xbd'
    expect_equal "$(jobaudit query "$sql" --format csv | tail -n +2)" \
        $'"\'=1+1","x,""y""",\\x1b[2J%n,"p\nq",\xef\xbf\xbd'
    expect_equal "$(jobaudit query "$sql" --format json | jq -ac '.[0] | [.[]]')" \
        '["=1+1","x,\"y\"","\u001b[2J%n","p\nq","\ufffd"]'
}
