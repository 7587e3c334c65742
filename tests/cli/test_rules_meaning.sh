# shellcheck shell=bash
# What a record means is the same for rules, advice and queries.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

test_shared_pages_are_not_memory_in_use() {
    slurm_jobs 4 cores=16 load=15 mem=32768 peak=300000
    expect_rows 'SELECT severity, evidence, advised_mem_bytes FROM temp.findings' note,estimated,
    expect_text analysis 'only an estimate'
    slurm_jobs 1 state=OUT_OF_MEMORY user=bob
    expect_found memory-under-requested 'bob|note'
    jobaudit analyze --user ann --period 2026-11 --format json >alone
    expect_equal "$(jq length alone)" 0
}

test_one_tasks_peak_is_unknown_everywhere() {
    echo 'JobID|User|State|Start|End|NNodes|AllocCPUS|ReqMem|TotalCPU|MaxRSS' >sacct
    for day in {10..29}; do
        times="2026-11-${day}T08:00:00|2026-11-${day}T18:00:00"
        echo "$day|ann|COMPLETED|$times|1|32|64G|12-22:00:00|"
        echo "$day.0||COMPLETED|$times|1|32||12-22:00:00|1900M"
    done >>sacct
    expect_found memory-over-requested
    expect_advice advised_mem_bytes
    expect_rows 'SELECT mem_efficiency_pct FROM user_summary' ''
    expect_rows "SELECT class, cause, hours FROM reserved_hours WHERE resource = 'memory'" \
        unmeasured,one-task,12800
    expect_equal "$(jobaudit query waste-by-user --format json | jq '.[].unused_gib_hours')" null
}

test_the_highest_peak_counts_however_rare() {
    slurm_jobs 300 mem=65536 peak=2000 gap=3600
    slurm_jobs 1 mem=65536 peak=60000
    expect_found memory-over-requested
}

test_page_cache_brings_no_advice_either() {
    slurm_jobs 5 peak=9000 io=20000
    expect_advice advised_mem_bytes
}

test_one_impossible_cpu_time_among_like_tasks() {
    slurm_jobs 5 cores=2 load=1.9
    slurm_jobs 1 cores=2 load=92
    slurm_jobs 4 cores=2 load=1.9 user=guilty
    slurm_jobs 2 cores=2 load=92 user=guilty
    expect_found cpu-oversubscribed 'guilty|warning'
    expect_rows "SELECT user, hours FROM reserved_hours WHERE cause = 'implausible'" ann,20
}

test_gpu_use_is_measurable_by_type() {
    slurm_jobs 3 gpus=1 gres=gpu:a100=1 gpu_use=90 user=fine
    slurm_jobs 3 gpus=1 gres=gpu:a100=1 gpu_use=0 user=guilty
    slurm_jobs 3 gpus=1 gres=gpu:k80=1 gpu_use=0
    slurm_jobs 3 gpus=1 gres=gpu:1g.10gb=1 gpu_use=0 user=mig
    expect_found gpu-idle 'guilty|warning'
    expect_rows "SELECT user, cause FROM reserved_hours WHERE class = 'unmeasured' ORDER BY 1" \
        ann,gpu-unread mig,gpu-slice
    for user in ann guilty; do jobaudit analyze --user $user --period 2026-11 --format json; done >alone
    expect_equal "$(jq -r '.[].user' alone)" guilty
}

test_shards_are_gpu_work() {
    slurm_jobs 1 gpus=1 queue=gpu user=fine
    slurm_jobs 20 cores=16 gres=shard=2 queue=gpu
    expect_rows 'SELECT rule FROM temp.findings'
}

test_jobs_from_before_gpus_were_accounted() {
    slurm_jobs 10 cores=16 queue=gpu
    slurm_jobs 1 gpus=1 queue=gpu day=10 user=fine
    slurm_jobs 10 cores=16 queue=gpu day=11 user=guilty
    expect_found cpu-idle 'guilty|warning'
    expect_found gpu-queue-misuse 'guilty|warning'
}

test_one_members_excess_hides_no_others_waste() {
    slurm_jobs 1 cores=10 load=1 mem=10240 peak=1024
    slurm_jobs 1 cores=1 load=10 mem=1024 peak=10240 user=bob
    slurm_jobs 1 cores=9 load=9 mem=9216 peak=9216 user=cy state=TIMEOUT
    analyze
    expect_equal "$(jobaudit query waste-by-group --format json | jq -c '.[] | [.[]]')" \
        '["lab",200,90,45,90,55,90]'
}

test_gpu_hours_count_in_a_test_queue() {
    slurm_jobs 60 queue=gpu_test gpus=4 wall=3600 gap=3600
    slurm_jobs 60 queue=gpu_test gpus=1 wall=900 gap=3600 user=fine
    expect_found test-queue-production 'ann|warning'
}

test_a_job_capped_to_fewer_cores_keeps_its_time() {
    slurm_jobs 20 cores=32 load=32 wall=3600
    slurm_jobs 20 cores=8 load=8 wall=3600 user=narrow
    configure '[rule too-many-cores]' 'max_cores = 8'
    expect_advice advised_cores 'ann|8'
    expect_advice advised_wall_s 'narrow|5400'
}

test_a_session_is_never_told_to_ask_for_more_time() {
    slurm_jobs 5 state=TIMEOUT limit=36000 gap=86400 name=jupyter
    slurm_jobs 5 state=TIMEOUT limit=36000 gap=86400 user=batch
    expect_advice advised_wall_s 'batch|72000'
}
