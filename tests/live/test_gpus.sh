# shellcheck shell=bash
# Runs jobaudit-nodes and jobaudit-gpu-snapshot beside real jobs. The GPUs are stand-ins: of two jobs
# with two GPUs each, one keeps its first GPU 80% busy and the other never touches either.
# shellcheck source=tests/live/loop.sh
source "$ROOT/tests/live/loop.sh"
# shellcheck source=tests/cli/gpu_support.sh
source "$ROOT/tests/cli/gpu_support.sh"

# prepare_node [DIR]: everything goes under the cluster's folder, which its own commands see as DIR.
prepare_node() {
    NODE_DIR=$CLUSTER_DIR/gpu-test
    INNER_DIR=${1:-$CLUSTER_DIR}/gpu-test
    mkdir -p "$NODE_DIR/samples"
    make_nvidia_smi "$NODE_DIR"
    cp "$ROOT"/scripts/site/jobaudit-{gpu-snapshot,nodes}.sh "$NODE_DIR"
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'device=${CUDA_VISIBLE_DEVICES:-2}' \
        "echo \"\${device%%,*} 80\" >$INNER_DIR/busy/\$\$" 'exec sleep 20' >"$NODE_DIR/busy.sh"
    printf '%s\n' '#!/bin/sh' 'exec sleep 20' >"$NODE_DIR/idle.sh"
    chmod 755 "$NODE_DIR"/*.sh
}

# watch_jobs LOAD_RECORDS...: takes snapshots until that command has loaded both jobs, ended.
watch_jobs() {
    local deadline=$((SECONDS + 180)) ended=0
    until ((ended == 2)); do
        ((SECONDS < deadline)) || fail "the jobs did not end"
        if compgen -G "$NODE_DIR/busy/*" >/dev/null; then
            # shellcheck disable=SC2016
            cluster exec env "JOBAUDIT_SCHEDULER=$SCHEDULER" \
                sh -c 'PATH=$0:$PATH exec "$0/jobaudit-gpu-snapshot.sh" "$0/samples"' "$INNER_DIR"
        fi
        sleep 1
        "$@"
        ended=$(sqlite3 jobaudit.db "SELECT count(end_time) FROM jobs WHERE name GLOB 'gpu-*'")
    done
}

expect_gpus_and_nodes() {
    jobaudit ingest --quiet "$NODE_DIR/samples"
    expect_sql "SELECT name, gpus, gpu_use_pct, gpu_use_basis, gpu_mem_peak_bytes >> 20
                FROM jobs WHERE name GLOB 'gpu-*' ORDER BY name" \
        $'gpu-busy|2|80|mean|9000\ngpu-idle|2|0|mean|0'
    cluster exec "$INNER_DIR/jobaudit-nodes.sh" "$SCHEDULER" | jobaudit ingest --quiet -
    expect_sql "SELECT cores, gpus FROM inventory_nodes WHERE node = 'node01'" '32|4'
}

load_output() {
    cluster exec "$@" | jobaudit ingest --quiet -
}

test_gpus_and_nodes_on_slurm() {
    start_cluster slurm
    prepare_node
    for kind in idle busy; do
        cluster exec runuser -u user05 -- sbatch --quiet --chdir=/tmp --output=/dev/null \
            --job-name="gpu-$kind" --partition=gpu --nodelist=node01 --gres=gpu:2 --array=3 \
            "$NODE_DIR/$kind.sh"
    done
    watch_jobs load_output "$ROOT/scripts/site/jobaudit-sacct.sh"
    expect_gpus_and_nodes
}

load_file() {
    touch "$1"
    jobaudit ingest --quiet "$1"
}

test_gpus_and_nodes_on_grid_engine() {
    start_cluster sge
    prepare_node
    for kind in idle busy; do
        SGE_USER=user05 cluster exec qsub -S /bin/sh -N "gpu-$kind" -l gpu=2 -o /dev/null -j y \
            "$NODE_DIR/$kind.sh" >/dev/null
    done
    watch_jobs load_file "$CLUSTER_DIR/cell/common/accounting"
    expect_gpus_and_nodes
}

test_gpus_and_nodes_on_htcondor() {
    start_cluster condor
    prepare_node /srv/condor
    for kind in idle busy; do
        printf '%s\n' "executable = $INNER_DIR/$kind.sh" "batch_name = gpu-$kind" 'request_gpus = 2' \
            'request_memory = 100' queue |
            cluster exec env -C /tmp runuser -u user05 -- condor_submit - >/dev/null
    done
    watch_jobs load_file "$CLUSTER_DIR/spool/history"
    expect_gpus_and_nodes
}
