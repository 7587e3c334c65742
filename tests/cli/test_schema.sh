# shellcheck shell=bash
# Databases as releases wrote them, beside what their documented views held. Never remake these.
# shellcheck source=tests/cli/mail_site.sh
source "$ROOT/tests/cli/mail_site.sh"

open_schema() {
    gzip -dc "$FIXTURES/schema/$1/jobaudit.db.gz" >jobaudit.db
    # shellcheck disable=SC2119 # the defaults
    configure
}

expect_views_whole() {
    local kept view
    for kept in "$FIXTURES/schema/$1"/*.csv.gz; do
        view=$(basename "$kept" .csv.gz)
        gzip -dc "$kept" >wanted
        expect_status 0 jobaudit query --format csv "SELECT $(head -n 1 wanted) FROM $view"
        diff <(sort wanted) <(sort out) >&2 || fail "the view $view has changed"
    done
}

test_the_present_schema_has_a_fixture_and_is_unchanged() {
    local describe='SELECT type, name FROM sqlite_master ORDER BY 1, 2;
        SELECT m.name, c.name FROM sqlite_master AS m, pragma_table_info(m.name) AS c
        WHERE m.type = '\''table'\'' ORDER BY 1, 2'
    daily user01 chem solve 2024-03-01 1 8 | load
    local version fresh
    version=$(change_database 'PRAGMA user_version')
    fresh=$(change_database "$describe")
    open_schema "$version"
    expect_sql "$describe" "$fresh"
}

test_schema_1_opens_whole() {
    open_schema 1
    expect_views_whole 1
    expect_sql 'PRAGMA integrity_check' ok
    expect_status 0 jobaudit query nfs-load --period all --format csv
    expect_text out user02,/home,sole,134217728,67108864,785,16
    expect_status 0 jobaudit query rejects
    expect_text out 'JobID "Total" is not a job id'
    expect_status 0 jobaudit analyze --period all --format csv
    expect_text out login-node-use
    expect_status 0 jobaudit report --period 2026-12
    expect_text jobaudit-report/index.html user03
}

test_schema_1_knows_what_it_has_loaded() {
    open_schema 1
    expect_status 0 jobaudit ingest --format json "$FIXTURES"/{slurm/rich-D.gz,sge/accounting} \
        "$FIXTURES"/{condor/v25.14/history.gz,signals/snapshots.txt.gz}
    expect_equal "$(jq -c 'map(.loaded + .updated)' out)" '[0,0,0,0]'
    expect_views_whole 1
}

test_schema_1_knows_whom_it_has_mailed_and_excused() {
    open_schema 1
    expect_status 0 jobaudit mail --period 2024-03 --send
    expect_sent
    daily user04 chem solve 2024-03-01 31 8 | load
    expect_status 0 jobaudit mail --period 2024-03 --send
    expect_sent user04@example.org
}

# The release misread each of the files beside this database.
open_misread() {
    records=$FIXTURES/schema/1-misread/records
    gzip -dc "$records/../jobaudit.db.gz" >jobaudit.db
}

test_impossible_jobs_of_schema_1_become_rejects() {
    open_misread
    expect_status 0 jobaudit query rejects
    expect_text out 'job 99 is dated in the future'
    expect_text out 'job 97 has times that lie more than ten years apart'
    expect_sql "SELECT count(*) FROM jobs WHERE job_id IN ('97', '99')" 0
    expect_sql "SELECT DISTINCT gpu_use_basis FROM jobs WHERE gpu_use_pct IS NOT NULL" peak
}

test_reread_gives_what_a_new_database_would_hold() {
    open_misread
    local rows='SELECT * FROM jobs ORDER BY cluster, job_id, wall_s'
    expect_status 3 jobaudit ingest --db new.db "$records"
    expect_status 0 jobaudit ingest "$records"
    [[ $(sqlite3 jobaudit.db "$rows") != "$(sqlite3 new.db "$rows")" ]] || fail "nothing was misread"
    jobaudit ingest --quiet --reread "$records" 2>err || (($? == 3))
    expect_equal "$(sqlite3 jobaudit.db "$rows")" "$(sqlite3 new.db "$rows")"
    jobaudit query top-users --period all --db new.db >wanted
    jobaudit query top-users --period all | diff wanted - >&2
}

test_what_schema_1_pruned_stays_out() {
    open_schema 1
    sqlite3 jobaudit.db "DELETE FROM runs WHERE end_time < strftime('%s', '2024-03-10')"
    daily user01 chem solve 2024-03-01 5 8 | load
    expect_sql "SELECT count(*) FROM jobs WHERE end_time < strftime('%s', '2024-03-10')" 0
}

test_schema_2_opens_whole_and_knows_its_past() {
    open_schema 2
    expect_views_whole 2
    expect_sql 'PRAGMA integrity_check' ok
    expect_status 0 jobaudit ingest --format json "$FIXTURES"/{bill/open.sacct.gz,sge/accounting}
    expect_equal "$(jq -c 'map(.loaded + .updated)' out)" '[0,0]'
    expect_status 0 jobaudit query usage-by-month --format csv
    expect_text out 2024-03,slurm,4,96,384,
    expect_status 0 jobaudit mail --period 2024-03 --send
    expect_sent
    # One was removed by name, and the other's jobs for their age.
    { daily user70 chem fit 2024-03-01 3 1 && daily user01 chem solve 2023-01-01 3 1; } | load
    expect_views_whole 2
}

test_schema_1_s_provenance_is_understood() {
    printf 'JobID|State|Submit|Timelimit\n1|COMPLETED|1793577600|10:00:00\n' | jobaudit ingest --quiet -
    # As schema 1 noted that the limit was recorded while the job still ran.
    change_database 'UPDATE runs SET provenance = 2 << 33'
    printf 'JobID|State|Submit|Timelimit\n1|COMPLETED|1793577600|01:00:00\n' | jobaudit ingest --quiet -
    expect_sql 'SELECT wall_req_s FROM jobs' 3600
}
