# shellcheck shell=bash
# Counting directories: the walker, listings, shards, and oversized-directory.
# shellcheck source=tests/cli/signals_support.sh
source "$ROOT/tests/cli/signals_support.sh"

PRINTF='%y %U %s %b %T@ %D %i %n %p'

# fill DIRECTORY COUNT
fill() {
    mkdir -p "$1"
    (cd "$1" && seq "$2" | xargs touch)
}

# A tree with two crowded directories, odd names and links.
make_tree() {
    fill tree/ann/big 1200
    fill tree/bob/$'new\nline \xff <b>' 600
    fill tree/bob/small 3
    mkdir -p tree/empty tree/c{1..20}/d{1..3}
    ln -s ../ann tree/bob/link
    ln -s .. tree/ann/loop
}

# counts [DATABASE]
counts() {
    sqlite3 "${1:-jobaudit.db}" "SELECT directories, entries FROM scans WHERE is_latest;
        SELECT hex(path), entries FROM crowded_directories ORDER BY path"
}

test_the_counts_are_those_of_find() {
    make_tree
    for threads in 1 8; do
        expect_status 0 jobaudit scan --threads "$threads" tree
        expect_sql "SELECT directories, entries FROM scans WHERE is_latest" \
            "$(find tree -type d -printf x | wc -c)|$(find tree -mindepth 1 -printf x | wc -c)"
        expect_sql "SELECT entries FROM crowded_directories ORDER BY 1" $'600\n1200'
    done
}

test_a_tree_deeper_than_any_path_is_walked() {
    local name
    name=$(printf 'd%.0s' {1..200})
    mkdir tree
    (
        cd tree || exit
        for _ in {1..60}; do mkdir "$name" && cd "$name" || exit; done
        seq 700 | xargs touch
    )
    expect_status 0 jobaudit scan tree
    expect_sql "SELECT directories, entries, unknown_directories FROM scans" '61|760|0'
    expect_sql "SELECT entries, length(path) > 12000 FROM crowded_directories" '700|1'
}

test_an_unreadable_directory_is_unknown_and_stays_a_finding() {
    make_tree
    jobaudit scan --quiet tree
    chmod 0 tree/ann/big
    expect_status 0 unprivileged jobaudit scan tree
    expect_text err 'ann/big: its size is unknown'
    expect_sql "SELECT path FROM unknown_directories" "$PWD/tree/ann/big"
    expect_sql "SELECT max(entries) FROM crowded_directories" 1200
}

test_a_missing_root_fails_and_the_others_are_scanned() {
    make_tree
    expect_status 1 jobaudit scan nowhere tree
    expect_text err nowhere
    expect_sql "SELECT root FROM scans" "$PWD/tree"
}

test_snapshots_are_left_out() {
    fill tree/.snapshot/daily 600
    jobaudit scan --quiet tree
    expect_sql "SELECT count(*) FROM crowded_directories" 0
}

test_a_later_scan_shows_growth_and_clears() {
    make_tree
    jobaudit scan --quiet tree
    fill tree/ann/big 1500
    rm -r tree/bob/new*
    jobaudit scan --quiet tree
    expect_sql "SELECT entries, added_entries FROM crowded_directories" '1500|300'
    expect_sql "SELECT entries FROM cleared_directories" 600
    jobaudit scan --quiet tree/bob
    expect_sql "SELECT entries FROM crowded_directories" 1500
}

test_shards_add_up_to_one_scan_in_any_order() {
    make_tree
    jobaudit scan --quiet --db whole.db tree
    export JOBAUDIT_SCAN_TIME=$NOON
    for shard in 1 2 3; do jobaudit scan --quiet --shard "$shard/3" --listing "$shard.scan" tree; done
    [[ ! -e jobaudit.db ]] || fail "a listing needs no database"
    jobaudit ingest 3.scan 1.scan >out 2>err
    expect_text err 'shard 2'
    load 2.scan 1.scan 2>err
    expect_equal "$(cat err)" ''
    expect_equal "$(counts)" "$(counts whole.db)"
}

test_a_cut_listing_is_refused() {
    make_tree
    jobaudit scan --quiet --listing whole.scan tree
    head -n -1 whole.scan >cut.scan
    expect_status 1 jobaudit ingest cut.scan
    expect_sql "SELECT count(*) FROM scans" 0
}

test_listings_of_find_give_the_counts_of_a_scan() {
    make_tree
    jobaudit scan --quiet --db whole.db tree
    find "$PWD/tree" -printf "$PRINTF\0" >before
    find "$PWD/tree" -depth -printf "$PRINTF\0" | gzip >after.gz
    for listing in before after.gz; do
        rm -f jobaudit.db
        load "$listing"
        load --reread "$listing"
        expect_equal "$(counts)" "$(counts whole.db)"
        expect_sql "SELECT count(*) FROM scans" 1
    done
    rm jobaudit.db
    find "$PWD/tree" -print0 | load -
    expect_equal "$(counts | tail -n +2)" "$(counts whole.db | tail -n +2)"
    find "$PWD/tree" >plain
    expect_status 1 jobaudit ingest plain
    expect_text err -print0
}

test_a_gpfs_list_is_counted() {
    {
        echo '7 1 0  uid=71001 mode=drwxr-xr-x -- /gpfs/lab/out'
        seq 1100 | sed 's,.*,& 1 0  uid=71002 mode=-rw-r--r-- -- /gpfs/lab/out/a -- &,'
    } >list
    load list
    expect_sql "SELECT path, user, entries FROM crowded_directories" '/gpfs/lab/out|71001|1100'
}

test_oversized_directory_goes_to_its_owner() {
    fill tree/limit 1000
    fill tree/over 1001
    fill tree/vast 10001
    fill tree/lib/site-packages 2000
    JOBAUDIT_SCAN_TIME=$NOON jobaudit scan --quiet tree
    expect_findings oversized-directory "user, replace(path, '$PWD/tree/', ''), severity" \
        "$(printf '%s\n' 'lib/site-packages|note' 'over|warning' 'vast|critical' |
            sed "s/^/$(id -un)|/")"
    rm -r tree/{over,vast,lib}
    JOBAUDIT_SCAN_TIME=$((NOON + 60)) jobaudit scan --quiet tree
    expect_findings oversized-directory path ''
}

test_bad_options_are_wrong_usage() {
    mkdir tree
    for option in --shard=0/2 --shard=3/2 --shard=x --threads=0 --rate=-1; do
        expect_status 2 jobaudit scan "$option" tree
    done
}
