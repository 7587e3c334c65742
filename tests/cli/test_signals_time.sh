# shellcheck shell=bash
# Signals over time: peaks, how much the collectors cover, and the roll-up of old samples.
# shellcheck source=tests/cli/signals_support.sh
source "$ROOT/tests/cli/signals_support.sh"

DAY=86400

# node_day HOST [FROM UNTIL META_OPS]...: a snapshot every five minutes of 3 November, with 30
# operations in each step but for the storms given.
node_day() {
    local host=$1 time total=0 storm storms=("${@:2}")
    for ((time = -43200; time < 43200; time += 300)); do
        ((total += 30))
        for ((storm = 0; storm < ${#storms[@]}; storm += 3)); do
            if ((time > storms[storm] && time <= storms[storm + 1])); then ((total += storms[storm + 2])); fi
        done
        nfs_snapshot "$time" "$host" "$total"
    done
}

test_a_peak_names_whose_load_it_was_and_who_else_ran() {
    slurm_job 1 user01 7200 9000 n1
    slurm_job 2 user02 0 20000 n2
    slurm_job 3 user03 0 20000 n2
    slurm_job 4 user04 7000 8000 n3
    slurm_job 5 user05 0 600 n4
    { node_day n1 7500 7800 269970; node_day n2 7500 7800 29970; } >counters
    load sacct counters
    expect_equal "$(rows nfs-peaks --period 2026-11-03)" "$(printf '%s\n' user01,90,measured,1 \
        user0{2,3},5,estimated,1 user04,,estimated,1 |
        sed "s/^/filer,operations,$((NOON + 7500)),$((NOON + 7800)),1000,0.2,/")"
    expect_equal "$(rows 'SELECT round(total(per_s * (end_time - start_time))) FROM server_load')" \
        "$(rows 'SELECT sum(meta_ops) FROM nfs_load')"
    expect_equal "$(rows nfs-coverage --period 2026-11)" nfs,2,4,1,1
    expect_equal "$(rows "SELECT reason FROM blind_rules WHERE rule = 'nfs-heavy'")" \
        'the NFS snapshots cover only 2 of 4 nodes'
}

test_users_of_shared_nodes_are_suspects_for_the_admin() {
    slurm_job 1 user01 0 600 n1
    slurm_job 2 user02 0 600 n1
    { nfs_snapshot 0 n1 0; nfs_snapshot 600 n1 800000; } >counters
    load sacct counters
    expect_equal "$(rows 'SELECT user, meta_ops FROM server_suspects')" $'user01,400000\nuser02,400000'
}

test_another_cluster_s_nodes_and_users_are_not_shown() {
    slurm_job 1 user01 0 300 east1
    sge_job 1 0 user02 0 600 west1
    for time in 0 300 600; do nfs_snapshot "$time" east1 "$time"; done >counters
    for time in 0 900; do ps_snapshot "$time" "11 71001 $((time + 1)) $((time * 4)) 100 R"; done >processes
    { sdiag_snapshot 0 0 user01:0; sdiag_snapshot 600 90000 user01:90000; } >sdiag
    load sacct accounting counters processes sdiag
    local shown="SELECT user FROM findings WHERE rule IN ('login-node-use', 'scheduler-polling')
        UNION ALL SELECT class FROM selected_nfs_load UNION ALL SELECT DISTINCT server FROM server_load"
    expect_equal "$(rows "$shown" --cluster sge)" ''
    expect_equal "$(rows "$shown" --cluster slurm | sort | xargs)" 'filer sole unattributed user01 user01'
}

test_a_collector_that_stops_is_blind_and_judges_nobody() {
    local day rules="rule IN ('nfs-heavy', 'login-node-use', 'scheduler-polling', 'module-churn')"
    for day in {0..9}; do
        for job in {10..19}; do slurm_job "1$day$job" user01 $((day * DAY)) $((day * DAY + 600)) n1; done
    done
    collect() {
        for day in "$@"; do
            { nfs_snapshot $((day * DAY)) n1 "${day}0"; nfs_snapshot $((day * DAY + 600)) n1 "${day}5"; } >>counters
            ps_snapshot $((day * DAY)) '11 71001 9 0 1 vim' >>processes
            sdiag_snapshot $((day * DAY)) "$day" "user01:$day" >>sdiag
            module_load $((day * DAY)) user01 login1 gcc/12 >>lmod
        done
        load sacct counters processes sdiag lmod
    }
    local counts="SELECT count(*), (SELECT count(*) FROM rule_totals WHERE $rules) FROM blind_rules WHERE $rules"
    collect {0..4}
    expect_equal "$(rows "$counts" --period 2026-11)" 4,0
    expect_equal "$(rows "SELECT DISTINCT substr(reason, -21) FROM blind_rules WHERE $rules" \
        --period 2026-11-09..2026-11-12)" 'stopped on 2026-11-07'
    collect {5..9}
    expect_equal "$(rows "$counts" --period 2026-11)" 0,4
}

test_the_roll_up_keeps_totals_and_findings_and_counts_nothing_twice() {
    for node in 1 2 3; do
        slurm_job "1$node" user01 600 2400 "n$node"
        slurm_job "2$node" user02 2400 3000 "n$node"
        node_day "n$node" 600 2400 200000 3000 3300 90000
        BOOT=second MOUNTED=$((5 * DAY)) nfs_snapshot $((5 * DAY + 300)) "n$node" 0
    done >counters
    printf '[site]\nraw_sample_days = 99\n' >conf
    load --config conf --db raw.db sacct counters
    load sacct counters
    expect_sql 'SELECT max(length(samples)) < 500, max(snapshots) FROM nfs_days' '1|288'
    local findings="SELECT user, severity, summary FROM findings WHERE rule = 'nfs-heavy'"
    for _ in loaded reloaded; do
        expect_equal "$(rows nfs-load --period 2026-11)" "$(rows nfs-load --period 2026-11 --db raw.db)"
        expect_equal "$(rows "$findings")" "$(rows "$findings" --db raw.db)"
        { echo && cat counters; } >again
        jobaudit ingest --reread --format csv again >out
        expect_text out 'mountstats,0,0,867,0'
    done
    expect_findings nfs-heavy "user, severity, example_jobs GLOB '1[123] 1[123] 1[123]'" 'user01|warning|1'
    expect_text analysis 'from 2026-11-03 12:10 to 2026-11-03 12:40 on n'
    expect_sql 'SELECT max(length(samples)) < 500, max(snapshots) FROM nfs_days' '1|288'
}

test_thinned_processes_give_the_same_finding() {
    local time busy
    for ((time = 0; time <= 7200; time += 300)); do
        busy=$((time < 1500 ? 0 : time > 5100 ? 3600 : time - 1500))
        ps_snapshot "$time" "11 71001 $((time + 900)) $((100 + busy * 64 / 10)) 9000 R"
    done >processes
    ps_snapshot $((5 * DAY)) '12 71002 9 0 1 vim' >>processes
    slurm_job 1 user01 0 600 n1
    printf '[rule login-node-use]\nmax_gib = 100\n' >conf
    load sacct processes
    expect_sql 'SELECT count(*) FROM process_samples' 5
    expect_findings login-node-use 'summary, advised_cores, advised_mem_bytes >> 30, advised_wall_s' \
        'Your program "R" ran on the login node login1 for 1 h, using up to 6.4 cores, between 2026-11-03 12:25 and 2026-11-03 13:25.|7|11|7200' \
        --config conf
    gzip -k processes
    expect_counts processes.gz 'ps 0 0 26 0'
}

test_rolled_up_module_loads_give_the_same_finding() {
    for task in {1..100}; do
        sge_job 1 "$task" user01 0 600 "n$task"
        for module in gcc/12 R/4 zlib/1; do module_load 2 user01 "n$task" "$module"; done
    done >lmod
    module_load $((5 * DAY)) user02 login1 gcc/12 >>lmod
    load accounting lmod
    gzip -k lmod
    expect_counts lmod.gz 'lmod 0 0 301 0'
    expect_sql 'SELECT count(*) FROM module_loads' 101
    expect_findings module-churn "jobs, summary LIKE '%R/4 and 2 other modules%', example_jobs LIKE '1.%'" '100|1|1'
}

test_long_preambles_hide_no_format() {
    {
        echo "# $NOON login1"
        seq -f 'uid %g someone' 1000 1250
        echo '11 1 1000 900 800 5000 9999 1 R make'
    } >processes
    expect_counts processes 'ps 1 0 0 0'
    for lines in 250 5000; do
        seq -f 'Nov  3 11:00:00 n1 sshd[%g]: session opened' "$lines" >"syslog$lines"
        module_load "$lines" user01 n1 gcc/12 >>"syslog$lines"
        expect_counts "syslog$lines" 'lmod 1 0 0 0'
    done
}

test_sdiag_s_limit_of_users_is_said() {
    slurm_job 1 user01 0 600 n1
    { sdiag_snapshot 0 1 user{1..200}:1; sdiag_snapshot 600 1 user{1..200}:1; } >sdiag
    load sacct sdiag
    rows "SELECT cure FROM blind_rules WHERE rule = 'scheduler-polling'" >cure
    expect_text cure 'sdiag --reset'
}

test_pruning_removes_samples_and_scans_by_user_and_by_date() {
    slurm_job 1 user01 0 600 n1
    ps_snapshot 0 '11 71001 900 800 5000 R' >processes
    sdiag_snapshot 0 9 user01:5 >sdiag
    { module_load 0 user01 n1 gcc/12; module_load $((5 * DAY)) user02 n1 gcc/12; } >lmod
    user_load 0 60 user01 9 8 7 >table
    nfs_snapshot 0 n1 5 0 /home/user01 >counters
    printf '%s\n' "jobaudit-scan 1 ${NOON}000000 1/1 /home" 'sizes 180 1 1' 'large 0 root /home' \
        'share 700 0 user01' 'share 300 0 user02' 'large 0 user01 /home/x' 'share 500 0 user01' \
        'large 0 user02 /home/x/y' 'share 1 0 user02' 'large 0 root /home/user01' 'share 200 0 user01' \
        'crowded 900 user01 /home/x' 'gap denied /home/user01/z' 'owner 2 900 user01' end >scan
    load sacct processes sdiag lmod table counters scan
    jobaudit prune --quiet --user user01
    load --reread processes sdiag lmod table counters scan
    expect_no_text jobaudit.db user01
    expect_sql 'SELECT path FROM largest_directories' /home
    expect_sql 'SELECT user, size_bytes FROM directory_owners ORDER BY 1' $'NULL|700\nuser02|300'
    jobaudit prune --quiet --before 2026-12-01
    expect_sql 'SELECT count(*) FROM (SELECT 1 FROM sized_paths UNION ALL SELECT 1 FROM scan_holdings
        UNION ALL SELECT 1 FROM module_sets UNION ALL SELECT 1 FROM module_days)' 0
}
