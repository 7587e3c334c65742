# shellcheck shell=bash
# shellcheck source=tests/cli/records.sh
source "$ROOT/tests/cli/records.sh"

# with_cluster NAME: adds that column to a dump.
with_cluster() {
    sed "1s/^/Cluster|/; 2,\$s/^/$1|/"
}

test_a_requeued_job_has_a_row_for_each_run() {
    { echo "$SACCT_HEADER" && sacct_job 7 REQUEUED 10 && sacct_job 7 COMPLETED 11; } >dump
    expect_load 0 "2 0 0 0" dump
    { sge_job 7 60 && sge_job 7 5000; } | expect_load 0 "2 0 0 0" -
    expect_sql "SELECT scheduler, count(*) FROM jobs WHERE job_id = '7' GROUP BY 1" $'sge|2\nslurm|2'
}

test_an_id_used_again_is_another_job() {
    sacct_dump 7 7 >old
    sed 's/2026-11-02/2026-11-30/g' old >new
    expect_load 0 "2 0 0 0" old new
}

test_schedds_number_their_jobs_apart() {
    { condor_job 5 submit1 && condor_job 5 submit2 && condor_job 5 submit1; } >history
    expect_load 0 "2 0 1 0" history
    expect_sql "SELECT job_id, schedd FROM jobs ORDER BY 2" $'5.0|submit1\n5.0|submit2'
}

test_an_undated_record_joins_the_one_run_that_matches() {
    sacct_dump 7 7 >dated
    printf 'JobID|User|Account\n7|ann|chem\n8|ann|chem\n' >undated
    for order in "dated undated" "undated dated"; do
        rm -f jobaudit.db
        # shellcheck disable=SC2086 # two names
        jobaudit ingest --quiet $order
        expect_sql "SELECT job_id, account, wall_s FROM jobs ORDER BY 1" $'7|chem|600\n8|chem|NULL'
    done
}

test_an_undated_record_joins_neither_of_two_runs() {
    { sacct_dump 7 7 && sacct_job 7 | sed 's/2026-11/2026-10/g'; } >dated
    printf 'JobID|User|Account\n7|ann|chem\n' >undated
    jobaudit ingest --quiet undated dated
    expect_sql "SELECT count(*), count(account) FROM jobs" "2|0"
}

test_raw_ids_do_not_double_an_array() {
    { echo "$SACCT_HEADER" && sacct_job 7_1 COMPLETED 10 && sacct_job 7_2 COMPLETED 11; } >ids
    sed 's/JobID/JobIDRaw/; s/^7_1/8/; s/^7_2/7/' ids >raw
    for order in "ids raw" "raw ids"; do
        rm -f jobaudit.db
        # shellcheck disable=SC2086 # two names
        jobaudit ingest --quiet $order
        expect_sql "SELECT job_id FROM jobs ORDER BY 1" $'7_1\n7_2'
    done
}

test_parallel_tasks_are_added_once_from_whichever_file() {
    { sge_job 9 61 1.node2 node2 && sge_job 9 62 1.node3 node3; } >tasks
    sge_job 9 60 >master
    for order in "tasks master" "master tasks" "tasks master tasks master"; do
        rm -f jobaudit.db
        # shellcheck disable=SC2086 # several names
        jobaudit ingest --quiet --reread $order
        expect_sql "SELECT cpu_s, wall_s, cores, hosts FROM jobs" "300.0|600|2|node1,node2,node3"
    done
}

test_the_cluster_comes_from_the_record_then_the_option_then_the_scheduler() {
    sacct_dump 1 1 | with_cluster east | jobaudit ingest --quiet --cluster west -
    sacct_dump 2 2 | jobaudit ingest --quiet --cluster west -
    sacct_dump 3 3 | jobaudit ingest --quiet -
    expect_sql "SELECT cluster FROM jobs ORDER BY job_number" $'east\nwest\nslurm'
}

test_named_clusters_keep_equal_ids_apart() {
    sacct_dump 1 5 | with_cluster east >./east
    sacct_dump 1 5 | with_cluster west >./west
    expect_load 0 "10 0 0 0" east west
}

test_a_file_that_would_double_a_named_cluster_asks_for_the_name() {
    sacct_dump 3 5 | with_cluster east >named
    sacct_dump 1 8 >unnamed
    expect_load 0 "3 0 0 0" named
    expect_refusal "--cluster" unnamed
    expect_jobs 3
    expect_load 0 "5 0 3 0" --cluster east unnamed
}

test_naming_the_cluster_later_moves_its_jobs() {
    sge_jobs 1 5 >accounting
    expect_load 0 "5 0 0 0" accounting
    expect_load 0 "0 5 0 0" --cluster east accounting
    expect_sql "SELECT cluster, count(*) FROM jobs GROUP BY 1" "east|5"
}

test_a_dump_from_another_zone_is_rejected_until_the_zone_is_given() {
    sacct_dump 1 5 >utc
    sed 's/T10:/T04:/g' utc >chicago
    expect_load 0 "5 0 0 0" utc
    expect_load 3 "0 0 0 5" chicago
    expect_text err "6 h later: give the zone that this dump was written in with --timezone"
    expect_load 0 "0 0 5 0" --timezone America/Chicago chicago
    expect_jobs 5
}

test_a_clusters_zone_comes_from_the_configuration() {
    printf '[site]\ntimezone = UTC\n[cluster east]\ntimezone = Asia/Tokyo\n' >site.conf
    sacct_dump 1 1 | with_cluster east >./east
    sacct_dump 2 2 >other
    jobaudit ingest --quiet --config site.conf east other
    expect_sql "SELECT (submit_time - $DAY) / 3600 FROM jobs ORDER BY job_number" $'1\n10'
}

test_each_cluster_of_one_dump_is_in_the_zone_of_the_dump() {
    { sacct_dump 1 1 | with_cluster east && sacct_job 2 | sed 's/^/west|/'; } >both
    jobaudit ingest --quiet --timezone +02:00 both
    expect_sql "SELECT DISTINCT (submit_time - $DAY) / 3600 FROM jobs" 8
}

test_names_and_directories_come_back_as_written() {
    local names=(run_7 run_07 run_0 'run_#' 'run_#7' 7 run_7_8 run_-7 run_99999999999999999999 1e3)
    {
        echo "JobID|User|Submit|JobName|WorkDir"
        for ((job = 1; job <= 500; job++)); do
            echo "$job|ann|$DAY|${names[job % 10]}|/scratch/ann/work/$((job % 7))f/c$job"
        done
    } >dump
    expect_load 0 "500 0 0 0" dump
    expect_sql "SELECT job_id, user, submit_time, name, workdir FROM jobs ORDER BY job_number" \
        "$(sed 1d dump)"
    expect_sql "SELECT count(*) < 250 FROM texts" 1
    expect_load 0 "0 0 500 0" --reread dump
}

# scrontab FIRST LAST: hourly runs of one id, each submitted as the one before it ended.
scrontab() {
    echo 'JobID|User|State|Submit|Start|End|AllocCPUS|TotalCPU'
    seq "$1" "$2" | awk -v day="$DAY" '{ start = day - 3600 * $1
        printf "77|ann|COMPLETED|%d|%d|%d|1|00:05.000\n", start - 3580, start, start + 20 }'
}

test_a_job_that_repeats_is_not_taken_for_one_in_another_zone() {
    scrontab 1 3 | expect_load 0 "3 0 0 0" -
    scrontab 2 5000 | expect_load 0 "4997 0 2 0" -
    scrontab 1 5000 | cut -d '|' -f 1-3,5- | expect_load 0 "0 5000 0 0" -
    scrontab 1 5001 | expect_load 0 "1 0 5000 0" -
    expect_jobs 5001
    scrontab 1 3 | cut -d '|' -f 1-3,5- | expect_load 0 "3 0 0 0" --db no-submit.db -
    scrontab 1 1 | expect_load 0 "1 0 0 0" --db nightly.db -
    scrontab 2 2 | expect_load 0 "1 0 0 0" --db nightly.db -
}

test_a_job_of_one_hour_in_the_next_zone_is_no_repeat() {
    sacct_dump 7 7 | sed 's/T10:11:00/T11:00:00/' >dump
    expect_load 0 "1 0 0 0" dump
    expect_load 3 "0 0 0 1" --timezone -01:00 dump
}

test_requeued_runs_without_times_are_kept_apart() {
    local dump=$FIXTURES/schema/1-misread/records/requeue-no-times.txt
    expect_load 0 "3 0 0 0" "$dump"
    expect_load 0 "0 0 3 0" --reread "$dump"
    expect_sql 'SELECT wall_s FROM jobs ORDER BY 1' $'1800\n3600\n4800'
}

test_impossible_records_are_rejected() {
    {
        sacct_dump 1 1
        sacct_job 2 | sed 's/2026-/2038-/g'
        sacct_job 3 | sed 's/2026-11-02T10:01/1975-01-01T10:01/'
        sacct_job 4 | sed 's/|2|fit/|20000000|fit/'
        sacct_job 5 | sed 's/2026-11-02T10:00/1970-01-01T10:00/'
    } >dump
    expect_load 3 "2 0 0 3" dump
    expect_text err 'line 3: job 2 is dated in the future'
    expect_sql 'SELECT job_id, wait_s FROM jobs' $'1|60\n5|NULL'
    sge_job 6 $((1 - DAY)) | sed "s/:601:/:$DAY:/" | expect_load 3 "0 0 0 1" -
}
