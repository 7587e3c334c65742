# shellcheck shell=bash
# shellcheck source=tests/cli/mail_site.sh
source "$ROOT/tests/cli/mail_site.sh"

# March 2024, in which zelda, who has a group of her own, oversubscribes. bob works in her folder,
# and she cancels one of his jobs.
write_march() {
    echo 'JobID|User|Group|JobName|Partition|State|Submit|Start|End|ElapsedRaw|ReqCPUS|AllocCPUS|TotalCPU|Timelimit|Account|WorkDir'
    daily zelda zelda secret-project 2024-03-01 31 8 | sed 's,$,|chem|/home/zelda/private,'
    daily bob bob align 2024-03-01 31 0.9 | sed 's,$,|chem|/home/zelda/shared,; 1s/COMPLETED/CANCELLED by zelda/'
}

expect_no_trace() {
    if grep -rale zelda -e secret-project -e private jobaudit.db >&2; then fail "a trace is left"; fi
    if grep -rale zelda -e secret-project jobaudit-report >&2; then fail "a trace is left"; fi
    expect_equal "$(find jobaudit-report -name '*zelda*')" ''
}

totals() {
    jobaudit query usage-by-month --format csv
    jobaudit query top-groups --period all --format csv
    jobaudit query bill --period all --format csv | cut -d, -f1,2,4- | sort
}

test_a_user_who_has_left_is_gone_from_every_byte_and_totals_stay() {
    configure '[site]' 'group_by = account'
    write_march >zelda.sacct
    jobaudit run --quiet zelda.sacct --period 2024-03
    jobaudit mail --quiet --period 2024-03 --send
    jobaudit ack --quiet zelda cpu-idle --until 2030-01-01
    jobaudit report --quiet --period 2024-04
    expect_sql "SELECT count(*) FROM mailings WHERE name = 'zelda'" 1
    totals >before
    expect_status 0 jobaudit prune --user zelda
    expect_text out 'without name or texts: 31.'
    expect_no_trace
    totals | diff before - >&2
    expect_sql "SELECT DISTINCT name, workdir FROM jobs WHERE user = 'bob'" 'align|/home/(removed 1)/shared'

    mv zelda.sacct old.sacct
    expect_status 0 jobaudit ingest --reread old.sacct --format json
    expect_equal "$(jq -c '.[0] | [.loaded, .updated, .known]' out)" '[0,0,62]'
    jobaudit run --quiet --period 2024-03
    expect_no_trace
    expect_sql "SELECT count(*) FROM findings WHERE user <> 'bob'" 0
}

test_late_records_of_a_removed_user_join_their_workload() {
    daily zelda chem fit 2024-03-01 6 1 >all
    head -n 2 all | load
    jobaudit prune --quiet --user zelda
    load <all
    expect_sql 'SELECT user, count(*) FROM jobs GROUP BY workload' '(removed 1)|6'
}

test_samples_and_scans_go_too_and_stay_out() {
    jobaudit run --quiet "$ROOT/sample-data/records"
    local user
    for user in $(sqlite3 jobaudit.db "SELECT min(user) FROM findings WHERE user IS NOT NULL
        AND rule IN ('login-node-use', 'oversized-directory', 'module-churn', 'scheduler-polling') GROUP BY rule"); do
        jobaudit prune --quiet --user "$user"
        expect_no_text jobaudit.db "$user"
        echo "$user" >>removed
    done
    jobaudit ingest --quiet --reread "$ROOT/sample-data/records"
    while read -r user; do
        expect_no_text jobaudit.db "$user"
    done <removed
}

test_a_later_user_of_the_same_name_keeps_it() {
    daily zelda chem fit 2024-03-01 1 1 | load
    jobaudit prune --quiet --user zelda
    printf 'JobID|User|State|Submit\n9|zelda|PENDING|%d\n' $(($(date +%s) + 60)) | jobaudit ingest --quiet -
    expect_sql 'SELECT user FROM jobs ORDER BY 1' $'(removed 1)\nzelda'
}

test_a_name_that_others_still_use_is_pointed_out() {
    { daily zelda zelda fit 2024-03-01 1 1 && daily bob zelda fit 2024-03-01 1 1; } | load
    expect_status 0 jobaudit prune --user zelda
    expect_text err 'the group zelda'
    expect_sql 'SELECT group_name, count(*) FROM jobs GROUP BY 1' 'zelda|2'
}

test_similar_names_are_left_alone() {
    write_march | sed 's/zelda/data/g; s/bob/data2/g' | jobaudit ingest --quiet -
    jobaudit prune --quiet --user data
    expect_sql "SELECT DISTINCT workdir FROM jobs WHERE user = 'data2' AND state = 'completed'" /home/'(removed 1)'/shared
    printf 'JobID|User|WorkDir\n1|bob|/data/database\n' | jobaudit ingest --quiet -
    expect_sql "SELECT workdir FROM jobs WHERE user = 'bob'" /data/database
}

test_a_doubtful_call_removes_nobody() {
    daily zelda chem fit 2024-03-01 1 1 | load
    expect_status 2 jobaudit prune --user zelda --before 2025-01-01
    expect_status 2 jobaudit prune --user ''
    expect_status 2 jobaudit prune --user '(removed 1)'
    expect_status 0 jobaudit prune --user Zelda
    expect_text err 'no job had the user Zelda'
    expect_sql 'SELECT user FROM jobs' zelda
}

test_pruned_jobs_stay_out_until_they_are_asked_for() {
    write_march >march.sacct
    jobaudit ingest --quiet march.sacct
    jobaudit prune --quiet --before 2024-03-31
    export JOBAUDIT_CONFIG=site.conf
    printf '[site]\nstale_after_days = 0\n' >site.conf
    expect_status 0 jobaudit run march.sacct
    expect_no_text err pruned
    printf '[site]\ntimezone = UTC\n' >site.conf
    gzip -k march.sacct
    expect_status 0 jobaudit run march.sacct march.sacct.gz
    expect_text err '60 of its records are of days that were pruned'
    expect_sql 'SELECT count(*) FROM jobs' 2
    daily ann chem fit 2023-01-01 1 1 | load
    expect_sql 'SELECT count(*) FROM jobs' 3
    jobaudit ingest --quiet --reread march.sacct
    expect_sql 'SELECT count(*) FROM jobs' 63
}
