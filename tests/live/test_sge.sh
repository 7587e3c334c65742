# shellcheck shell=bash
# shellcheck source=tests/live/loop.sh
source "$ROOT/tests/live/loop.sh"

as_user() {
    SGE_USER=$1 cluster exec "${@:2}"
}

directives() {
    printf '#$ %s\n' "$@"
}

mend() {
    grep -vEf <(removals "$1" | sed 's/.*/^#\\$ &[ =]/') "$1.head" || true
    cat "$1.script"
}

submit() {
    cat "$2.head" "$2.work" | as_user "$1" qsub -terse -S /bin/sh -N "$2" ${3:+-h} | cut -d . -f 1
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

# h_vmem kills, but it caps address space, so no smaller one is advised from a resident peak.
test_the_fixes_work_on_grid_engine() {
    local killed=memory-under-requested limit='-l h_rt=600'
    start_cluster sge
    script serial $killed "$(hold 60 2)" '-l h_vmem=110M' "$limit"
    script oversized memory-over-requested "$(hold 100)" '-l h_rss=16000M' "$limit"
    script grow-serial more-cores "$(hold 1)" '-l h_vmem=400M' "$limit"
    script parallel $killed "$(hold 60 4)" '-pe shared 4' '-l h_vmem=55M' "$limit"
    script wide too-many-cores "$(hold 1)" '-pe shared 8' '-l h_vmem=100M' '-l h_rss=50M' "$limit"
    script array $killed "$(hold 60 2)" '-t 1-2' '-l h_vmem=110M' "$limit"
    script slow time-exceeded "$(hold 1)" '-l h_rt=6'
    script in-test test-queue-production "$(hold 1)" '-q test.q' "$limit"
    close_the_loop "${SCRIPTS[@]}"
}
