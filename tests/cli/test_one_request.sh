# shellcheck shell=bash
# A workload gets one request, whichever command shows it, and it is one that can be granted.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

SIZES='[.advised_cores, (.advised_mem_bytes | if . then . / 1048576 else . end), .advised_wall_s]
    | map(tostring) | join(" ")'

# sizes NAME ARGUMENT...: the different cores, MiB and seconds that a command advises the jobs.
sizes() {
    jobaudit "${@:2}" --format json |
        jq -r --arg name "$1" ".[] | select((.name // \$name) == \$name) | $SIZES" | sort -u
}

# expect_everywhere SIZES [NAME] [JOB]: of ann's workload. `job` is asked with the kept analysis and
# without, and `advise` with the database and without.
expect_everywhere() {
    local name=${2:-fit} job=${3:-2} period=(--period 2026-11)
    analyze
    expect_equal "$(sizes "$name" query workloads --user ann "${period[@]}")" "$1"
    expect_equal "$(sizes "$name" job "$job")" "$1"
    expect_equal "$(sizes "$name" job "$job" "${period[@]}")" "$1"
    if [[ $1 != 'null null null' ]]; then
        expect_equal "$(sizes "$name" advise --user ann "${period[@]}")" "$1"
        expect_equal "$(sizes "$name" advise sacct --user ann)" "$1"
    fi
}

# expect_advise_has_fix RULE: every line of that finding's script, and no other.
expect_advise_has_fix() {
    jobaudit advise --user ann --period 2026-11 >out
    expect_equal "$(sed '/^# /d; /^$/d' out)" \
        "$(sqlite3 jobaudit.db "SELECT fix_script FROM findings WHERE rule = '$1' AND user = 'ann'")"
    expect_no_text out 'No change is advised'
}

# Ten users, two of whom ask for a day.
busy_queue() {
    local user
    for user in 1 2 3 4 5 6 7 8 9 10; do
        slurm_jobs 1 user=u$user wall=3000 limit=$((user < 3 ? 86400 : user * 3600))
    done
}

test_advise_gives_up_a_whole_node() {
    slurm_jobs 20 granted=64 mem=245760 peak=2500 'line=sbatch --exclusive'
    expect_everywhere '2 4096 null'
    expect_advise_has_fix whole-node-idle
}

test_advise_shrinks_a_session() {
    slurm_jobs 20 name=jupyter cores=32 load=0.05 mem=131072 peak=2000
    expect_everywhere '2 4096 14400' jupyter
    expect_advise_has_fix idle-session
}

test_advise_tells_of_an_idle_gpu() {
    slurm_jobs 3 queue=gpu gpus=1 gpu_use=0
    slurm_jobs 3 queue=gpu gpus=1 gpu_use=80 user=busy
    analyze
    expect_advise_has_fix gpu-idle
    expect_text out 'run nvidia-smi'
}

test_a_fix_takes_the_sizes_that_no_rule_speaks_of() {
    slurm_jobs 20 cores=8 load=1 mem=8192 peak=4000
    expect_everywhere '1 6144 null'
    expect_advise_has_fix cpu-idle
}

test_fewer_gpus_keep_their_time_and_come_with_a_warning() {
    slurm_jobs 40 queue=gpu gpus=4 gpu_use=98 cores=16 load=15 wall=7200 limit=86400
    slurm_jobs 5 queue=gpu gpus=4 gpu_use=98 wall=42000 user=tight
    slurm_jobs 5 queue=gpu gpus=4 gpu_use=390 user=busy
    expect_everywhere 'null null null'
    expect_advise_has_fix gpu-underused
    expect_text out '--gres=gpu:1'
    expect_text out 'fit in less GPU memory, and it may run longer. '
    expect_text analysis 'runs already take up to 11.7 h of their 12 h'
}

test_gpus_that_may_be_idle_are_to_be_counted_and_not_fed() {
    slurm_jobs 5 queue=gpu gpus=4 gpu_use=95
    analyze
    expect_text analysis 'If all but one are idle, ask for 1 GPU'
    expect_no_text analysis 'Feed the GPU'
}

test_no_command_gives_a_limit_that_kills_the_bundles() {
    slurm_jobs 600 wall=60 gap=3000 limit=86400 'line=sbatch -t 1440'
    expect_everywhere 'null null 2400'
    expect_advise_has_fix short-jobs
    expect_no_text out '10 min'
    expect_no_text analysis '10 min'
}

test_a_retry_asks_for_no_longer_than_the_cluster_accepts() {
    local capped='time = { [40.m * task.attempt, 1440.m].min() }'
    slurm_jobs 600 wall=60 gap=3000 limit=86400 'name=nf-INDEX_(a)'
    configure '[site]' 'sizing_max_hours = 24'
    analyze
    expect_text analysis "$capped"
    expect_status 0 jobaudit advise --for nextflow
    expect_text out "$capped"
}

test_a_cut_time_grows_no_further_than_that_either() {
    slurm_jobs 40 wall=1500 gap=60000 limit=7200 'name=nf-ALIGN_(a)'
    configure '[site]' 'sizing_max_hours = 2'
    analyze
    expect_status 0 jobaudit advise --for nextflow
    expect_text out '.m * task.attempt, 120.m].min() }'
}

test_a_pipelines_file_does_not_undo_the_bundles() {
    local short=(600 wall=60 gap=3000 limit=86400)
    slurm_jobs "${short[@]}" 'name=nf-INDEX_(a)'
    slurm_jobs "${short[@]}" name=snakejob.index.1.sh user=bob
    analyze
    expect_text analysis 'time = { 40.m * task.attempt }'
    expect_text analysis 'runtime=4,'
    expect_status 0 jobaudit advise --for nextflow
    expect_text out 'time = { 40.m * task.attempt }'
    expect_status 0 jobaudit advise --for snakemake
    expect_no_text out runtime=
    expect_text out '"jobaudit job '
}

test_the_workloads_of_a_process_get_one_request() {
    slurm_jobs 40 'name=nf-SORT_(a)' cores=8 load=1
    slurm_jobs 20 'name=nf-SORT_(a)' cores=4 load=2.9 day=0.1
    expect_advice advised_cores 'ann|3' 'ann|3'
    expect_fix cpu-idle '        cpus = 3'
    expect_status 0 jobaudit advise --for nextflow
    expect_text out 'cpus = 3'
}

test_a_workload_whose_finding_was_added_up_keeps_its_fix() {
    configure '[site]' 'workloads_per_finding = 1'
    slurm_jobs 3 granted=64 mem=245760 peak=2500 'line=sbatch --exclusive'
    slurm_jobs 4 granted=64 mem=245760 peak=2500 'line=sbatch --exclusive' name=other
    slurm_jobs 9 granted=64 mem=245760 peak=2500 'line=sbatch --exclusive' name=worst
    expect_everywhere '2 4096 null'
    expect_equal "$(jobaudit job 2 --format json | jq -r '.[].findings')" whole-node-idle
}

test_a_chain_is_given_no_longer_limit() {
    slurm_jobs 5 state=TIMEOUT limit=36000 gap=36010
    expect_everywhere 'null null null'
    expect_status 0 jobaudit job 2
    expect_no_text out '--time'
}

test_job_stays_within_the_nodes() {
    slurm_jobs 5 mem=65536 state=OUT_OF_MEMORY
    echo 'NodeName=n1 CPUTot=32 RealMemory=102400 State=IDLE Partitions=main' >nodes
    jobaudit ingest --quiet nodes
    configure '[rule memory-under-requested]' 'enabled = no'
    analyze
    expect_equal "$(sizes fit job 2)" 'null 102400 null'
}

test_a_longer_limit_ends_where_the_queues_do() {
    slurm_jobs 5 state=TIMEOUT wall=57600 limit=57600 gap=86400
    slurm_jobs 5 state=TIMEOUT wall=86400 limit=86400 gap=200000 user=bob
    slurm_jobs 1 limit=2592000 user=hopeful state=CANCELLED
    busy_queue
    expect_everywhere 'null null 86400'
    expect_advice advised_wall_s 'ann|86400'
    expect_equal "$(grep -c 'seem to end at 24 h' analysis)" 2
    expect_no_text analysis 'try 2 d'
    expect_no_text analysis 'ask for a longer limit'
    configure '[site]' 'sizing_max_hours = 30'
    expect_advice advised_wall_s 'ann|108000' 'bob|108000'
}

test_a_queue_with_few_users_only_casts_doubt_on_a_longer_limit() {
    slurm_jobs 5 state=TIMEOUT limit=36000 gap=86400
    slurm_jobs 1 user=bob
    expect_everywhere 'null null 72000'
    expect_text analysis 'No limit over 12 h is known to be accepted'
}

test_the_cap_on_cores_counts_those_that_came_with_gpus() {
    local gpu=(5 queue=gpu gpus=4 gpu_use=390 load=2)
    slurm_jobs "${gpu[@]}" cores=1 granted=64
    slurm_jobs "${gpu[@]}" cores=32 granted=64 user=threads
    slurm_jobs "${gpu[@]}" cores=1 granted=64 user=whole 'line=sbatch --exclusive'
    configure '[rule too-many-cores]' 'max_cores = 32'
    expect_found too-many-cores 'ann|warning'
    expect_fix too-many-cores '#SBATCH --cpus-per-task=32'
    expect_text fix --cpus-per-gpu
}

test_a_name_that_is_only_a_number_is_no_heading() {
    slurm_jobs 20 name=4711 mem=65536 peak=2000
    expect_status 0 jobaudit advise sacct
    expect_text out '# Jobs with no name: 20 jobs'
}

# condor_runs COUNT DAY ATTRIBUTE...: adds daily jobs of ten hours to the file history.
condor_runs() {
    local i start
    for ((i = $2; i < $1 + $2; i++)); do
        start=$((1793491200 + i * 86400))
        printf '%s\n' "ClusterId = $((i + 1))" 'ProcId = 0' 'Owner = "ann"' 'Cmd = "/bin/fit"' \
            'JobStatus = 4' 'ExitCode = 0' "QDate = $start" "JobCurrentStartDate = $start" \
            "CompletionDate = $((start + 36000))" 'RemoteWallClockTime = 36000.0' \
            'RemoteUserCpu = 36000.0' 'RemoteSysCpu = 0.0' "${@:3}" '*** Offset = 0'
    done >>history
}

test_advice_after_kills_covers_the_later_runs_of_the_name() {
    slurm_jobs 5 mem=16384 state=OUT_OF_MEMORY
    slurm_jobs 5 mem=102400 peak=81920 day=10
    analyze
    expect_fix memory-under-requested '#SBATCH --mem=100G'
    expect_text analysis 'Later runs of this name have reached 80 GiB'
}

test_a_rules_size_covers_the_later_runs_of_the_name() {
    slurm_jobs 5 granted=64 mem=245760 peak=2500 'line=sbatch --exclusive'
    slurm_jobs 5 mem=102400 peak=81920 day=10
    analyze
    expect_fix whole-node-idle '#SBATCH --mem=100G'
}

test_no_first_try_is_below_the_later_runs_of_the_name() {
    condor_runs 12 0 'RequestCpus = 1' 'RequestMemory = 32768' 'ResidentSetSize_RAW = 2000000'
    expect_advice first_try_mem_bytes 'ann|2281701376'
    condor_runs 1 15 'RequestCpus = 1' 'RequestMemory = 102400' 'ResidentSetSize_RAW = 80000000'
    expect_advice first_try_mem_bytes
}

test_a_queues_limit_is_not_advised_to_work_that_has_outgrown_it() {
    slurm_jobs 5 state=TIMEOUT wall=28800 limit=28800 gap=86400
    slurm_jobs 5 queue=long wall=144000 limit=172800 day=10
    busy_queue
    expect_advice advised_wall_s
    expect_text analysis 'seem to end at 24 h'
}

test_fewer_gpus_get_the_share_of_fewer() {
    local gpu=(15 queue=gpu gpus=4 gpu_use=98 cores=64 load=4 mem=1024000)
    slurm_jobs "${gpu[@]}" peak=51200
    slurm_jobs "${gpu[@]}" peak=204800 user=large
    slurm_jobs 5 queue=gpu gpus=4 gpu_use=390 user=busy
    echo 'NodeName=g1 CPUTot=64 RealMemory=1048576 Gres=gpu:8 State=IDLE Partitions=gpu' >nodes
    jobaudit ingest --quiet nodes
    analyze
    expect_equal "$(sizes fit query workloads --user ann --period 2026-11)" '8 131072 null'
    expect_advise_has_fix gpu-stranded
    expect_text out '--gres=gpu:1'
    expect_no_text out 'stays over that share'
    expect_status 0 jobaudit advise --user large --period 2026-11
    expect_text out 'stays over that share'
}

test_idle_cores_are_not_raised_for_the_other_tasks_of_a_process() {
    local name
    for name in 'nf-MIX_(a)' snakejob.mix.1.sh; do
        slurm_jobs 30 "name=$name" cores=16 load=1
        slurm_jobs 10 "name=$name" cores=32 load=31
    done
    expect_advice advised_cores
    expect_text analysis 'some need 31'
    expect_no_text analysis 'Cores: '
    expect_status 0 jobaudit advise --for nextflow
    expect_no_text out 'cpus ='
    expect_status 0 jobaudit advise --for snakemake
    expect_no_text out set-threads
}

test_a_process_whose_tasks_lack_cores_gets_more_and_is_not_called_idle() {
    slurm_jobs 30 'name=nf-PASS1_(a)' cores=16 load=1
    slurm_jobs 10 'name=nf-PASS1_(a)' cores=8 load=24
    analyze
    expect_fix cpu-oversubscribed '        cpus = 24'
    expect_sql "SELECT count(*) FROM findings WHERE rule = 'cpu-idle'" 0
}

# Of a process that is told to leave the large-memory queue for nodes of 384 GiB.
expect_retries_fit_the_new_queue() {
    local memory='memory = { task.attempt == 1 ? 43.GB : task.attempt == 2 ? 384.GB : 384.GB }'
    slurm_jobs 20 'name=nf-BIG_(a)' queue=himem cores=16 load=15 mem=921600 peak=40000
    slurm_jobs 40 user=bob cores=96 load=90 mem=393216 peak=300000
    expect_advice retry_mem_bytes "ann|$((384 << 30))"
    expect_fix big-memory-queue-misuse "        $memory" "        queue = 'main'"
    expect_no_text analysis '900 GiB on a retry'
    expect_status 0 jobaudit advise --for nextflow
    expect_text out "$memory"
    expect_no_text out 900
}

test_retries_fit_the_nodes_of_the_new_queue() {
    printf 'NodeName=%s CPUTot=96 RealMemory=%s State=IDLE Partitions=%s\n' \
        n1 393216 main h1 3145728 himem >nodes
    jobaudit ingest --quiet nodes
    expect_retries_fit_the_new_queue
}

test_htcondor_is_told_what_asks_for_the_whole_machine() {
    condor_runs 5 0 'RequestCpus = 64' 'CpusProvisioned = 64' 'RequestMemory = 256000' \
        'ResidentSetSize_RAW = 5000000' 'RequiresWholeMachine = true'
    analyze
    expect_fix whole-node-idle 'request_cpus = 2' \
        'condor_qedit JOBID RequestCpus 2 RequestMemory 8192 RequiresWholeMachine false'
    expect_text fix 'First remove what asks for a whole machine: +RequiresWholeMachine'
}

test_an_engine_is_told_its_schedulers_option_for_whole_nodes() {
    slurm_jobs 20 name=snakejob.fit.1.sh granted=64 mem=245760 peak=2500 'line=sbatch --exclusive'
    sge_jobs 20 32 1 2000 '-l exclusive=true,h_vmem=4G -pe smp 32' smp
    sed -i 's/:ann:fit:/:bob:nf-FIT_(a):/' accounting
    analyze
    expect_text analysis 'Remove --exclusive too'
    expect_text analysis 'Remove the same options and -l exclusive from'
}

test_a_session_keeps_a_limit_that_no_rule_shortens() {
    slurm_jobs 20 name=jupyter cores=32 load=0.05 mem=131072 peak=2000 wall=10000 limit=10800
    expect_everywhere '2 4096 null' jupyter
    expect_text analysis '4 GiB of memory and 3 h.'
}

test_a_bundle_has_no_more_items_than_the_queues_limit_allows() {
    slurm_jobs 600 wall=60 gap=3000 limit=300
    slurm_jobs 600 wall=60 gap=3000 limit=300 name=snakejob.index.1.sh user=bob
    configure '[site]' 'sizing_max_hours = 0.5'
    analyze
    expect_text analysis 'Run 22 items'
    expect_text analysis 'Time limit: 30 min'
    expect_text analysis 'index=7 '
    expect_no_text analysis 'is known to be accepted'
    expect_no_text analysis 'about 30'
}

test_with_no_inventory_retries_fit_what_the_new_queue_has_granted() {
    expect_retries_fit_the_new_queue
}
