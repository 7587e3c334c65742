# shellcheck shell=bash
# shellcheck source=tests/cli/records.sh
source "$ROOT/tests/cli/records.sh"
# shellcheck source=tests/cli/gpu_support.sh
source "$ROOT/tests/cli/gpu_support.sh"

# gpu_job ID GPUS HOSTS [NODES] [START]: adds an hour's job, whose recorded peak is 99, to the file sacct.
gpu_job() {
    local start=$((DAY + ${5:-0})) state=${STATE:-COMPLETED}
    [[ -f sacct ]] ||
        echo 'JobID|User|State|Submit|Start|End|NNodes|NodeList|AllocTRES|TRESUsageInTot' >sacct
    echo "$1|ann|$state|$start|$start|$((start + 3600))|${4:-1}|$3|cpu=4,gres/gpu=$2|
$1.batch||$state|$start|$start|$((start + 3600))|1|$3|cpu=4,gres/gpu=$2|gres/gpuutil=99" >>sacct
}

# snapshots HOST "MINUTE..." "USE..." LINE...: one at each minute, with a GPU for each use.
snapshots() {
    local minute use index
    for minute in $2; do
        echo "# $((DAY + minute * 60)) $1"
        index=0
        for use in $3; do
            echo "gpu $index, ${GPU_UUIDS[index++]}, $use, 1000 MiB"
        done
        printf '%s\n' "${@:4}" end
    done
}

expect_use() {
    expect_sql "SELECT number, gpu_use_pct, idle_gpus FROM runs ORDER BY number, start_time" \
        "$(printf '%s\n' "$@")"
}

JOB1=('job a slurm 1 - 5 -' 'grant a g[1-2] 0-1')

test_means_replace_the_peak_whichever_is_loaded_first() {
    gpu_job 1 2 g1
    { snapshots g1 '5 15 25' '90 0 100' "${JOB1[@]}" && snapshots g1 55 '10 0 100' "${JOB1[@]}"; } >gpu
    for order in 'sacct gpu' 'gpu sacct'; do
        rm -f jobaudit.db
        for file in $order; do jobaudit ingest --quiet "$file"; done
        expect_use '1|70|1'
    done
    expect_sql 'SELECT gpu_use_basis, gpu_mem_peak_bytes >> 20 FROM jobs' 'mean|2000'
    jobaudit ingest --quiet --reread sacct
    expect_use '1|70|1'
}

test_no_snapshot_is_counted_twice_or_lost_in_any_order() {
    gpu_job 1 2 g1
    snapshots g1 '5 15' '100 0' "${JOB1[@]}" >first
    snapshots g1 '25 35' '40 0' "${JOB1[@]}" >second
    snapshots g1 55 '20 0' "${JOB1[@]}" >third
    cat first second third >all
    expect_load 0 '3 0 0 0' sacct second
    expect_load 0 '3 0 2 0' all
    expect_load 0 '0 0 5 0' --reread third first second
    expect_use '1|60|1'
}

test_old_sums_give_way_to_their_means() {
    gpu_job 1 2 g1
    snapshots g1 '5 25 55' '60 0' "${JOB1[@]}" >old
    snapshots g1 60000 '0 0' 'job a slurm 2 - 5 -' >new
    jobaudit ingest --quiet old new
    jobaudit ingest --quiet sacct
    expect_sql 'SELECT number FROM gpu_stays' 2
    expect_load 0 '0 0 4 0' --reread old sacct
    expect_use '1|60|1'
}

test_too_few_samples_leave_the_peak() {
    gpu_job 1 2 g1
    gpu_job 2 2 g2
    gpu_job 3 4 'g[3-4]' 2
    {
        snapshots g1 '5 55' '0 0' "${JOB1[@]}"
        snapshots g2 '1 6 11 16' '0 0' 'job a slurm 2 - 5 -' 'grant a g2 0-1'
        snapshots g3 '5 25 55' '0 0' 'job a slurm 3 - 5 -' 'grant a g[3-4] 0-1'
    } >gpu
    jobaudit ingest --quiet sacct gpu
    expect_use '1|99|NULL' '2|99|NULL' '3|99|NULL'
    snapshots g4 '5 25 55' '30 50' 'job a slurm 3 - 5 -' 'grant a g[3-4] 0-1' | jobaudit ingest --quiet -
    expect_use '1|99|NULL' '2|99|NULL' '3|80|2'
}

test_each_start_of_a_job_has_its_own_means() {
    STATE=REQUEUED gpu_job 1 2 g1
    gpu_job 1 2 g1 1 3900
    snapshots g1 '5 25 55' '0 0' "${JOB1[@]}" >gpu
    snapshots g1 '70 90 120' '50 50' 'job a slurm 1 - 6 -' 'grant a g1 0,1' >>gpu
    jobaudit ingest --quiet sacct gpu
    expect_use '1|0|2' '1|100|0'
}

test_a_job_with_the_same_id_elsewhere_is_left_alone() {
    gpu_job 1 2 other9
    snapshots g1 '5 25 55' '0 0' "${JOB1[@]}" >gpu
    jobaudit ingest --quiet sacct gpu
    expect_use '1|99|NULL'
}

test_a_job_is_credited_with_the_gpu_that_its_process_is_on() {
    gpu_job 1 2 g1
    snapshots g1 '5 25 55' '0 0 80' "${JOB1[@]}" "process a ${GPU_UUIDS[2]}" >gpu
    jobaudit ingest --quiet sacct gpu
    expect_use '1|80|1'
}

test_with_no_grant_work_of_unknown_owner_may_be_the_jobs() {
    gpu_job 1 1 g1
    gpu_job 2 1 g2
    snapshots g1 '5 25 55' '0 80' 'job a slurm 1 - 5 -' "process - ${GPU_UUIDS[1]}" >gpu
    snapshots g2 '5 25 55' '0 0' 'job a slurm 2 - 5 -' >>gpu
    jobaudit ingest --quiet sacct gpu
    expect_use '1|99|NULL' '2|0|1'
}

test_slurms_numbers_mean_nothing_beside_a_mig_card() {
    gpu_job 1 1 g1
    snapshots g1 '5 25 55' '[N/A] 0' 'job a slurm 1 - 5 -' 'grant a g1 1' >gpu
    jobaudit ingest --quiet sacct gpu
    expect_use '1|99|NULL'
}

test_a_damaged_snapshot_loses_only_itself() {
    {
        snapshots g1 5 '0 0' "${JOB1[@]}" | sed '$d'
        snapshots g1 10 '0 0' 'job a slurm x - 5 -'
        snapshots g1 15 '0 0' "${JOB1[@]}"
        snapshots g1 20 '0 0' "${JOB1[@]}" | sed '$d'
    } >gpu
    expect_load 3 '1 0 0 2' gpu
    expect_text err 'the snapshot is cut'
    echo end >>gpu
    jobaudit ingest --quiet gpu
    expect_sql 'SELECT samples FROM gpu_stays' 2
}

take_snapshot() {
    PATH=$PWD/bin:$PATH JOBAUDIT_PROC=$PWD/proc SLURMD_NODENAME=g1 \
        "$ROOT/scripts/site/jobaudit-gpu-snapshot.sh" .
}

test_the_script_ties_gpus_to_slurm_jobs() {
    make_nvidia_smi bin
    mkdir -p proc/{71,72}
    echo '1 60' >bin/busy/71
    echo '3 20' >bin/busy/72
    echo '0::/system.slice/slurmstepd.scope/job_12/step_batch/user/task_0' >proc/71/cgroup
    printf 'SLURM_JOB_ID=12 x\ngrant 12 g1 0\0' >proc/72/environ
    touch proc/72/cgroup
    printf '#!/bin/sh\necho 12\n' >bin/squeue
    cat >bin/scontrol <<'SCRIPT'
#!/bin/sh
echo 'JobId=12 ArrayJobId=10 ArrayTaskId=2 JobName=x HetJobId=9
   StartTime=1793577600 EndTime=1793581200 Deadline=N/A
     Nodes=g[1-2] CPU_IDs=0 Mem=1000 GRES=gpu:a100:2(IDX:0-1),shard:1(IDX:2),gpu:v100:1(IDX:3)'
SCRIPT
    chmod +x bin/s*
    take_snapshot
    expect_equal "$(grep -v '^#' g1-*.gpu | cut -c 1-30)" "gpu 0, GPU-a0223334-4445-5667-
gpu 1, GPU-b1223334-4445-5667-
gpu 2, GPU-c2223334-4445-5667-
gpu 3, GPU-d3223334-4445-5667-
job 12 slurm 10 2 1793577600 -
grant 12 g[1-2] 0-1,3
process 12 GPU-b1223334-4445-5
process - GPU-d3223334-4445-56
end"
    jobaudit ingest --quiet g1-*.gpu
    expect_sql 'SELECT device, use_pct_sum FROM gpu_stay_devices' $'0|0\n1|60\n3|20'

    rm g1-*.gpu
    printf '#!/bin/sh\nexit 1\n' >bin/squeue
    expect_status 1 take_snapshot
    expect_equal "$(find . -name '*.gpu')" ''
}
