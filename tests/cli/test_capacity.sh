# shellcheck shell=bash
# How full the cluster was, and its nodes' shapes. Times are hours from 2026-11-02 00:00 UTC.
# shellcheck source=tests/cli/records.sh
source "$ROOT/tests/cli/records.sh"
# shellcheck source=tests/cli/node_support.sh
source "$ROOT/tests/cli/node_support.sh"

at() {
    if [[ $1 == - ]]; then echo Unknown; else echo $((DAY + $1 * 3600)); fi
}

# job STATE QUEUE HOSTS TRES SUBMIT START END [ELAPSED]: adds one to the file sacct.
job() {
    [[ -f sacct ]] ||
        echo 'Cluster|JobID|User|State|Partition|NodeList|ReqTRES|AllocTRES|Submit|Start|End|ElapsedRaw' >sacct
    local id elapsed=${8:-0} granted=
    id=$(wc -l <sacct)
    [[ $7 == - || $6 == - ]] || elapsed=$(($7 - $6))
    [[ $6 == - ]] || granted=$4
    echo "${CLUSTER:-hpc}|$id|${OWNER:-ann}|$1|$2|$3|$4|$granted|$(at "$5")|$(at "$6")|$(at "$7")|\
$((elapsed * 3600))" >>sacct
}

# expect_utilization WHERE ROW...: of 2 November.
expect_utilization() {
    expect_rows "$(printf '%s\n' "${@:2}")" --period 2026-11-02 "
        SELECT round(capacity_hours), round(allocated_hours), round(waiting_hours) AS waiting
        FROM utilization WHERE $1 ORDER BY cluster, queue, resource"
}

test_hours_count_by_overlap_with_the_period() {
    job COMPLETED main n1 cpu=2,mem=4G,node=1 -9 -5 3
    job COMPLETED gpu g1 cpu=1,mem=1G,node=1,gres/gpu=2 18 20 90
    job RUNNING main n1 cpu=4,mem=1G,node=1 10 10 - 5
    job PENDING main,gpu 'None assigned' cpu=8,mem=1G,node=1 23 - -
    job CANCELLED main 'None assigned' cpu=16,mem=1G,node=1 1 - 2
    job COMPLETED main n1 cpu=64,mem=1G,node=1 24 24 25
    jobaudit ingest --quiet sacct
    expect_utilization 'queue IS NULL' 'null|30|26' 'null|8|4' 'null|21|4'
    expect_utilization "resource = 'cpu' AND queue NOTNULL" 'null|4|10' 'null|26|24'
    expect_rows $'2-8 cores|1|0\n2-4 GPUs|1|7200' --period 2026-11-02 \
        'SELECT size, jobs, wait_p50_s FROM waits_by_size WHERE queue IS NULL ORDER BY size_order'
}

test_queues_that_share_nodes_are_not_added_up() {
    job COMPLETED main n1 cpu=2,mem=4G,node=1 0 0 12
    slurm_nodes n1 8 16 0 main,all g1 4 32 2 gpu,all >nodes
    jobaudit ingest --quiet sacct nodes
    expect_rows "$(printf 'hpc|%s\n' 'null|cpu|288|24|0' 'null|gpu|48|0|0' 'null|memory|1152|48|0' \
        'all|cpu|288|0|0' 'all|gpu|48|0|0' 'all|memory|1152|0|0' 'gpu|cpu|96|0|0' 'gpu|gpu|48|0|0' \
        'gpu|memory|768|0|0' 'main|cpu|192|24|0' 'main|gpu|0|0|0' 'main|memory|384|48|0')" \
        utilization --period 2026-11-02
}

test_an_inventory_stands_until_the_next_and_the_first_covers_earlier_jobs() {
    job COMPLETED main n1 cpu=1,node=1 0 0 1
    { echo "# inventory $(at 18)" && slurm_nodes n1 10 1 0 main n2 100 1 0 main; } >later
    { echo "# inventory $(at 6)" && slurm_nodes n1 10 1 0 main; } >earlier
    { echo "# inventory $(at 24)" && slurm_nodes n1 5000 1 0 main; } >next-day
    jobaudit ingest --quiet sacct later next-day earlier
    expect_utilization "queue IS NULL AND resource = 'cpu'" '840|1|0'
    expect_rows $'10\n100' --period 2026-11-02 "SELECT cores FROM queue_shapes WHERE queue = 'main'"
}

test_an_unnamed_inventory_goes_to_the_cluster_that_ran_on_its_nodes() {
    CLUSTER=east job COMPLETED main e1 cpu=1,node=1 0 0 1
    CLUSTER=west job COMPLETED main w1 cpu=1,node=1 0 0 1
    slurm_nodes w1 10 1 0 main >nodes
    jobaudit ingest --quiet sacct nodes
    expect_utilization "queue IS NULL AND resource = 'cpu'" 'null|1|0' '240|1|0'
}

test_without_an_inventory_a_shape_is_the_largest_grant() {
    job COMPLETED main n1 cpu=8,mem=4G,node=1 0 0 1
    OWNER=bob job COMPLETED main 'n[1-2]' cpu=8,mem=64G,node=2,gres/gpu=2 0 0 1
    jobaudit ingest --quiet sacct
    expect_rows $'n1|8|32|1|1\nn2|4|32|1|1' --user ann --period 2026-11 \
        'SELECT node, cores, mem_bytes >> 30, gpus, is_estimate FROM node_shapes'
}

test_a_parallel_job_is_no_measure_of_its_first_node() {
    sge_job 1 | sed 's/:NONE:2:0:/:smp:8:0:/' >accounting
    sge_job 2 | sed 's/:NONE:2:0:/:openmpi:256:0:/' >>accounting
    jobaudit ingest --quiet accounting
    expect_rows 8 --period 2026-11 'SELECT cores FROM node_shapes'
}

test_a_wide_job_counts_on_each_of_its_nodes() {
    job NODE_FAIL main 'n[1-2]' cpu=2,node=2 0 0 1
    OWNER=bob job FAILED main n2 cpu=1,node=1 0 0 1
    job COMPLETED main 'n[1,3]' cpu=2,node=2 0 0 1
    jobaudit ingest --quiet sacct
    expect_rows $'hpc|n2|2|2|100|2\nhpc|n1|2|1|50|1' failures-by-node
    expect_rows 'hpc|n2|1|1|100|1' failures-by-node --user bob
    expect_rows 'hpc|n1|2|1|50|1' failures-by-node --node n1
}
