# shellcheck shell=bash source=tests/cli/signals_support.sh
source "$ROOT/tests/cli/signals_support.sh"

moment() {
    date -u -d "@$1" +%FT%T
}

# The capture is of a real client, whose server counted the same operations.
expect_every_phase_is_true() {
    local phase mount read write ops meta start end job_users wanted last=
    while IFS=$'\t' read -r phase _ mount _ read write ops meta start end _ _ _ job_users _; do
        [[ $phase == "$last" ]] || rows nfs-load --period "$(moment "$start")..$(moment "$end")" >phase
        last=$phase
        case $job_users in
        -) wanted=' unattributed' ;;
        *,*) wanted='user05 shared,user05 sole,user06 shared,user06 sole' ;;
        *) wanted="$job_users sole" ;;
        esac
        ((ops > 0)) || wanted=
        expect_equal "$phase $(awk -F, -v mount="$mount" '
            $2 == mount { read += $4; write += $5; ops += $6; meta += $7 }
            END { printf "%d %d %d %d", read, write, ops, meta }' phase)" "$phase $read $write $ops $meta"
        expect_equal "$phase $(grep ",$mount," phase | cut -d, -f1,3 | tr , ' ' | sort | paste -sd,)" \
            "$phase $wanted"
    done < <(tail -n +2 "$SIGNALS/truth.tsv")
    expect_equal "$last" idle_end
}

test_every_phase_of_the_capture() {
    load "$SIGNALS/jobs.sacct" "$SIGNALS/snapshots.txt.gz"
    expect_every_phase_is_true
}

test_every_phase_without_mountinfo_and_out_of_order() {
    gzip -dc "$SIGNALS/snapshots.txt.gz" | grep -v ' - nfs' |
        awk '/^#/ { file = "part" count++ % 3 } { print >file }'
    load part2 part0 "$SIGNALS/jobs.sacct" part1
    expect_every_phase_is_true
}

test_the_capture_warns_nobody() {
    load "$SIGNALS/jobs.sacct" "$SIGNALS/snapshots.txt.gz"
    PERIOD=all expect_findings nfs-heavy 'user, severity' \
        $'user01|note\nuser03|note\nuser05|note\nuser07|note\nuser08|note'
}

test_host_lists_and_full_names_match() {
    slurm_job 1 user01 0 600 'node[08-09]'
    for host in node08.cluster.test NODE09 node10; do
        nfs_snapshot 0 $host 100
        nfs_snapshot 600 $host 400 2
    done >counters
    load sacct counters
    expect_equal "$(rows nfs-load --period 2026-11)" \
        $'user01,/home,sole,0,4194304,604,600\n,/home,unattributed,0,2097152,302,300'
    expect_equal "$(rows nfs-load --period 2026-11 --node node09)" 'user01,/home,sole,0,2097152,302,300'
    expect_equal "$(rows nfs-classes --period 2026-11)" \
        $'/home,sole,4194304,66.7,600,66.7\n/home,unattributed,2097152,33.3,300,33.3'
}

test_shared_load_is_split_by_core_seconds_whoever_is_selected() {
    slurm_job 1 user01 0 600 node1
    slurm_job 2 user02 400 9000 node1
    { nfs_snapshot 0 node1 0; nfs_snapshot 600 node1 800; } >counters
    load sacct counters
    expect_equal "$(rows nfs-load)" $'user01,/home,shared,0,0,600,600\nuser02,/home,shared,0,0,200,200'
    expect_equal "$(rows nfs-load --user user01)" 'user01,/home,shared,0,0,600,600'
}

test_a_reboot_or_a_new_mount_counts_from_zero() {
    {
        nfs_snapshot 0 node1 5000
        BOOT=second MOUNTED=200 nfs_snapshot 300 node1 70
        BOOT=second MOUNTED=500 nfs_snapshot 600 node1 900
        BOOT=second MOUNTED=502 nfs_snapshot 900 node1 903
    } >counters
    load counters
    expect_equal "$(rows nfs-load)" ',/home,unattributed,0,0,973,973'
}

test_an_interval_across_midnight_is_divided_between_the_days() {
    { nfs_snapshot 43100 node1 0; nfs_snapshot 43500 node1 400; } >counters
    load counters
    expect_equal "$(rows nfs-load --period 2026-11-03)" ',/home,unattributed,0,0,100,100'
    expect_equal "$(rows nfs-load --period 2026-11-04)" ',/home,unattributed,0,0,300,300'
}

test_a_short_job_in_a_long_interval_gets_no_load() {
    slurm_job 1 user01 0 60 node1
    { nfs_snapshot 0 node1 0; nfs_snapshot 7200 node1 400; } >counters
    load sacct counters
    expect_equal "$(rows nfs-load --period 2026-11)" ',/home,unattributed,0,0,400,400'
}

test_nodes_of_one_name_in_two_clusters() {
    slurm_job 1 user01 0 600 node1
    sge_job 1 0 user02 0 600 node1
    { nfs_snapshot 0 node1 0; nfs_snapshot 600 node1 800; } >counters
    load --cluster east sacct counters
    load --cluster west accounting
    expect_equal "$(rows nfs-load)" 'user01,/home,sole,0,0,800,800'
}

test_load_that_both_sides_saw_counts_once() {
    slurm_job 1 user01 0 600 node1
    { nfs_snapshot 0 node1 0; nfs_snapshot 600 node1 800; } >counters
    user_load 0 600 user01 810 810 0 >table
    load sacct counters table
    expect_equal "$(rows nfs-load)" 'user01,/home,sole,0,0,810,810'
}

test_who_was_running_at_five_past_two_yesterday() {
    local day
    day=$(date -u -d yesterday +%F)
    NOON=$(date -u -d "$day 12:00" +%s)
    local slow=7500
    slurm_job 1 user01 0 90000 node1
    for id in 2 3 4; do slurm_job $id user02 $((slow + id)) 9000 node2; done
    slurm_job 5 user03 0 $slow node3
    slurm_job 6 user04 $((slow + 60)) 9000 node3
    { nfs_snapshot $slow node1 0; nfs_snapshot $((slow + 300)) node1 50000 10; } >counters
    load sacct counters
    expect_equal "$(rows who-was-running --period "${day}T14:05")" \
        $'user02,3,3,3,,,,\nuser01,1,1,0,10000,0,2097152,measured'
}

test_two_exports_whose_counters_meet_stay_two() {
    two_mounts() {
        nfs_snapshot "$1" node1 "$2"
        nfs_snapshot "$1" node1 "$3" 0 /data | tail -n +3 | sed 's,:/export,:/other,'
    }
    { two_mounts 0 90000 1000; two_mounts 300 100000 100010; two_mounts 600 100500 300000; } >counters
    load counters
    expect_equal "$(rows nfs-load | cut -d, -f2,7)" $'/data,299000\n/home,10500'
}
