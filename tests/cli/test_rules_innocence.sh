# shellcheck shell=bash
# No false accusations. In each test ann is innocent, and `guilty` differs only in the excuse.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

test_a_hyperthread_that_was_not_asked_for_is_not_idle() {
    slurm_jobs 40 cores=8 granted=16 load=7.5
    slurm_jobs 40 cores=16 load=5 user=guilty
    expect_found cpu-idle 'guilty|warning'
}

test_whole_nodes_are_not_idle_cores_or_unused_memory() {
    slurm_jobs 20 cores=4 granted=64 mem=262144
    slurm_jobs 20 cores=64 mem=262144 name=own 'line=sbatch --exclusive job.sh'
    slurm_jobs 20 cores=64 mem=262144 user=guilty
    expect_found cpu-idle 'guilty|warning'
    expect_found memory-over-requested 'guilty|warning'
}

test_cores_taken_to_get_memory() {
    slurm_jobs 20 cores=16 mem=65536 peak=60000
    slurm_jobs 20 cores=16 mem=65536 peak=2000 user=guilty
    expect_found cpu-idle 'guilty|warning'
}

test_a_default_limit_that_the_user_never_chose() {
    for user in ann bob cy dee eve flo; do slurm_jobs 12 wall=900 limit=604800 user=$user; done
    slurm_jobs 12 wall=900 limit=604800 user=guilty 'line=sbatch --time=7-0 job.sh'
    expect_found time-over-requested 'guilty|note'
}

test_page_cache_is_not_memory_in_use() {
    slurm_jobs 5 peak=9000 io=20000
    slurm_jobs 5 peak=9000 user=guilty
    expect_found memory-under-requested 'guilty|warning'
}

test_runs_too_short_to_be_sampled() {
    slurm_jobs 400 wall=200 gap=900 cores=64 mem=1048576 peak=5
    slurm_jobs 400 wall=400 gap=900 cores=64 mem=1048576 peak=5 user=guilty
    expect_found cpu-idle 'guilty|warning'
    expect_found memory-over-requested 'guilty|warning'
}

test_a_dump_without_steps_accuses_nobody_and_says_why() {
    slurm_jobs 20 cores=64 mem=262144 load=
    analyze
    expect_sql 'SELECT count(*) FROM findings' 0
    expect_status 0 jobaudit status
    expect_text out 'leave out -X'
}

test_killed_and_failed_jobs_may_use_little() {
    for state in FAILED CANCELLED TIMEOUT NODE_FAIL; do
        slurm_jobs 20 cores=16 mem=65536 peak=10 load=0.1 state=$state name=$state
    done
    slurm_jobs 20 cores=16 mem=65536 peak=10 load=0.1 user=guilty
    expect_found cpu-idle 'guilty|warning'
    expect_found memory-over-requested 'guilty|warning'
}

test_h_vmem_is_not_cut_to_the_resident_peak() {
    sge_jobs 25 1 1 1000 '-l h_vmem=64G'
    expect_advice advised_mem_bytes
    rm accounting jobaudit.db
    sge_jobs 25 1 1 1000 '-l mem_free=64G'
    expect_advice advised_mem_bytes "ann|$((1280 << 20))"
}

test_interactive_jobs() {
    slurm_jobs 20 cores=16 load=0.1 'line=srun --pty bash'
    slurm_jobs 20 cores=16 load=0.1 name=jupyter-notebook
    slurm_jobs 20 cores=16 load=0.1 user=guilty
    expect_found cpu-idle 'guilty|warning'
}

test_dagman_holds_no_slot() {
    local number=0 owner i
    for owner in ann:7 guilty:5; do
        for i in {1..20}; do
            printf '%s\n' "ClusterId = $((++number))" 'ProcId = 0' "Owner = \"${owner%:*}\"" \
                "JobUniverse = ${owner#*:}" 'Cmd = "/usr/bin/runner"' 'JobStatus = 4' 'ExitCode = 0' \
                'RequestCpus = 16' "QDate = $((1793491200 + i * 86400))" \
                "JobCurrentStartDate = $((1793491200 + i * 86400))" \
                "CompletionDate = $((1793527200 + i * 86400))" 'RemoteWallClockTime = 36000.0' \
                'RemoteUserCpu = 35000.0' 'RemoteSysCpu = 0.0' '*** Offset = 0'
        done
    done >history
    expect_found cpu-idle 'guilty|warning'
    expect_fix cpu-idle 'request_cpus = 1'
}

test_gpu_jobs_may_leave_their_cpus_idle() {
    slurm_jobs 20 cores=16 gpus=1
    slurm_jobs 20 cores=16 user=guilty
    expect_found cpu-idle 'guilty|warning'
}

test_ranks_on_other_nodes_may_be_uncounted() {
    slurm_jobs 20 cores=64 nodes=4 load=16
    slurm_jobs 20 cores=64 load=16 user=guilty
    expect_found cpu-idle 'guilty|warning'
}

test_ranks_that_srun_started_are_counted() {
    slurm_jobs 20 cores=64 nodes=4 tasks=64 load=14
    # Ann's step only listed the hosts, and the work was in her script.
    awk -F '|' -v OFS='|' '$1 ~ /\.0$/ {
        step = $0; $18 = "0:01"; print; $0 = step; sub(/0$/, "batch", $1); $13 = $14 = 1 } 1' sacct >both
    mv both sacct
    slurm_jobs 20 cores=64 nodes=4 tasks=64 load=14 user=guilty
    expect_found cpu-idle 'guilty|warning'
}

test_ranks_that_grid_engine_started_are_counted() {
    sge_jobs 20 64 3 1000 '-l h_vmem=1G' mpi
    sge_jobs 20 64 3 1000 '-l h_vmem=1G' mpi
    awk -F : -v OFS=: 'NR > 20 { $4 = "guilty" } { print; $2 = "node2"; $42 = "1.node2" }
        NR <= 20 { $15 = $37 = 1 } 1' accounting >both
    mv both accounting
    expect_found cpu-idle 'guilty|warning'
}

test_long_runs_that_time_out_are_judged_for_their_cores() {
    local killed=(state=TIMEOUT cores=64 limit=36000 gap=86400)
    slurm_jobs 5 "${killed[@]}"
    slurm_jobs 1 cores=64 load=40 wall=80000 limit=86400 day=6
    slurm_jobs 20 "${killed[@]}" wall=3600 limit=3600 user=brief
    slurm_jobs 5 "${killed[@]}" user=guilty
    expect_found cpu-idle 'guilty|warning'
    expect_sql "SELECT evidence FROM findings WHERE rule = 'cpu-idle'" estimated
}

test_a_job_that_hangs_is_given_no_longer_limit() {
    local killed=(state=TIMEOUT cores=16 limit=36000 gap=86400)
    slurm_jobs 5 "${killed[@]}" load=16
    slurm_jobs 5 "${killed[@]}" load=0.05 user=hung
    slurm_jobs 5 "${killed[@]}" load=0.05 name=code-server user=editor
    expect_rows "SELECT user, advised_wall_s, summary GLOB '*idle or hung*', fix GLOB '*longer*'
        FROM temp.findings WHERE rule = 'time-exceeded' AND user <> 'ann'" hung,,1,0
    expect_advice advised_wall_s 'ann|72000' 'editor|14400'
    expect_status 0 jobaudit job --db jobaudit.db 12
    expect_text out 'idle or hung: read'
    expect_no_text out 'Ask for more time'
}

test_a_script_at_load_14_one_day_and_1_the_next() {
    slurm_jobs 10 cores=16 load=14 gap=172800
    slurm_jobs 10 cores=16 load=1 gap=172800 day=1
    slurm_jobs 10 cores=1 load=14 gap=172800 user=guilty
    slurm_jobs 10 cores=1 load=1 gap=172800 day=1 user=guilty
    expect_found cpu-idle
    expect_found cpu-oversubscribed 'guilty|warning'
    expect_advice advised_cores
}

test_a_cluster_that_confines_cpus_says_that_it_is_blind() {
    for user in ann bob cy dee eve flo; do slurm_jobs 50 cores=4 load=3.99 user=$user; done
    analyze
    expect_status 0 jobaudit status
    expect_text out 'oversubscription cannot be seen'
    slurm_jobs 20 load=4 user=guilty
    analyze
    expect_status 0 jobaudit status
    expect_no_text out 'oversubscription cannot be seen'
}

test_a_default_for_each_core_excuses_no_request_for_the_job() {
    for user in u1 u2 u3 u4; do
        for cores in 1 8; do
            slurm_jobs 2 user=$user cores=$cores load=$cores mem=$((cores * 4096)) peak=$((cores * 3000))
        done
    done
    slurm_jobs 20 user=chose cores=16 load=16 mem=32768
    slurm_jobs 20 user=given cores=16 load=16 mem=65536
    expect_found memory-over-requested 'chose|warning'
}

test_a_default_for_the_job_excuses_no_request_for_each_core() {
    for user in u1 u2 u3 u4; do
        for cores in 1 8; do slurm_jobs 2 user=$user cores=$cores load=$cores mem=8192 peak=7000; done
    done
    slurm_jobs 20 user=chose cores=32 load=32 mem=32768
    slurm_jobs 60 user=given cores=32 load=32 mem=8192 peak=100
    expect_found memory-over-requested 'chose|warning'
}
