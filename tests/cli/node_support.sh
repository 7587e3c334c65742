# shellcheck shell=bash
# Makes small inventories, for the tests of capacity and of the rules that need nodes' shapes.

# slurm_nodes NAME CORES GIB GPUS QUEUES [NAME ...]: prints them as scontrol does.
slurm_nodes() {
    while (($# > 0)); do
        echo "NodeName=$1 CPUTot=$2 Gres=gpu:$4 RealMemory=$(($3 * 1024)) State=IDLE Partitions=$5"
        shift 5
    done
}

# expect_rows WANTED ARGUMENT...: the rows of that query, with | between columns.
expect_rows() {
    expect_equal "$(jobaudit query --format json "${@:2}" |
        jq -r '.[] | [.[] | tostring] | join("|")')" "$1"
}
