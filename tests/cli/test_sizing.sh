# shellcheck shell=bash
# When a size is advised, and what `replay` and `job` make of it.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

LARGE=(mem=65536 peak=2000)

test_a_smaller_request_needs_ten_runs_on_three_days() {
    slurm_jobs 10 "${LARGE[@]}"
    slurm_jobs 9 "${LARGE[@]}" user=few
    slurm_jobs 200 "${LARGE[@]}" gap=60 user=hasty
    expect_advice advised_mem_bytes "ann|$((3 << 30))"
    expect_found memory-over-requested 'ann|warning' 'few|warning' 'hasty|warning'
}

test_a_peak_of_months_ago_still_counts() {
    slurm_jobs 20 "${LARGE[@]}"
    expect_advice advised_mem_bytes "ann|$((2816 << 20))"
    slurm_jobs 1 mem=65536 peak=20000 day=-100
    expect_advice advised_mem_bytes "ann|$((26 << 30))"
}

test_other_work_with_the_same_request_counts() {
    slurm_jobs 20 "${LARGE[@]}"
    slurm_jobs 1 mem=65536 peak=60000 name=big
    expect_advice advised_mem_bytes
}

test_a_killed_run_is_a_lower_bound() {
    slurm_jobs 20 "${LARGE[@]}"
    slurm_jobs 1 mem=16384 peak=100 state=OUT_OF_MEMORY day=-40
    expect_advice advised_mem_bytes "ann|$((21 << 30))"
}

test_the_sites_ceiling_holds() {
    slurm_jobs 5 state=TIMEOUT limit=36000
    configure '[site]' 'sizing_max_hours = 16'
    expect_advice advised_wall_s 'ann|57600'
}

test_cores_and_time_are_not_cut_together() {
    slurm_jobs 20 cores=8 load=1 wall=3600
    slurm_jobs 20 cores=8 load=8 wall=3600 user=busy
    expect_advice advised_cores 'ann|1'
    expect_advice advised_wall_s 'busy|5400'
}

replay_row() {
    jobaudit replay --format json |
        jq -r ".[] | select(.resource == \"memory\" and .method == \"$1\")
               | \"\(.jobs) \(.advised) \(.killed) \(.freed_pct | round)\""
}

# Twenty runs from Monday to Friday. Next week 18 are as before, one takes a quarter more, and one ten
# times as much.
test_replay_tries_each_weeks_advice_on_the_next() {
    slurm_jobs 20 "${LARGE[@]}" day=1 gap=18000
    slurm_jobs 18 "${LARGE[@]}" day=8 gap=18000
    slurm_jobs 1 mem=65536 peak=2500 day=9
    slurm_jobs 1 mem=65536 peak=20000 day=10
    PERIOD=2026-11-01..2026-11-08 expect_advice advised_mem_bytes "ann|$((3072 << 20))"
    # 19 x (65536 - 3072) MiB are freed, of 38 x 63536 + 63036 + 45536.
    expect_equal "$(replay_row jobaudit)" '40 20 1 47'
    expect_equal "$(replay_row 'last x 1.2')" '40 20 2 45'
    expect_equal "$(replay_row 'p90 x 1.15')" '40 20 2 45'
}

# replay_cells RESOURCE METHOD COLUMN...
replay_cells() {
    jobaudit replay --format json | jq -r --arg resource "$1" --arg method "$2" \
        '.[] | select(.resource == $resource and .method == $method)
         | [.[$ARGS.positional[]] | if . then round else "NULL" end] | join(" ")' --args "${@:3}"
}

test_replay_shows_lost_hours_and_whose_saving_it_is() {
    slurm_jobs 40 wall=3600 cores=30 load=30 day=1 gap=28800
    slurm_jobs 40 wall=3600 cores=10 load=10 day=1 gap=28800 user=bob
    slurm_jobs 1 wall=36000 cores=10 load=10 day=9 user=bob
    analyze
    # The long run is stopped after the 2 hours advised, of 1,700 core-hours in all.
    expect_equal "$(replay_cells time jobaudit advised killed lost_core_hours lost_pct top_user_pct)" \
        '39 1 20 1 75'
}

test_replay_scores_only_advice_that_is_shown() {
    slurm_jobs 40 wall=3600 cores=8 load=1 day=1 gap=28800
    PERIOD=2026-11-01..2026-11-08 expect_advice advised_wall_s
    expect_equal "$(replay_cells time jobaudit advised)" 0
    expect_equal "$(replay_cells time 'last x 1.2' advised)" 19
}

test_a_job_keeps_the_advice_of_the_week_when_it_was_submitted() {
    slurm_jobs 20 "${LARGE[@]}" day=1 gap=18000
    slurm_jobs 1 mem=65536 peak=20000 day=9 wait=$((14 * 86400))
    slurm_jobs 1 mem=65536 peak=20000 day=6 wait=$((4 * 86400))
    analyze
    expect_equal "$(replay_cells memory jobaudit advised killed)" '1 1'
}

test_replay_charges_a_failed_first_try_in_full() {
    local task=('name=nf-MAP_(s)' mem=8192 gap=60 wall=3600)
    slurm_jobs 20 "${task[@]}" peak=2000 day=1
    slurm_jobs 9 "${task[@]}" peak=2000 day=8
    slurm_jobs 1 "${task[@]}" peak=5000 day=8
    analyze
    # 9 x (8192 - 2176) - 2176 MiB are freed, of 29 x 6192 + 3192.
    expect_equal "$(replay_cells memory 'jobaudit with retry' advised killed freed_pct)" '10 1 28'
    expect_equal "$(replay_cells memory jobaudit advised)" 0
}

test_the_brake_is_named_in_the_finding_and_in_replay() {
    slurm_jobs 20 "${LARGE[@]}" user=bob day=-60
    slurm_jobs 3 mem=65536 peak=20000 user=bob day=-39 gap=60
    slurm_jobs 40 "${LARGE[@]}"
    expect_advice advised_mem_bytes
    expect_text analysis 'No smaller amount is given for now'
    expect_text analysis 'would have killed 3 of'
    expect_equal "$(jobaudit replay --user ann --format json | jq '.[0].advised')" 0
    expect_status 0 jobaudit status
    expect_text out 'would have killed 3 of'
}

test_job_shows_asked_used_and_advice() {
    slurm_jobs 20 "${LARGE[@]}" load=3.8
    slurm_jobs 3 array=1 user=bob
    analyze
    expect_status 0 jobaudit job 2
    expect_text out '64 GiB'
    expect_text out '#SBATCH --cpus-per-task=4'
    expect_equal "$(jobaudit job 42 --format json | jq -r '.[] | .job_id, .jobs' | xargs)" '42 3'
    expect_equal "$(jobaudit job 42_1 --format json | jq -r '.[].job_id')" 42_1
    expect_status 1 jobaudit job 999
    expect_status 2 jobaudit job '2; DROP'
}

test_a_sites_cap_on_cores_also_leaves_the_time_alone() {
    slurm_jobs 20 cores=8 load=8 wall=3600
    configure '[rule too-many-cores]' 'max_cores = 4'
    expect_advice advised_cores 'ann|4'
    expect_advice advised_wall_s
}

# HTCondor has one record for all starts, and its request is that of the last.
test_a_restart_with_enough_memory_is_not_doubled() {
    local start
    for id in 1 2 3; do
        start=$((1793577600 + id * 86400))
        printf '%s\n' "ClusterId = $id" 'ProcId = 0' 'Owner = "ann"' 'Cmd = "fit"' 'JobStatus = 4' \
            'ExitCode = 0' "QDate = $start" "JobCurrentStartDate = $start" 'NumJobStarts = 2' \
            "CompletionDate = $((start + 3600))" 'RequestMemory = 8192' 'LastHoldReasonCode = 34' \
            'ResidentSetSize_RAW = 3000000' '*** end'
    done >history
    expect_advice advised_mem_bytes "ann|$((8 << 30))"
}

test_a_step_killed_for_memory_in_a_completed_job_asks_for_more() {
    slurm_jobs 20 "${LARGE[@]}"
    sed -i '/^[0-9]*\.0|/s/COMPLETED/OUT_OF_MEMORY/' sacct
    expect_advice advised_mem_bytes "ann|$((128 << 30))"
}
