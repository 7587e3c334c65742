# shellcheck shell=bash
# shellcheck source=tests/live/loop.sh
source "$ROOT/tests/live/loop.sh"

as_user() {
    SGE_USER=$1 cluster exec "${@:2}"
}

# h_vmem kills, but it caps address space, so no smaller one is advised from a resident peak.
request() {
    local resource=h_vmem
    if (($2 > 1000)); then resource=h_rss; fi
    echo "#\$ -l $resource=$2M,h_rt=600"
}

submit() {
    cat "$2.request" "$2.work" | as_user "$1" qsub -terse -S /bin/sh -N "$2" ${3:+-h}
}

release() {
    as_user "$1" qrls "$2"
}

is_idle() {
    [[ -z $(cluster exec qstat -u '*') ]]
}

load_records() {
    jobaudit ingest --quiet "$CLUSTER_DIR/cell/common/accounting"
}

test_the_fixes_work_on_grid_engine() {
    start_cluster sge
    close_the_loop
    # qalter -l replaces the whole list.
    expect_sql "SELECT DISTINCT wall_req_s FROM jobs" 600
}
