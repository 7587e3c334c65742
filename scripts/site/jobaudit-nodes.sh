#!/bin/sh
# Prints the cluster's nodes, for `jobaudit ingest -`. Run it daily, or whenever nodes change.
set -eu

slurm_nodes() {
    echo "# inventory $(date +%s) $(scontrol show config | sed -n 's/^ClusterName *= *//p')"
    scontrol --all --oneliner show nodes
}

sge_nodes() {
    echo "# inventory $(date +%s)"
    qhost -q
    # qhost tells only how many GPUs are free. Hosts that count anything are asked for their totals.
    for host in $(qhost -F | awk '/^[^ \t]/ { host = $1 } /hc:/ && !seen[host]++ { print host }'); do
        qconf -se "$host"
    done
}

condor_nodes() {
    echo "# inventory $(date +%s)"
    condor_status -long -constraint 'SlotType =!= "Dynamic"' -attributes \
        Name,Machine,BackfillSlot,TotalSlotCpus,TotalSlotMemory,TotalSlotGPUs,GPUs_DeviceName
}

scheduler=${1:-}
if [ $# -eq 0 ]; then
    for pair in condor:condor_status sge:qhost slurm:scontrol; do
        if command -v "${pair#*:}" >/dev/null; then scheduler=${pair%:*}; fi
    done
fi
case $#:$scheduler in
[01]:slurm | [01]:sge | [01]:condor) ;;
0:)
    echo "jobaudit-nodes: none of scontrol, qhost and condor_status is on the PATH" >&2
    exit 1
    ;;
*)
    echo "usage: jobaudit-nodes [slurm|sge|condor]" >&2
    exit 2
    ;;
esac

# Printed only once it is whole: half an inventory would pass for a smaller cluster.
nodes=$("${scheduler}_nodes")
printf '%s\n' "$nodes"
