# shellcheck shell=bash

# dump USER FIRST_ID END_DATE: a sacct dump of two jobs that ended on that day.
dump() {
    echo 'JobID|User|State|Submit|Start|End|AllocCPUS|TotalCPU'
    for id in "$2" $(($2 + 1)); do
        echo "$id|$1|COMPLETED|$3T00:00:00|$3T00:00:00|$3T01:00:00|1|00:59:00"
    done
}

today() {
    date +%F
}

test_a_file_gives_a_database_and_a_report() {
    dump ann 1 2024-03-01 >dump.txt
    expect_status 0 jobaudit run dump.txt
    expect_text out jobaudit-report/index.html
    expect_equal "$(cat err)" ""
    expect_sql 'SELECT count(*) FROM jobs' 2
    expect_text jobaudit-report/users/ann/index.html ann
}

test_the_sample_data_gives_findings_on_each_cluster() {
    expect_status 0 jobaudit run "$ROOT/sample-data/records" --out pages
    expect_equal "$(cat err)" ""
    expect_sql "SELECT count(DISTINCT cluster) FROM findings WHERE severity <> 'note'" 3
    expect_text pages/index.html cpu-oversubscribed
}

test_a_missing_file_gives_one_line_and_no_report() {
    expect_status 1 jobaudit run missing.txt
    expect_equal "$(wc -l <err)" 1
    expect_text err missing.txt
    [[ ! -e jobaudit-report ]]
}

test_a_missing_file_does_not_stop_the_others() {
    dump ann 1 2024-03-01 >dump.txt
    expect_status 1 jobaudit run missing.txt dump.txt
    expect_text jobaudit-report/index.html ann
}

test_a_rejected_record_gives_status_3_once_and_a_report() {
    { dump ann 1 2024-03-01 && echo '9|ann|COMPLETED|soon|soon|soon|x|y'; } >dump.txt
    expect_status 3 jobaudit run dump.txt
    expect_text jobaudit-report/index.html ann
    expect_status 0 jobaudit run dump.txt
}

test_cluster_names_the_files_and_does_not_narrow_the_report() {
    dump ann 1 2024-03-01 >alpha.txt
    dump bob 7 2024-03-01 >beta.txt
    expect_status 0 jobaudit run alpha.txt --cluster alpha
    expect_status 0 jobaudit run beta.txt --cluster beta
    expect_sql 'SELECT DISTINCT cluster, user FROM jobs ORDER BY 1' $'alpha|ann\nbeta|bob'
    expect_text jobaudit-report/index.html ann
    expect_text jobaudit-report/index.html bob
}

test_nothing_to_load_is_wrong_usage() {
    expect_status 2 jobaudit run
    expect_text err '[source NAME]'
    expect_status 2 jobaudit run --type sacct
    [[ ! -e jobaudit.db ]]
}

test_the_nightly_run_loads_every_source_in_silence() {
    mkdir 'old dumps'
    dump ann 1 "$(today)" >'old dumps/a.txt'
    dump bob 3 "$(today)" | gzip >'old dumps/b.txt.gz'
    dump cy 5 "$(today)" >c.txt
    cat >site.conf <<END
[site]
database = site.db
report_dir = pages
[source files]
files = "old dumps/*.txt*"
cluster = alpha
[source command]
command = cat c.txt
cluster = beta
END
    expect_status 0 jobaudit run --config site.conf
    expect_equal "$(cat out err)" ""
    mv site.db jobaudit.db
    expect_sql 'SELECT DISTINCT cluster, user FROM jobs ORDER BY 2' $'alpha|ann\nalpha|bob\nbeta|cy'
    expect_text pages/users/cy/index.html cy
}

test_a_failed_source_does_not_stop_the_rest() {
    dump ann 1 "$(today)" >good.txt
    dump bob 3 "$(today)" >partial.txt
    cat >site.conf <<END
[source broken]
command = cat partial.txt && false
[source gone]
files = nothing-*.txt
[source good]
files = good.txt
END
    expect_status 1 jobaudit run --config site.conf
    expect_equal "$(wc -l <err)" 2
    expect_text err '[source broken]'
    expect_text err 'nothing-*.txt'
    expect_sql 'SELECT DISTINCT user FROM jobs' ann
    expect_text jobaudit-report/index.html ann
}

test_stale_data_is_flagged_unless_the_cluster_is_retired() {
    dump ann 1 2024-03-01 >dump.txt
    printf '[source a]\nfiles = dump.txt\ncluster = alpha\n' >site.conf
    expect_status 0 jobaudit run --config site.conf
    expect_text err 'alpha are stale: its newest job ended on 2024-03-01'
    printf '[cluster alpha]\nstale_after_days = 0\n' >>site.conf
    expect_status 0 jobaudit run --config site.conf
    expect_equal "$(cat out err)" ""
}

test_a_bad_configuration_is_refused_before_anything_changes() {
    local section
    for section in '[source a]|cluster = alpha' '[source a]|files = "open' \
        '[source a]|files = x|type = punched-cards' '[source a]|files = x|[rule no-such]|enabled = no'; do
        tr '|' '\n' <<<"$section" >site.conf
        expect_status 1 jobaudit run --config site.conf
        expect_text err 'site.conf: ['
        [[ ! -e jobaudit.db ]]
    done
}

test_two_runs_take_turns() {
    dump ann 1 "$(today)" >dump.txt
    cat >site.conf <<END
[source slow]
command = mkdir busy && sleep 0.5 && rmdir busy && cat dump.txt
END
    jobaudit run --config site.conf &
    local first=$!
    expect_status 0 jobaudit run --config site.conf
    wait "$first"
    expect_sql 'SELECT count(*) FROM jobs' 2
}

test_a_source_that_is_cut_at_a_semicolon_gets_a_warning() {
    printf 'JobID|User|State|End\n1|ann|COMPLETED|%d\n' "$(date +%s)" >A
    for line in 'command = cat A ; cat B' "files = $PWD/A ; /b"; do
        printf '%s\n' '[source two]' "$line" >two.conf
        expect_status 0 jobaudit run --config two.conf --db two.db
        expect_text err "\" ; \" starts a comment in \"$line\""
    done
}
