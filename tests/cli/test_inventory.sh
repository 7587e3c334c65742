# shellcheck shell=bash
# shellcheck source=tests/cli/records.sh
source "$ROOT/tests/cli/records.sh"
# shellcheck source=tests/cli/node_support.sh
source "$ROOT/tests/cli/node_support.sh"

NODES=$FIXTURES/nodes

expect_nodes() {
    expect_sql "SELECT node, cores, mem_bytes >> 20, gpus, gpu_type FROM inventory_nodes" \
        "$(printf '%s\n' "$@")"
}

test_scontrol_gives_each_nodes_shape() {
    expect_load 0 '8 0 0 0' "$NODES/scontrol.gz"
    expect_nodes 'gpu01|8|65536|4|a100,v100' 'gpu02|8|16384|2|1g.10gb' 'gpu03|8|16384|1|t4' \
        'gpu04|8|16384|1|t4' 'node01|32|131072|4|a100' 'node02|8|16384|0|NULL' \
        'node03|8|16384|0|NULL' 'node04|16|65536|0|NULL'
    expect_sql "SELECT node FROM inventory_queues WHERE queue = 'test'" $'node02\nnode03'
    expect_load 0 '0 0 8 0' "$NODES/scontrol-multiline.gz"
    expect_load 0 '0 0 0 0' "$NODES/scontrol-future.gz"
}

test_what_slurm_keeps_for_itself_is_no_capacity() {
    printf '%s\r\n' 'ann@login:~$ scontrol show nodes -o' \
        'NodeName=N1.example.org CPUEfctv=62 CPUTot=64 Gres=gpu:h100:4(S:0,1),shard:h100:8(S:0,1)'\
' RealMemory=9000 MemSpecLimit=1000 State=IDLE Reason=moved Partitions=old' >nodes
    expect_load 0 '1 0 0 0' nodes
    expect_nodes 'n1|62|8000|4|h100'
    expect_sql 'SELECT count(*) FROM inventory_queues' 0
}

test_a_cut_node_is_rejected() {
    { slurm_nodes n1 8 16 0 main && printf 'NodeName=n2 CPUTot=8 RealMemory=16'; } >nodes
    expect_load 3 '1 0 0 1' nodes
    expect_text err '"n2" lacks CPUTot, RealMemory or State'
    slurm_nodes n1 8 16 0 main n2 8 16 0 main | sed '2s/^/> /' >quoted
    expect_load 3 '0 0 1 1' quoted
}

test_qhost_counts_slots_once_and_gpus_only_from_their_totals() {
    expect_load 0 '1 0 0 0' "$NODES/qhost.txt"
    expect_load 0 '0 0 1 0' "$NODES/qhost-F-gpu.txt"
    expect_nodes 'node01|2|24064|NULL|NULL'
    rm jobaudit.db
    cat "$NODES/qhost-q.txt" "$NODES/qconf-se.txt" | expect_load 0 '2 0 0 0' -
    expect_nodes 'node01|32|24064|4|NULL' 'node02|32|NULL|0|NULL'
}

test_queues_that_split_a_host_add_up_to_its_cpus() {
    printf '%s\n' 'HOSTNAME ARCH NCPU LOAD MEMTOT MEMUSE' 'n1 lx-amd64 24 0.1 64G 1G' \
        '   short.q BIP 0/0/16' '   long.q BIP 0/0/16' >hosts
    expect_load 0 '1 0 0 0' hosts
    expect_nodes 'n1|24|65536|NULL|NULL'
}

test_a_busy_htcondor_machine_is_counted_whole_and_once() {
    expect_load 0 '1 0 0 0' "$NODES/condor-status.gz"
    expect_nodes 'node01|32|131072|4|Tesla V100-PCIE-16GB'
    expect_jobs 0
    { echo 'TotalSlotCpus = 8' && condor_job 1; } | expect_load 0 '1 0 0 0' -
    expect_jobs 1
}

test_unchanged_nodes_are_stored_once() {
    for day in 0 1 2; do
        echo "# inventory $((DAY + day * 86400)) hpc"
        slurm_nodes n1 8 16 0 main
    done >nodes
    expect_load 0 '3 0 0 0' nodes
    expect_load 0 '0 0 3 0' --reread nodes
    expect_sql "SELECT count(*) FROM inventories WHERE cluster = 'hpc'" 3
    expect_nodes 'n1|8|16384|0|NULL'
}

# fake_command NAME SCRIPT
fake_command() {
    mkdir -p bin
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

test_jobaudit_nodes_prints_all_of_an_inventory_or_nothing() {
    local script=$ROOT/scripts/site/jobaudit-nodes.sh
    fake_command scontrol "[ \$2 = config ] && echo 'ClusterName   = hpc' || zcat $NODES/scontrol.gz"
    PATH=$PWD/bin:$PATH "$script" | expect_load 0 '8 0 0 0' -
    expect_sql 'SELECT cluster, scheduler FROM inventories' 'hpc|slurm'

    fake_command qhost "[ \$1 = -q ] && cat $NODES/qhost-q.txt || cat $NODES/qhost-F-gpu.txt"
    fake_command qconf 'exit 1'
    PATH=$PWD/bin:$PATH expect_status 1 "$script" sge
    expect_equal "$(cat out)" ''
    expect_status 2 "$script" pbs
}
