# shellcheck shell=bash
# Space and age: scan --sizes, the sizes of listings, large-directory and cold-data.
# shellcheck source=tests/cli/signals_support.sh
source "$ROOT/tests/cli/signals_support.sh"

DAY=86400

# Sparse, preallocated, hard-linked and special files.
make_tree() {
    mkdir -p tree/{a,closed,empty} tree/b/$'new\nline' tree/c{1..6}/d{1..3}
    head -c 1M /dev/urandom >tree/a/data
    ln tree/a/data tree/a/again
    truncate -s 1G tree/a/sparse
    fallocate --keep-size -l 2M tree/a/data
    mkfifo tree/b/fifo
    ln -s ../a tree/b/symlink
    for file in tree/b/$'new\nline'/x tree/closed/x tree/c*/d*/; do echo x >"${file%/}.txt"; done
    sync -f tree
}

sizes() {
    sqlite3 "${1:-jobaudit.db}" 'SELECT size_bytes || char(9) || path FROM largest_directories' | sort
}

# entry TYPE USER GIB DAYS_OLD PATH [DAYS_UNREAD]: a record of find, made at noon. A user is a uid.
entry() {
    local times=$((NOON - $4 * DAY))
    [[ -z ${6:-} ]] || times=$times,$((NOON - $6 * DAY)),$times
    printf '%s %d 1 %d %s 7 1 1 %s\0' "$1" "$2" $(($3 << 21)) "$times" "$5"
}

test_sizes_are_those_of_du() {
    make_tree
    for threads in 1 8; do
        jobaudit scan --quiet --sizes --threads "$threads" tree
        expect_equal "$(sizes)" "$(du -B1 "$PWD/tree" | sort)"
    done
    expect_equal "$(rows directory-owners | cut -d, -f8,9)" "$(du -sB1 tree | cut -f1),0"
    expect_equal "$(rows largest-directories | head -n 1 | cut -d, -f1-5)" \
        "$PWD/tree,$(id -un),$(du -sB1 tree | cut -f1),0,0"
}

test_a_listing_in_any_order_gives_the_sizes_of_du() {
    make_tree
    find "$PWD/tree" -printf '%y %U %s %b %T@ %D %i %n %p\0' >in-order
    find "$PWD/tree" -printf '%y %U %s %b %T@,%A@,%C@ %D %i %n %p\0' | shuf -z >shuffled
    for listing in in-order shuffled; do
        load --db "$listing.db" "$listing"
        expect_equal "$(sizes "$listing.db")" "$(du -B1 "$PWD/tree" | sort)"
    done
    (cd tree && find . -printf '%y %U %s %b %T@ %D %i %n %p\0') | load -
    expect_equal "$(sizes)" "$(cd tree && du -B1 | sort)"
}

test_a_file_linked_from_two_folders_counts_once() {
    make_tree
    ln tree/a/data tree/b/data
    jobaudit scan --quiet --sizes tree
    expect_sql 'SELECT max(size_bytes) FROM largest_directories' "$(du -sB1 tree | cut -f1)"
}

test_shards_add_up_to_the_sizes_of_du() {
    make_tree
    export JOBAUDIT_SCAN_TIME=$NOON
    for shard in 1 2 3; do
        jobaudit scan --quiet --sizes --shard "$shard/3" --listing "$shard.scan" tree
    done
    load 3.scan 1.scan 2>err
    expect_equal "$(sizes)" ''
    load 2.scan 1.scan
    expect_equal "$(sizes)" "$(du -B1 "$PWD/tree" | sort)"
    expect_sql 'SELECT size_bytes FROM directory_owners' "$(du -sB1 tree | cut -f1)"
}

test_sizes_are_opt_in_and_outlast_a_scan_without_them() {
    make_tree
    jobaudit scan --quiet tree
    expect_sql 'SELECT size_bytes FROM directory_owners' NULL
    printf '[site]\nscan_paths = %s\nscan_sizes = yes\n' "$PWD/tree" >conf
    jobaudit run --config conf --quiet
    jobaudit scan --quiet tree
    expect_sql 'SELECT size_bytes FROM directory_owners' "$(du -sB1 tree | cut -f1)"
}

test_only_the_largest_are_kept_and_growth_is_not_guessed() {
    make_tree
    printf '[site]\nscan_keep_largest = 1\n' >conf
    jobaudit scan --config conf --quiet --sizes tree
    head -c 8M /dev/urandom >tree/b/new
    sync tree/b/new
    jobaudit scan --config conf --quiet --sizes tree
    expect_sql "SELECT replace(path, '$PWD/', ''), added_bytes FROM largest_directories ORDER BY 1" \
        "tree|$(du -B1 tree/b/new | cut -f1)"$'\ntree/b|NULL'
}

test_an_unreadable_folder_makes_a_lower_bound() {
    make_tree
    chmod 0 tree/closed
    unprivileged jobaudit scan --quiet --sizes tree
    expect_sql "SELECT replace(path, '$PWD/', '') FROM largest_directories WHERE is_lower_bound
        ORDER BY 1" $'tree\ntree/closed'
    expect_sql 'SELECT max(size_bytes) FROM largest_directories' \
        "$(unprivileged du -sB1 tree 2>/dev/null | cut -f1)"
}

test_a_file_is_cold_by_the_latest_of_its_three_times() {
    mkdir tree
    for file in unused read unpacked; do head -c 64K /dev/urandom >"tree/$file"; done
    touch -d '3 years ago' tree/unpacked
    touch -a -d '100 days' tree/read
    jobaudit scan --quiet --sizes tree
    expect_sql 'SELECT cold_bytes FROM largest_directories' 0
    JOBAUDIT_SCAN_TIME=$(date -d '200 days' +%s) jobaudit scan --quiet --sizes tree
    expect_sql 'SELECT size_bytes - cold_bytes FROM largest_directories' "$(du -B1 tree/read | cut -f1)"
}

test_space_goes_to_the_owner_of_each_file_and_is_aged_by_the_listing() {
    {
        entry f 71002 5 400 /lab/old
        entry f 71002 3 170 /lab/newer
        entry f 71003 2 400 /lab/read 1
        entry d 71001 0 0 /lab
    } >listing
    load listing
    expect_sql 'SELECT user, entries, size_bytes >> 30, cold_bytes >> 30 FROM directory_owners
        ORDER BY 1' $'71001|3|0|0\n71002|0|8|5\n71003|0|2|0'
    printf '[rule cold-data]\ncold_days = 100\n' >conf
    rm jobaudit.db
    load --config conf listing
    expect_sql 'SELECT user, cold_bytes >> 30 FROM largest_directories' '71001|8'
}

test_gpfs_lists_and_old_lfs_listings_give_sizes() {
    cat >list <<'END'
7 1 0  uid=71001 kb=1024 mtime=2024-01-05 10:00:00.000000 atime=2024-01-05 10:00:00.000000 -- /gpfs/lab/x/a
7 1 0  uid=71001 kb=1024 ctime=lately mtime=2024-01-05 10:00:00.000000 atime=2024-01-05 10:00:00.000000 -- /gpfs/lab/x/b
8 1 0  uid=71001 kb=16 nlink=1 mtime=2024-01-05 10:00:00.000000 atime=2026-11-03 10:00:00.000000 -- /gpfs/lab/y/z/c
END
    printf '%s\n' "d 71001 4096 8 $NOON %i %n /lustre/a" "f 71001 10 8 $NOON %i %n /lustre/a/"{1,2} >lfs
    load list lfs
    expect_sql 'SELECT path, size_bytes >> 10, cold_bytes >> 10 FROM largest_directories ORDER BY 1' \
        "$(printf '%s\n' '/gpfs/lab|1040|1024' '/gpfs/lab/x|1024|1024' '/gpfs/lab/y|16|0' \
            '/gpfs/lab/y/z|16|0' '/lustre/a|12|0')"
}

test_large_directory_names_the_folders_that_hold_the_bulk() {
    {
        entry d 0 0 0 /home
        entry f 71001 700 1 /home/a/project/run/out/big
        entry f 71001 300 1 /home/a/project/input/big
        entry f 71001 100 1 /home/a/miniconda3/pkgs/torch/big
        for folder in {1..20}; do entry f 71002 150 1 "/home/b/$folder/big"; done
        entry f 71003 1000 1 /home/c/big
        entry f 71004 30 1 "/home/d/scratch/3f/$(printf 'a%.0s' {1..30})/big"
        entry f 71004 1000 1 /home/d/work/big
    } >listing
    entry f 71004 70 1 "/home/d/scratch/9c/$(printf 'b%.0s' {1..30})/big" >>listing
    load listing
    expect_findings large-directory 'user, severity, path' "$(printf '%s\n' \
        '71001|warning|/home/a/miniconda3/pkgs' '71001|warning|/home/a/project/run/out' \
        '71002|warning|/home/b' '71004|warning|/home/d/scratch' '71004|warning|/home/d/work')"
    expect_text analysis 'is in /home/a/project/run/out (700 GiB), /home/a/project/input (300 GiB).'
    expect_sql "SELECT path FROM findings WHERE fix LIKE '%conda clean%' OR fix LIKE '%nextflow clean%'
        ORDER BY 1" $'/home/a/miniconda3/pkgs\n/home/d/scratch'
    expect_sql "SELECT count(*) FROM findings WHERE fix_script GLOB '*clean*' OR fix GLOB '*rm -*'" 0
}

test_a_share_of_a_small_tree_and_fast_growth_count_too() {
    { entry d 0 0 0 /small; entry f 71001 120 1 /small/a; entry f 71002 90 1 /small/b; } >small
    { entry d 0 0 20 /big; entry f 0 9000 20 /big/r; entry f 71005 800 20 /big/e; } >before
    {
        entry d 0 0 0 /big
        entry f 0 9000 20 /big/r
        entry f 71003 600 0 /big/c
        entry f 71004 150 0 /big/d
        entry f 71005 950 0 /big/e
    } >after
    load small before after
    expect_findings large-directory 'user, severity' \
        $'71001|warning\n71003|warning\n71004|note\nroot|warning'
}

test_cold_data_spares_what_is_read_and_says_when_reads_are_unseen() {
    {
        entry d 0 0 0 /home 0
        entry f 71001 600 400 /home/a/old/big 300
        entry f 71001 300 1 /home/a/new/big 1
        entry f 71002 600 400 /home/b/reference/big 2
        entry f 71003 50 400 /home/c/old/big 300
        entry f 71004 150 400 /home/d/old/big 300
        entry f 71004 800 1 /home/d/new/big 1
    } >with-reads
    { entry d 0 0 0 /lab; entry f 71005 200 400 /lab/e/big; } >without
    load with-reads without
    expect_findings cold-data "user, severity, evidence, path, summary LIKE '%Reads cannot be seen%'" \
        $'71001|warning|measured|/home/a/old|0\n71005|note|estimated|/lab/e|1'
}

test_a_noatime_mount_is_named() {
    printf '%s\n' "jobaudit-scan 1 ${NOON}000000 1/1 /home" 'sizes 180 0 1' 'large 0 root /home' \
        "share $((600 << 30)) $((600 << 30)) user01" end >scan
    load scan
    expect_findings cold-data "user, evidence, summary LIKE '%noatime%'" 'user01|estimated|1'
}

test_a_tree_inside_another_is_not_judged_twice() {
    { entry d 0 0 0 /home; entry f 71001 2000 1 /home/a/big; } >outer
    { entry d 71001 0 0 /home/a; entry f 71001 2000 1 /home/a/big; } >inner
    load outer inner
    expect_findings large-directory user 71001
}

test_a_period_is_judged_by_its_own_scans() {
    slurm_job 1 user01 $((-40 * DAY)) $((-39 * DAY)) n1
    printf '%s\n' "jobaudit-scan 1 ${NOON}000000 1/1 /home" 'sizes 180 1 1' 'large 0 root /home' \
        "share $((2 << 40)) $((2 << 40)) user01" 'crowded 5000 user01 /home/a' end >scan
    load sacct scan
    local rules="rule IN ('large-directory', 'cold-data', 'oversized-directory')"
    local counts="SELECT (SELECT count(*) FROM findings WHERE $rules), count(*) FROM blind_rules WHERE $rules"
    expect_equal "$(rows "$counts" --period 2026-10)" 0,3
    expect_equal "$(rows "$counts" --period 2026-11)" 3,0
    expect_equal "$(rows "$counts" --period 2026-12)" 0,3
    expect_equal "$(rows "$counts")" 3,0
}

test_another_cluster_s_users_are_not_shown() {
    slurm_job 1 user01 0 600 n1
    sge_job 1 0 user02 0 600 n1
    printf '%s\n' "jobaudit-scan 1 ${NOON}000000 1/1 /home" 'sizes 180 1 1' 'large 0 root /home' \
        "share $((2 << 40)) $((2 << 40)) user0"{1,2} 'crowded 5000 user01 /home/a' end >scan
    load --cluster east sacct
    load --cluster west accounting
    load scan
    expect_equal "$(rows 'SELECT user FROM findings WHERE path NOT NULL UNION SELECT user FROM storage_owners
        UNION SELECT user FROM storage_crowded' --cluster west)" user02
}

test_growth_gives_the_day_when_the_file_system_is_full() {
    for day in 0 5 10; do
        printf '%s\n' "jobaudit-scan 1 $((NOON + day * DAY))000000 1/1 /home" \
            "system 1000000 $((300000 - day * 10000))" 'sizes 180 1 1' 'large 0 root /home' \
            'share 100 0 user01' end
    done >scans
    load scans
    expect_equal "$(rows "SELECT growth_bytes_per_day, (full_time - $NOON + 1) / $DAY FROM storage_trees")" 10000,30
    expect_equal "$(rows 'SELECT count(*), count(full_time) FROM storage_trees' --period 2026-11-08)" 1,0
}

test_a_report_s_own_folder_is_not_crowded() {
    mkdir -p tree/report/{.jobaudit,users,data} tree/other/users
    touch tree/report/.jobaudit/files tree/{report/users,report/data,other/users}/{1..500}
    jobaudit scan --quiet tree
    find "$PWD/tree" -print0 | load --db listed.db -
    for database in jobaudit.db listed.db; do
        expect_equal "$(sqlite3 "$database" "SELECT replace(path, '$PWD/tree/', '')
            FROM crowded_directories ORDER BY 1")" $'other/users\nreport/data'
    done
}

test_what_the_scan_before_could_not_read_is_not_growth() {
    printf '%s\n' "jobaudit-scan 1 ${NOON}000000 1/1 /home" 'sizes 180 1 1' 'large 0 root /home' \
        "share $((9 << 40)) 0 root" 'gap denied /home/a' end \
        "jobaudit-scan 1 $((NOON + DAY))000000 1/1 /home" 'sizes 180 1 1' 'large 0 root /home' \
        "share $((9 << 40)) 0 root" "share $((600 << 30)) 0 user01" \
        'large 0 user01 /home/a' "share $((600 << 30)) 0 user01" end >scans
    load scans
    expect_findings large-directory user root
}

test_each_stat_waits_for_its_turn() {
    mkdir tree
    touch tree/{1..100}
    expect_status 0 timeout 60 jobaudit scan --rate 2 tree
    expect_status 124 timeout 1 jobaudit scan --sizes --rate 2 tree
}

test_general_advice_is_only_for_what_lies_outside_the_caches() {
    {
        entry d 0 0 0 /home 0
        entry f 71001 1200 400 /home/a/.cache/pip/big 400
        entry f 71001 20 400 /home/a/notes/big 400
        entry f 71002 3000 400 /home/b/.cache/pip/big 400
        entry f 71002 200 400 /home/b/thesis/big 400
        entry f 71003 480 400 /home/c/.apptainer/cache/big 400
        entry f 71003 30 400 /home/c/old/big 400
    } >listing
    load listing
    local both=$'/home/a/.cache/pip\n/home/b/.cache/pip\n/home/b/thesis'
    jobaudit analyze --period 2026-11 >analysis
    expect_sql "SELECT path FROM findings WHERE rule = 'large-directory' ORDER BY 1" "$both"
    expect_sql "SELECT path FROM findings WHERE rule = 'cold-data' AND severity = 'warning' ORDER BY 1" \
        "$both"$'\n/home/c/.apptainer/cache\n/home/c/old'
}
