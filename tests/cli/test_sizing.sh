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
