# shellcheck shell=bash
# Each job rule finds its offender and gives its fix; the user `fine` stays just inside it.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

test_one_slot_at_a_load_of_7_6_gets_8_slots_and_the_same_memory() {
    sge_jobs 1 1 7.6 12000 '-l h_data=16G,h_rt=7:30:00'
    expect_found cpu-oversubscribed 'ann|warning'
    expect_fix cpu-oversubscribed '#$ -pe shared 8 -l h_data=2G,h_rt=7:30:00' \
        'qalter -pe shared 8 -l h_data=2G,h_rt=7:30:00 JOBID'
}

test_the_parallel_environment_is_the_one_that_jobs_use_or_the_configured_one() {
    sge_jobs 2 1 3.9 100 '-l h_vmem=8G'
    sge_jobs 3 4 3.9 100 '-l h_vmem=1G -pe smp 4' smp
    analyze
    expect_fix cpu-oversubscribed '#$ -pe smp 4 -l h_vmem=2G'
    configure '[cluster sge]' 'pe = threads'
    analyze
    expect_fix cpu-oversubscribed '#$ -pe threads 4 -l h_vmem=2G'
}

test_cpu_oversubscribed() {
    slurm_jobs 3 load=6.9
    slurm_jobs 1 load=2 user=bob
    slurm_jobs 20 load=1.2 user=fine
    expect_found cpu-oversubscribed 'ann|warning' 'bob|note'
    expect_fix cpu-oversubscribed '#SBATCH --cpus-per-task=7'
}

test_cpu_idle() {
    slurm_jobs 5 cores=16
    slurm_jobs 5 cores=16 load=8.5 user=fine
    expect_found cpu-idle 'ann|warning'
    expect_fix cpu-idle '#SBATCH --cpus-per-task=1'
}

test_memory_under_requested() {
    slurm_jobs 3 state=OUT_OF_MEMORY peak=4096
    slurm_jobs 3 peak=6000 user=bob
    slurm_jobs 2 state=OUT_OF_MEMORY user=cy
    slurm_jobs 9 peak=4400 user=fine
    expect_found memory-under-requested 'ann|warning' 'bob|warning' 'cy|note'
    expect_advice advised_mem_bytes "ann|$((8 << 30))" "bob|$((10 << 30))" "cy|$((8 << 30))"
}

test_memory_over_requested() {
    slurm_jobs 20 mem=65536 peak=2000
    slurm_jobs 20 mem=65536 peak=30000 user=fine
    expect_found memory-over-requested 'ann|warning'
    expect_fix memory-over-requested '#SBATCH --mem=2816M'
}

test_time_exceeded_but_a_chain_is_a_note() {
    slurm_jobs 5 state=TIMEOUT cores=16 load=16 limit=36000 gap=86400
    slurm_jobs 5 state=TIMEOUT cores=16 load=16 limit=36000 gap=36010 user=bob
    expect_found time-exceeded 'ann|warning' 'bob|note'
    expect_rows 'SELECT user, advised_wall_s, fix_script FROM temp.findings ORDER BY 1' \
        'ann,72000,#SBATCH --time=20:00:00' bob,,
}

test_time_over_requested_is_a_note_and_never_advises_under_ten_minutes() {
    slurm_jobs 40 wall=20 limit=86400 'line=sbatch -t 1-0'
    slurm_jobs 40 wall=20000 limit=86400 'line=sbatch -t 1-0' user=fine
    expect_found time-over-requested 'ann|note'
    expect_fix time-over-requested '#SBATCH --time=0:10:00'
}

test_short_jobs() {
    slurm_jobs 600 wall=60 gap=100
    slurm_jobs 600 wall=500 gap=100 user=bob
    slurm_jobs 1100 wall=700 gap=100 user=fine
    expect_found short-jobs 'ann|warning' 'bob|note'
    expect_fix short-jobs '#SBATCH --array=1-20'
    expect_equal "$(SLURM_ARRAY_TASK_ID=20 bash fix | sed -n '$=;$p' | xargs)" \
        '30 put your command for item 600 here'
}

test_short_time_request() {
    configure '[rule short-jobs]' 'enabled = no'
    slurm_jobs 100 wall=100 limit=300 gap=900 'line=sbatch -t 5'
    slurm_jobs 100 wall=100 limit=600 gap=900 'line=sbatch -t 10' user=fine
    expect_found short-time-request 'ann|warning'
    expect_fix short-time-request '#SBATCH --time=0:10:00'
}

test_no_time_advice_kills_the_bundles_that_are_advised_too() {
    slurm_jobs 600 wall=60 gap=3000 limit=300 'line=sbatch -t 5'
    slurm_jobs 600 wall=60 gap=3000 limit=86400 'line=sbatch -t 1440' user=bob
    slurm_jobs 600 wall=60 gap=3000 limit=1800 'line=sbatch -t 30' user=cat
    analyze
    expect_fix short-jobs '#SBATCH --time=0:40:00'
    expect_fix short-time-request '#SBATCH --time=0:40:00'
    expect_text fix 'so that you can also run 30 items in each'
    expect_sql "SELECT user, advised_wall_s FROM findings WHERE rule = 'time-over-requested'
        ORDER BY user" $'bob|2400\ncat|NULL'
}

test_job_flood_counts_an_array_once() {
    slurm_jobs 1001 gap=2
    slurm_jobs 5000 gap=2 array=1 user=fine
    slurm_jobs 10000 gap=2 array=1 user=bob
    expect_found job-flood 'ann|warning' 'bob|critical'
}

test_submit_burst() {
    slurm_jobs 600 gap=0.2
    slurm_jobs 600 gap=1.5 user=fine
    slurm_jobs 600 gap=0 array=1 user=fine name=array
    expect_found submit-burst 'ann|warning'
}

test_gpu_rules() {
    slurm_jobs 11 queue=gpu
    slurm_jobs 3 queue=gpu gpus=1 gpu_use=0 user=bob
    slurm_jobs 3 queue=gpu gpus=1 gpu_use=80 user=fine
    slurm_jobs 3 user=fine name=other
    expect_found gpu-queue-misuse 'ann|warning'
    expect_fix gpu-queue-misuse '#SBATCH --partition=main'
    expect_found gpu-idle 'bob|warning'
}

test_test_queue_production() {
    slurm_jobs 100 queue=debug gap=900
    slurm_jobs 100 queue=debug gap=900 wall=60 user=fine
    slurm_jobs 1 user=fine
    expect_found test-queue-production 'ann|warning'
    expect_fix test-queue-production '#SBATCH --partition=main'
}

test_requeue_candidate_needs_such_a_queue() {
    slurm_jobs 10 wall=900 wait=20000
    expect_found requeue-candidate
    slurm_jobs 1 queue=serial_requeue user=bob
    expect_found requeue-candidate 'ann|note'
    expect_fix requeue-candidate '#SBATCH --partition=serial_requeue'
}

test_too_many_cores_only_where_a_cap_is_set() {
    slurm_jobs 2 cores=32 load=32
    slurm_jobs 2 cores=32 load=32 queue=wide user=fine
    expect_found too-many-cores
    configure '[rule too-many-cores]' 'max_cores = 8' '[rule too-many-cores queue wide]' 'max_cores = 64'
    expect_found too-many-cores 'ann|warning'
    expect_fix too-many-cores '#SBATCH --cpus-per-task=8'
}

test_repeated_failures() {
    slurm_jobs 20 state=FAILED
    slurm_jobs 20 state=FAILED wall=5 user=bob
    slurm_jobs 20 state=CANCELLED user=fine
    expect_found repeated-failures 'ann|warning' 'bob|note'
}

test_suspected_mining_takes_whole_names() {
    slurm_jobs 1 name=XMRig
    for name in survminer pdfminer mineral t-rex; do slurm_jobs 1 name=$name user=fine; done
    expect_found suspected-mining 'ann|warning'
}

test_two_faults_share_one_request() {
    slurm_jobs 20 load=3.8 mem=65536 peak=2000
    analyze
    expect_sql "SELECT count(*), count(DISTINCT fix) FROM findings WHERE severity = 'warning'" '2|1'
    expect_fix cpu-oversubscribed '#SBATCH --cpus-per-task=4' '#SBATCH --mem=2816M'
}

test_nextflow_jobs_get_its_setting() {
    slurm_jobs 3 load=3.8 'name=nf-ALIGN_(sample1)' 'line=sbatch .command.run'
    analyze
    expect_fix cpu-oversubscribed '        cpus = 4'
    expect_no_text fix SBATCH
}

test_thresholds_and_exemptions() {
    for user in ann bob cy dee; do slurm_jobs 3 load=4 user=$user qos=$user queue=$user; done
    configure '[site]' 'exempt_users = b*' 'exempt_qos = cy' \
        '[rule cpu-oversubscribed queue dee]' 'min_core_hours = 1000'
    expect_found cpu-oversubscribed 'ann|warning' 'dee|note'
    configure '[rule cpu-oversubscribed cluster slurm]' 'enabled = no'
    expect_found cpu-oversubscribed
    configure '[rule cpu-oversubscribed]' 'exempt_groups = lab'
    expect_found cpu-oversubscribed
}

test_a_mistake_in_a_rules_section_is_named() {
    slurm_jobs 1
    analyze
    configure '[rule cpu-idle]' 'ration = 0.4'
    expect_status 1 jobaudit analyze
    expect_text err '[rule cpu-idle] ration'
    configure '[rule cpu-idle]' 'ratio = half'
    expect_status 1 jobaudit analyze
    expect_text err '[rule cpu-idle] ratio'
    configure '[rule cpu-idel]' 'ratio = 0.4'
    expect_status 1 jobaudit analyze
    expect_text err 'cpu-idel'
}

test_a_sites_own_rule_is_one_file_and_can_only_read() {
    mkdir rules
    awk '/^```$/ { exit } found; /^```sql/ { found = 1 }' "$ROOT/docs/site-rules.md" >rules/old-queue.sql
    slurm_jobs 11 queue=old
    slurm_jobs 1 queue=old user=bob
    configure '[site]' 'rules_dir = rules'
    expect_found old-queue 'ann|warning' 'bob|note'
    echo 'DELETE FROM runs' >rules/wipe.sql
    expect_status 1 jobaudit analyze
    expect_text err wipe.sql
    expect_sql 'SELECT count(*) FROM jobs' 12
}
