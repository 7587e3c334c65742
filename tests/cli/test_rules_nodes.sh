# shellcheck shell=bash
# The rules about GPUs, sessions and nodes. In each test `guilty` differs from the others only in
# what excuses them.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"
# shellcheck source=tests/cli/node_support.sh
source "$ROOT/tests/cli/node_support.sh"

# on HOSTS: gives that node list to the jobs of the file sacct that have none yet.
on() {
    awk -F '|' -v hosts="$1" 'NR == 1 && !/NodeList$/ { $0 = $0 "|NodeList" }
        NR == 1 { fields = NF } { print $0 (NF < fields ? "|" hosts : "") }' sacct >placed
    mv placed sacct
}

# with_gpus TYPE [MEMORY]: likewise for the type of their GPUs, and the memory that they held there.
with_gpus() {
    sed -Ei "/gres\/gpu:/! { s|gres/gpu=([0-9]+)|gres/gpu:$1=\1,&|; s|gres/gpuutil|${2:+gres/gpumem=$2,}&| }" sacct
}

# expect_finding RULE COLUMNS ROW...
expect_finding() {
    analyze
    expect_rows "$(printf '%s\n' "${@:3}")" --period 2026-11 \
        "SELECT $2 FROM findings WHERE rule = '$1' ORDER BY user"
}

gpu_jobs() {
    slurm_jobs "$1" queue=gpu "${@:2}"
}

test_gpu_idle_judges_jobs_that_were_cancelled_after_hours() {
    gpu_jobs 3 gpus=1 gpu_use=80 user=busy
    gpu_jobs 60 gpus=1 gpu_use=0 user=quick state=CANCELLED wall=3600
    gpu_jobs 6 gpus=1 gpu_use=0 user=crashed state=FAILED
    gpu_jobs 6 gpus=1 gpu_use=0 user=guilty state=CANCELLED
    expect_finding gpu-idle 'user, severity, harm, fix_kind' 'guilty|warning|60|gpu-stalled'
}

test_a_job_that_held_gpu_memory_is_not_told_to_drop_its_gpu() {
    gpu_jobs 3 gpus=1 gpu_use=80 user=busy
    gpu_jobs 3 gpus=1 gpu_use=0 user=never
    with_gpus a100 0
    gpu_jobs 3 gpus=1 gpu_use=0 user=holder
    with_gpus a100 30G
    expect_finding gpu-idle "user, fix_kind, summary GLOB '*30 GiB*never seen computing*'" \
        'holder|gpu-stalled|1' 'never|gpu-idle|0'
}

test_gpus_that_cannot_be_read_are_not_idle() {
    gpu_jobs 3 gpus=1 gpu_use=80 user=busy
    gpu_jobs 3 gpus=1 gpu_use=0 user=guilty
    with_gpus a100
    gpu_jobs 3 gpus=1 gpu_use=0 user=slice
    with_gpus 1g.10gb
    gpu_jobs 3 gpus=1 gpu_use=0 user=unread
    with_gpus k80
    expect_found gpu-idle 'guilty|warning'
    expect_rows "$(printf 'slurm|%s\n' 'busy|3|30|80|peak|30' 'guilty|3|30|0|peak|30' \
        'slice|3|30|null|null|0' 'unread|3|30|null|null|0')" gpu-users
}

test_gpus_that_came_with_a_whole_node_are_not_idle() {
    gpu_jobs 3 gpus=4 gpu_use=380 user=busy
    slurm_jobs 3 gpus=4 gpu_use=0 cores=64 load=60 'line=sbatch --exclusive job.sh'
    gpu_jobs 3 gpus=4 gpu_use=0 cores=64 load=60 'line=sbatch --exclusive job.sh' user=guilty
    expect_found gpu-idle 'guilty|warning'
}

test_shares_of_a_gpu_and_gpus_not_yet_accounted_are_no_misuse() {
    gpu_jobs 11 user=sharer day=12
    sed -i 's|node=1|&,gres/shard=1|' sacct
    gpu_jobs 11 user=early
    gpu_jobs 3 gpus=1 day=10
    gpu_jobs 11 user=guilty day=12
    expect_found gpu-queue-misuse 'guilty|warning'
}

test_gpu_underused_goes_by_a_low_peak_or_one_gpus_worth() {
    gpu_jobs 5 gpus=4 gpu_use=390 user=busy
    gpu_jobs 5 gpus=4 gpu_use=140 user=middling
    gpu_jobs 20 gpus=1 gpu_use=30 user=single
    gpu_jobs 5 gpus=4 gpu_use=0 user=idle
    gpu_jobs 5 gpus=4 gpu_use=20 user=failed state=FAILED
    gpu_jobs 5 gpus=4 gpu_use=20 user=low
    gpu_jobs 5 gpus=4 gpu_use=98 user=one-of-four
    gpu_jobs 12 gpus=2 gpu_use=100 user=one-of-two
    expect_finding gpu-underused "user, severity, evidence, round(harm), fix GLOB '*gpu*[:=]1*'" \
        'low|warning|measured|190|0' 'one-of-four|warning|measured|151|1' \
        'one-of-two|warning|estimated|120|1'
}

test_peaks_that_add_up_to_a_few_whole_gpus() {
    gpu_jobs 5 gpus=8 gpu_use=780 user=busy
    gpu_jobs 5 gpus=8 gpu_use=600 user=never-full
    gpu_jobs 5 gpus=8 gpu_use=250 user=middling
    gpu_jobs 5 gpus=8 gpu_use=200 user=two
    gpu_jobs 6 gpus=4 gpu_use=196 nodes=2 tasks=2 user=last-of-each-node
    with_gpus a100 20G
    gpu_jobs 5 gpus=8 gpu_use=295 user=three
    with_gpus a100 400G
    expect_finding gpu-underused "user, severity, round(harm), fix_kind, fix GLOB '*Ask for 2 of*'" \
        'last-of-each-node|note|122|gpu-count|0' 'three|warning|253|gpu-count|0' \
        'two|warning|300|gpu-underused|1'
}

test_a_summed_mean_does_not_say_how_many_gpus_work() {
    condor_jobs 12 four 'RequestCpus = 1' 'RequestGPUs = 4' 'GPUsAverageUsage = 0.97'
    condor_jobs 12 one 'RequestCpus = 1' 'RequestGPUs = 1' 'GPUsAverageUsage = 0.1'
    expect_finding gpu-underused "user, fix GLOB '*how many of its*', fix GLOB '*Feed the GPU*'" \
        'four|1|1' 'one|0|1'
}

test_where_only_the_last_gpu_may_count_a_busy_one_is_no_warning() {
    gpu_jobs 5 gpus=4 gpu_use=95
    gpu_jobs 20 gpus=2 gpu_use=95 user=pair
    gpu_jobs 5 gpus=4 gpu_use=8 user=guilty
    expect_finding gpu-underused "user, severity, evidence, fix GLOB '*gpu*[:=]1*'" \
        'ann|note|estimated|0' 'guilty|warning|estimated|0'
}

test_gpus_are_not_cut_below_what_memory_or_other_runs_need() {
    gpu_jobs 5 gpus=4 gpu_use=20 user=small
    gpu_jobs 5 gpus=4 gpu_use=20 user=varied
    gpu_jobs 1 gpus=4 gpu_use=390 user=varied
    with_gpus a100 6G
    gpu_jobs 5 gpus=4 gpu_use=20 user=sharded
    with_gpus a100 150G
    expect_finding gpu-underused "user, fix GLOB '*gpu*[:=][1-3]*'" 'sharded|0' 'small|1' 'varied|0'
}

test_fewer_gpus_come_with_their_share_of_what_is_idle() {
    gpu_jobs 5 gpus=4 gpu_use=390 user=busy
    gpu_jobs 5 gpus=4 gpu_use=98 cores=64 load=3 mem=65536 peak=9000
    gpu_jobs 5 gpus=4 gpu_use=98 cores=64 load=50 mem=65536 peak=60000 user=needs-them
    configure '[rule memory-over-requested]' 'enabled = no'
    expect_finding gpu-underused 'user, advised_cores, advised_mem_bytes >> 30' \
        'ann|16|16' 'needs-them|null|null'
}

test_a_slice_is_advised_where_the_memory_fits() {
    gpu_jobs 20 gpus=1 gpu_use=10 user=fits
    with_gpus a100 3G
    gpu_jobs 20 gpus=1 gpu_use=10 user=large
    with_gpus a100 30G
    slurm_nodes g1 64 512 a100:4 gpu g2 64 512 1g.10gb:28 gpu | jobaudit ingest --quiet -
    expect_finding gpu-underused "user, fix GLOB '*1g.10gb*'" 'fits|1' 'large|0'
}

test_gpu_stranded_needs_idle_cores_or_memory_that_block_gpus() {
    gpu_jobs 5 gpus=1 gpu_use=90 cores=64 load=60 user=uses-cores
    gpu_jobs 5 gpus=1 gpu_use=90 cores=64 load=2 mem=500000 peak=450000 user=uses-memory
    gpu_jobs 5 gpus=1 gpu_use=90 cores=32 load=2 user=leaves-room
    gpu_jobs 5 gpus=4 gpu_use=390 cores=64 load=2 user=has-all-gpus
    gpu_jobs 5 gpus=1 gpu_use=0 cores=64 load=2 user=idle-gpu
    gpu_jobs 5 gpus=1 gpu_use=90 cores=64 load=2 user=guilty
    gpu_jobs 11 gpus=1 gpu_use=90 cores=48 load=2 user=guilty-of-one
    gpu_jobs 5 gpus=1 gpu_use=90 cores=4 load=2 mem=500000 user=guilty-of-memory
    on g1
    expect_finding gpu-stranded 'user, evidence, harm, advised_cores' \
        'guilty|estimated|150|16' 'guilty-of-memory|estimated|150|null' \
        'guilty-of-one|estimated|110|16'
    slurm_nodes g1 64 512 4 gpu | jobaudit ingest --quiet -
    expect_finding gpu-stranded 'user, evidence, severity' \
        'guilty|measured|warning' 'guilty-of-memory|measured|warning' 'guilty-of-one|measured|warning'
    { echo '# inventory 1793491200' && slurm_nodes g1 128 1024 4 gpu; } | jobaudit ingest --quiet -
    expect_found gpu-stranded
}

test_a_whole_node_for_one_gpu_is_to_be_given_up() {
    gpu_jobs 5 gpus=1 gpu_use=90 cores=1 granted=64 'line=sbatch --exclusive job.sh'
    on g1
    slurm_nodes g1 64 512 4 gpu | jobaudit ingest --quiet -
    expect_rules 'ann|gpu-stranded|warning'
    expect_fix gpu-stranded '#SBATCH --cpus-per-task=16'
    expect_text fix --exclusive
}

test_with_no_node_names_a_queues_only_shape_serves() {
    gpu_jobs 5 gpus=1 gpu_use=90 cores=64
    expect_found gpu-stranded
    expect_rows 'its records name no nodes' "SELECT reason FROM blind_rules WHERE rule = 'gpu-stranded'"
    slurm_nodes g1 64 512 4 gpu g2 64 512 4 gpu | jobaudit ingest --quiet -
    expect_found gpu-stranded 'ann|warning'
}

test_the_largest_job_seen_need_not_fill_its_node() {
    gpu_jobs 5 gpus=4 gpu_use=390 cores=8 load=4 mem=65536 user=busy
    gpu_jobs 20 gpus=1 gpu_use=90 cores=8 load=1
    on g1
    expect_found gpu-stranded
}

test_idle_sessions() {
    local session=(name=sys/dashboard/sys/jupyter state=TIMEOUT wall=43200 cores=16 mem=65536)
    slurm_jobs 10 "${session[@]}" load=6 user=working
    slurm_jobs 10 "${session[@]}" load=1 peak=60000 user=in-memory
    slurm_jobs 10 "${session[@]}" load=1 gpus=1 gpu_use=90 queue=gpu user=on-gpu
    slurm_jobs 60 "${session[@]}" load=0.01 cores=2 user=small
    slurm_jobs 10 "${session[@]}" load=0.01 user=guilty
    slurm_jobs 5 "${session[@]}" load=12 gpus=1 gpu_use=0 queue=gpu user=guilty-of-gpu
    expect_finding idle-session 'user, severity, advised_cores, advised_wall_s' \
        'guilty|warning|2|14400' 'guilty-of-gpu|warning|null|14400'
    expect_sql "SELECT DISTINCT rule FROM findings" idle-session
}

test_unmeasured_gpus_of_a_session_are_idle_only_with_no_load_at_all() {
    gpu_jobs 10 name=jupyter gpus=1 cores=2 load=0.3
    gpu_jobs 10 name=jupyter gpus=1 cores=2 load=0.01 user=guilty
    expect_finding idle-session 'user, severity, evidence' 'guilty|warning|estimated'
}

test_a_peak_does_not_show_that_a_sessions_gpus_were_used() {
    gpu_jobs 10 name=jupyter gpus=2 gpu_use=190 load=1 user=working
    gpu_jobs 10 name=jupyter gpus=1 gpu_use=98 load=0.3 user=light
    gpu_jobs 10 name=jupyter gpus=2 gpu_use=98 load=0.03 user=guilty
    gpu_jobs 10 name=jupyter gpus=4 gpu_use=98 load=1 user=one-of-four
    expect_finding idle-session "user, severity, evidence, advised_wall_s, fix GLOB '*gpu*[:=]1*'" \
        'guilty|warning|estimated|14400|1' 'one-of-four|warning|measured|null|1'
}

test_sessions_that_hold_only_memory() {
    local session=(name=jupyter cores=2 load=0.01 mem=409600)
    slurm_jobs 5 "${session[@]}" peak=100000 user=fills-it
    slurm_jobs 5 "${session[@]}" user=sometimes
    slurm_jobs 1 "${session[@]}" peak=300000 user=sometimes
    slurm_jobs 5 "${session[@]}" load=2 user=working
    slurm_jobs 5 "${session[@]}" user=guilty
    slurm_jobs 5 "${session[@]}" load=2 mem=2048000 user=guilty-at-work
    expect_finding idle-session 'user, severity, advised_mem_bytes >> 30, advised_wall_s' \
        'guilty|warning|6|14400' 'guilty-at-work|warning|6|null'
}

test_whole_node_idle() {
    local node=(cores=1 granted=64 mem=262144 'line=sbatch --exclusive job.sh')
    slurm_jobs 1 user=sharer
    slurm_jobs 5 "${node[@]}" load=8 user=working
    slurm_jobs 5 "${node[@]}" peak=200000 user=in-memory
    slurm_jobs 5 "${node[@]}" state=FAILED user=failed
    slurm_jobs 5 "${node[@]}" gpus=4 gpu_use=390 user=on-gpus
    slurm_jobs 5 cores=256 nodes=4 mem=262144 load=63 user=first-node
    slurm_jobs 5 "${node[@]}" user=guilty
    slurm_jobs 5 cores=256 nodes=4 mem=4096 user=guilty-of-nodes
    expect_finding whole-node-idle 'user, severity, fix_kind, advised_cores' \
        'guilty|warning|whole-node|2' 'guilty-of-nodes|warning|whole-node|2'
}

test_where_every_job_gets_whole_nodes_work_is_to_be_packed() {
    slurm_jobs 5 cores=1 granted=64 mem=262144 gap=60
    slurm_jobs 5 cores=1 granted=64 mem=262144 user=one-at-a-time
    slurm_jobs 5 cores=64 load=60 mem=262144 peak=200000 user=full
    on n1
    expect_finding whole-node-idle 'user, severity, fix_kind' 'ann|warning|pack' 'one-at-a-time|note|pack'
}

test_big_memory_queue_misuse() {
    for user in a b c d e f; do slurm_jobs 1 user=$user; done
    on n1
    local large=(queue=bigmem cores=16 load=15 mem=512000)
    slurm_jobs 5 "${large[@]}" peak=300000 user=needs-it
    slurm_jobs 5 "${large[@]}" cores=96 load=90 user=wide
    slurm_jobs 5 "${large[@]}" user=sometimes
    slurm_jobs 1 "${large[@]}" peak=300000 user=sometimes
    slurm_jobs 5 "${large[@]}" user=guilty
    slurm_jobs 5 "${large[@]}" queue=whale user=guilty-by-shape
    on b1
    slurm_nodes n1 64 256 0 main b1 96 2048 0 bigmem,whale | jobaudit ingest --quiet -
    expect_finding big-memory-queue-misuse "user, severity, advised_mem_bytes < 256 << 30" \
        'guilty|warning|1' 'guilty-by-shape|warning|1'
    expect_fix big-memory-queue-misuse '#SBATCH --partition=main'
}

test_the_ordinary_queue_is_known_with_few_users_and_no_node_names() {
    slurm_jobs 1 cores=32 load=30 mem=131072 peak=100000
    slurm_jobs 5 queue=himem cores=16 load=15 mem=512000 peak=120000 user=needs-it
    slurm_jobs 5 queue=himem cores=16 load=15 mem=512000 user=guilty
    expect_found big-memory-queue-misuse 'guilty|warning'
    expect_fix big-memory-queue-misuse '#SBATCH --partition=main'
}

test_the_bottleneck_is_the_fullest_resource() {
    gpu_jobs 36 gpus=1 gpu_use=0 user=idle
    gpu_jobs 36 gpus=1 gpu_use=90
    slurm_nodes g1 64 512 2 gpu | jobaudit ingest --quiet -
    analyze
    expect_rows 'gpu|50|360|50' --period 2026-11 \
        'SELECT resource, allocated_pct, freed_hours, freed_pct FROM bottlenecks WHERE queue IS NULL'
}

test_failures_on_a_bad_node_are_held_against_no_user() {
    for user in ann bob cy; do slurm_jobs 60 user=$user gap=3600 wall=3000; done
    slurm_jobs 600 user=guilty state=FAILED gap=600 wall=5
    on n1
    for user in ann bob cy; do slurm_jobs 200 user=$user state=FAILED gap=60 wall=5 day=20; done
    slurm_jobs 600 user=victim state=FAILED gap=20 wall=5 day=20
    on n2
    expect_finding bad-node 'user, path, audience, jobs' 'null|n2|admin|1200'
    expect_found repeated-failures 'guilty|warning'

    # One user's analysis takes the bad nodes from the last whole one, until the jobs change.
    local blamed=(--user victim --period 2026-11 'SELECT node, count(*) FROM bad_node_runs GROUP BY 1')
    sqlite3 jobaudit.db "UPDATE kept_bad_node_runs SET node = 'kept'"
    expect_rows 'kept|1200' "${blamed[@]}"
    slurm_jobs 1 day=25
    on n1
    jobaudit ingest --quiet sacct
    expect_rows 'n2|1200' "${blamed[@]}"
}

test_a_node_on_which_jobs_hang_or_gpus_read_nothing() {
    local user hang=(cores=32 state=TIMEOUT load=0.01 wall=43200 day=1)
    for user in ann bob cy dee; do slurm_jobs 20 cores=32 load=30 user=$user; done
    on n1
    for user in ann bob cy dee; do slurm_jobs 4 "${hang[@]}" user=$user; done
    on n2
    for user in ann bob cy dee; do gpu_jobs 20 gpus=1 gpu_use=90 user=$user; done
    on g1
    for user in ann bob cy dee; do gpu_jobs 4 gpus=1 gpu_use=0 day=5 user=$user; done
    on g2
    # These have never worked anywhere, so their node is not to blame.
    for user in x y z; do gpu_jobs 8 gpus=1 gpu_use=0 day=14 user=$user; done
    on g3
    with_gpus a100
    analyze
    expect_sql "SELECT path, jobs FROM findings WHERE rule = 'bad-node' ORDER BY 1" $'g2|16\nn2|16'
    expect_found time-exceeded
    expect_found gpu-idle 'x|warning' 'y|warning' 'z|warning'

    rm jobaudit.db
    sed -i '/|g2$/ s/a100/k80/' sacct
    expect_finding bad-node path n2
}

test_another_bad_node_is_new() {
    local user node day=-61
    for node in n2 n3 n3; do
        for user in ann bob cy; do slurm_jobs 20 user=$user day=$day; done
        on n1
        for user in ann bob cy; do slurm_jobs 9 user=$user state=FAILED gap=60 day=$((day + 20)); done
        on $node
        day=$((day + 31))
    done
    PERIOD=2026-09 analyze
    PERIOD=2026-10 analyze
    jobaudit report --period 2026-10 --out october >out
    jobaudit report --period 2026-11 --out november >out
    ! grep -rq --include='*.html' '>continuing<' october || fail 'n3 was not bad in September'
    grep -rq --include='*.html' '>continuing<' november || fail 'n3 was bad in October too'
}

# condor_jobs COUNT OWNER ATTRIBUTE...: adds daily jobs of 10 hours on g1 to the file history.
condor_jobs() {
    local first i start
    touch history
    first=$(wc -l <history)
    for ((i = 0; i < $1; i++)); do
        start=$((1793491200 + i * 86400))
        printf '%s\n' "ClusterId = $((first + i + 1))" 'ProcId = 0' "Owner = \"$2\"" 'Cmd = "/bin/fit"' \
            'JobStatus = 4' 'ExitCode = 0' "QDate = $start" "JobCurrentStartDate = $start" \
            "CompletionDate = $((start + 36000))" 'RemoteWallClockTime = 36000.0' \
            'RemoteUserCpu = 36000.0' 'RemoteSysCpu = 0.0' 'RequestMemory = 4096' \
            'ResidentSetSize_RAW = 3000000' 'LastRemoteHost = "slot1_1@g1.cluster.test"' "${@:3}" \
            '*** Offset = 0'
    done >>history
}

# expect_rules ROW...: every finding, as "user|rule|severity".
expect_rules() {
    analyze
    expect_sql 'SELECT DISTINCT user, rule, severity FROM findings ORDER BY 1, 2' "$(printf '%s\n' "$@")"
}

test_the_rules_on_htcondor() {
    condor_jobs 12 busy 'RequestCpus = 1' 'RequestGPUs = 2' 'GPUsAverageUsage = 0.95'
    condor_jobs 12 idle 'RequestCpus = 1' 'RequestGPUs = 1' 'GPUsAverageUsage = 0.0' 'GPUsMemoryUsage = 5.0'
    condor_jobs 12 low 'RequestCpus = 1' 'RequestGPUs = 1' 'GPUsAverageUsage = 0.1'
    condor_jobs 12 session 'RequestCpus = 16' 'InteractiveJob = true'
    condor_jobs 12 strands 'RequestCpus = 32' 'RequestGPUs = 1' 'GPUsAverageUsage = 0.9'
    printf '%s\n' 'Machine = "g1.cluster.test"' 'TotalSlotCpus = 32' 'TotalSlotMemory = 131072' \
        'TotalSlotGPUs = 4' | jobaudit ingest --quiet -
    expect_rules 'idle|gpu-idle|warning' 'low|gpu-underused|warning' 'session|idle-session|warning' \
        'strands|gpu-stranded|warning'
    expect_fix gpu-stranded 'request_cpus = 8'
    expect_finding idle-session advised_cores 4
}

test_a_bad_node_on_grid_engine() {
    local number=0 user node
    for user in ann bob cy dee; do
        for node in node1 node2 node3 node1 node2 node3 node1 node2 node3; do
            number=$((number + 1))
            # The bad node cannot even start a job, so the record has no start or end.
            echo "all.q:$node:lab:$user:fit:$number:sge:0:$((1793491200 + number * 60)):$(
                [[ $node == node2 ]] && echo 0:0:8:0:0 ||
                    echo "$((1793491200 + number * 60)):$((1793491230 + number * 60)):0:0:30"
            ):0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:dept:NONE:1:0:0:0:0:NONE:0:NONE:0:0:0"
        done
    done >accounting
    expect_finding bad-node 'path, jobs' 'node2|12'
}

test_the_rules_on_grid_engine() {
    sge_jobs 12 1 1 3000 '-l exclusive=true,h_vmem=4G'
    sed -i 's/:ann:/:alone:/' accounting
    sge_jobs 12 32 2 3000 '-l gpu=1,h_vmem=1G -pe smp 32' smp
    printf '%s\n' 'HOSTNAME ARCH NCPU LOAD MEMTOT' 'node1 lx-amd64 32 0.1 128G' '   all.q BIP 0/0/32' \
        'hostname node1' 'complex_values gpu=4' | jobaudit ingest --quiet -
    configure '[site]' 'sge_per_job_resources = gpu'
    expect_finding whole-node-idle 'user, severity, harm > 2500' 'alone|warning|1'
    expect_finding gpu-stranded 'user, severity, advised_cores, advised_mem_bytes' 'ann|warning|8|null'
}

test_more_gpus_than_any_node_has_are_held_against_nobody() {
    local hint="SELECT count(*) FROM blind_rules WHERE cure GLOB '*sge_per_job_resources*'"
    printf '%s\n' 'HOSTNAME ARCH NCPU LOAD MEMTOT' 'node1 lx-amd64 32 0.1 128G' '   all.q BIP 0/0/32' \
        'hostname node1' 'complex_values gpu=4' | jobaudit ingest --quiet -
    sge_jobs 4 2 0.01 3000 '-l gpu=1 -I y -pe smp 2' smp
    sge_jobs 1 32 30 3000 '-l gpu=1 -pe mpi 32' mpi
    expect_found idle-session 'ann|warning'
    expect_rows 0 --period 2026-11 "$hint"

    sge_jobs 12 32 2 3000 '-l gpu=1 -pe smp 32' smp
    expect_rules
    expect_rows 1 --period 2026-11 "$hint"
    expect_status 0 jobaudit status
    expect_text out sge_per_job_resources
}
