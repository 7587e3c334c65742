# shellcheck shell=bash
# Signals, scans and inventories that are dated in the future.
# shellcheck source=tests/cli/signals_support.sh
source "$ROOT/tests/cli/signals_support.sh"

# make_inputs TIME: one record of each kind, in the folder of that name.
make_inputs() {
    mkdir "$1"
    NOON=$1 nfs_snapshot 0 "n$1" 5 >"$1/nfs"
    printf '%s\n' "# $1 login1" '77 1005 0 86400 900000 12000 170000 1 R python' >"$1/ps"
    printf '%s\n' "# $1 g1" 'gpu 0, GPU-00000000, 90 %, 35200 MiB' end >"$1/gpu"
    printf '%s\n' "# $1 mds1" "mdt.fs$1-MDT0000.job_stats=" 'job_stats:' '- job_id: 100' \
        "  snapshot_time: $1" '  open: { samples: 3, unit: reqs }' >"$1/lustre"
    printf '%s\n' "# inventory $1 demo" \
        "NodeName=n$1 Arch=x86_64 CPUAlloc=0 CPUTot=32 RealMemory=1024 State=IDLE Partitions=main" >"$1/nodes"
    printf '%s\n' "sdiag output at Sun Nov 01 00:00:00 2026 ($1)" '' 'Remote Procedure Call statistics by user' \
        $'\tann ( 1001) count:120 ave_time:800 total_time:96000' '' 'Pending RPC statistics' >"$1/sdiag"
    echo "ModuleUsageTracking: user=ann module=git/2 path=/a host=login1 time=$1.000000" >"$1/lmod"
    printf '%s\n' start,end,user,filesystem,ops "$NOON,$(($1 + 1)),ann,/home,5" >"$1/table"
    mkdir -p tree
    jobaudit scan --quiet --sizes --listing "$1/scan" tree
    sed -i -E "1s/ [0-9]{16} / ${1}000000 /" "$1/scan"
}

# Every stored fact, without the ledgers.
facts() {
    sqlite3 "$1" .dump | sed -E '/^INSERT/!d; /^INSERT INTO (loads|inputs|rejects|tree_scans|sized_paths) /d'
    sqlite3 "$1" 'SELECT time_us FROM tree_scans'
}

test_a_load_rejects_every_kind() {
    make_inputs 4000000000
    for file in 4000000000/*; do
        expect_status 3 jobaudit ingest --format json "$file"
        expect_equal "$file $(jq -r '.[] | "\(.loaded) \(.rejected)"' out)" "$file 0 1"
    done
    expect_sql "SELECT count(*) FROM rejects WHERE reason LIKE '%dated in the future%'" 9
    expect_equal "$(facts jobaudit.db)" ''
}

test_a_clock_that_is_a_day_fast_is_borne() {
    local time=$(($(date +%s) + 86400))
    make_inputs "$time"
    load "$time"/*
    jobaudit status >/dev/null
    expect_sql 'SELECT count(*) FROM rejects' 0
}

test_those_that_are_stored_become_rejects() {
    local later=$((NOON + 2 * 86400)) by=$((30000 * 86400))
    make_inputs "$NOON"
    make_inputs "$later"
    load --db sound.db "$NOON"/*
    load "$NOON"/*
    load "$later"/*
    while read -r table column unit; do
        echo "UPDATE $table SET $column = $column + $by $unit WHERE $column >= $later $unit;"
    done <<END | sqlite3 jobaudit.db
nfs_days day /86400
process_names day /86400
process_samples time
nfs_user_loads end_time
scheduler_requests time
lustre_listings time
lustre_samples active_time
gpu_spans first_time
gpu_spans last_time
inventories time
module_loads time_us *1000000
tree_scans time_us *1000000
$(printf '%s scan *1000000\n' scan_{shards,owners,subtrees,holdings})
END
    cp jobaudit.db set-back.db
    load "$NOON"/nodes
    expect_equal "$(rows rejects | grep -c 'dated in the future')" 10
    diff <(facts sound.db) <(facts jobaudit.db) >&2

    # They were sound when they were loaded, so it is today's clock that is wrong.
    sqlite3 set-back.db "UPDATE loads SET time = $later + $by"
    load --db set-back.db "$NOON"/nodes
    expect_equal "$(rows rejects --db set-back.db)" ''
}
