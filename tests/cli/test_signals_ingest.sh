# shellcheck shell=bash source=tests/cli/signals_support.sh
source "$ROOT/tests/cli/signals_support.sh"

test_snapshots_load_once_in_any_form() {
    gzip -dc "$SIGNALS/snapshots.txt.gz" >whole
    # Six of the 170 share their second with another.
    expect_counts whole 'mountstats 164 0 6 0'
    { echo '[root@node01 ~]# cat counters'; sed 's/$/\r/' whole; } >pasted
    expect_counts pasted 'mountstats 0 0 170 0'
}

test_interleaved_snapshots_are_rejected_and_the_rest_load() {
    expect_counts "$SIGNALS/concurrent-appends.txt.gz" 'mountstats 2 0 6 22' 3
    expect_text err 'two writers append'
    expect_sql 'SELECT first_time, last_time FROM nfs_days' '1798220538|1798220539'
}

test_output_that_may_be_another_hosts_is_rejected() {
    {
        nfs_snapshot 0 node1 5 | head -n 1
        nfs_snapshot 0 node2 5
        nfs_snapshot 1 node3 5
        nfs_snapshot 300 node3 5
    } >counters
    expect_counts counters 'mountstats 1 0 0 3' 3
    expect_sql 'SELECT host, first_time % 3600 FROM nfs_days' 'node3|300'
}

test_an_export_mounted_with_other_options_has_its_own_counters() {
    load "$SIGNALS/separate-superblocks.txt.gz"
    expect_sql 'SELECT path FROM nfs_mounts ORDER BY path' $'/home\n/mnt/bind\n/mnt/home2\n/project'
}

test_a_damaged_snapshot_is_rejected_with_its_line() {
    { nfs_snapshot 0 node1 5; nfs_snapshot 300 node1 5x; nfs_snapshot 600 node1 9; } >counters
    expect_counts counters 'mountstats 2 0 0 1' 3
    expect_text err 'line 16: "GETATTR: 5x'
    expect_status 0 jobaudit ingest counters
}

test_a_time_counter_past_63_bits_does_no_harm() {
    nfs_snapshot 0 node1 5 | sed 's/GETATTR: 5 0 0 0 0 0/GETATTR: 5 0 0 0 0 18446743919241604546/' >./big
    expect_counts big 'mountstats 1 0 0 0'
}

# Wherever a writer has got to, a later load of the grown file ends like one load of all of it.
expect_growth_is_harmless() {
    local file=$1 sql=$2 size cut wanted
    load --db whole.db "$file"
    wanted=$(sqlite3 -nullvalue NULL whole.db "$sql")
    [[ -n $wanted ]]
    size=$(wc -c <"$file")
    for ((cut = size / 2; cut < size; cut += 17)); do
        head -c "$cut" "$file" >growing
        expect_status 0 load growing
    done
    cat "$file" >growing
    load growing
    expect_sql "$sql" "$wanted"
    rm ./*.db
}

test_growing_files_lose_and_double_nothing() {
    { nfs_snapshot 0 node1 500 7; nfs_snapshot 300 node1 12345 77; } >counters
    expect_growth_is_harmless counters 'SELECT host, snapshots, hex(samples) FROM nfs_days'
    for time in 0 300 600; do
        ps_snapshot $time "7 71001 $((time + 900)) $((time + 800)) 5000 a_long_name" \
            "$((time + 8)) 7100$((time / 300 + 2)) 900 800 5000 another_long_name"
    done >processes
    expect_growth_is_harmless processes 'SELECT * FROM process_samples'
    { sdiag_snapshot 0 9 root:4 user01:5; sdiag_snapshot 60 900 root:400 user01:500; } >sdiag
    expect_growth_is_harmless sdiag 'SELECT * FROM scheduler_requests'
    { module_load 0 user01 node1 gcc/9; module_load 5 user01 node1 R/4.1; } >lmod
    expect_growth_is_harmless lmod 'SELECT * FROM module_loads'
    for time in 0 60 120 180; do user_load $time $((time + 60)) user01 9000 8000 123456789; done >table
    expect_growth_is_harmless table 'SELECT * FROM nfs_user_loads'
    expect_growth_is_harmless "$SIGNALS/pacct-v3-le.bin" 'SELECT * FROM process_names'
}

test_output_without_a_time_is_refused_by_name() {
    nfs_snapshot 0 node1 5 | tail -n +2 >bare
    expect_status 1 jobaudit ingest bare
    expect_text err 'take snapshots with jobaudit-nfs-snapshot'
    grep -v '^#' "$SIGNALS/ps-snapshots.txt" >bare
    expect_status 1 jobaudit ingest bare
    expect_text err 'take snapshots with jobaudit-ps-snapshot'
    echo 'accton          |v3|     0.00|     0.00|     0.00|     0|     0|  2476.00|' >text
    expect_status 1 jobaudit ingest text
    expect_text err 'the text of dump-acct'
}

test_process_accounting_keeps_each_name_once() {
    expect_counts "$SIGNALS/pacct-v3-le.bin" 'pacct 12 0 0 0'
    expect_sql "SELECT user, name FROM process_names WHERE user = '70001'" \
        $'70001|spin1s\n70001|threads2x1s'
    expect_sql "SELECT hex(name) FROM process_names WHERE name LIKE 'a|%'" '617C6220630A64FF'
    expect_sql 'SELECT count(*) FROM process_samples' 0
}

# Uid 70001 and pid 9 ran "solver" for an hour from noon, with 2,048,000 ticks of user time.
pacct_record() {
    local tail='\0\0\0\0\0\0\0\0\0\0\0\0\0\0solver\0\0\0\0\0\0\0\0\0\0'
    case $1 in
    little) printf '\0\3\0\0\0\0\0\0\x71\x11\1\0\0\0\0\0\x09\0\0\0\1\0\0\0%b%b' \
        '\xc0\xcc\xe9\x6a\0\xc8\xaf\x48\xa0\x6f' "$tail" ;;
    big) printf '\0\x83\0\0\0\0\0\0\0\1\x11\x71\0\0\0\0\0\0\0\x09\0\0\0\1%b%b' \
        '\x6a\xe9\xcc\xc0\x48\xaf\xc8\0\x6f\xa0' "$tail" ;;
    esac
}

test_process_accounting_in_both_byte_orders() {
    pacct_record little >./little
    expect_counts little 'pacct 1 0 0 0'
    expect_sql 'SELECT time, pid, uid, name, elapsed_s, cpu_s, rss_bytes FROM process_samples' \
        "$((NOON + 3600))|9|70001|solver|3600|20480|NULL"
    { pacct_record big; head -c 64 /dev/zero; } >./big
    expect_counts big 'pacct 0 0 1 1' 3
    { printf '\0\2'; head -c 62 /dev/zero; } >old
    expect_status 1 jobaudit ingest old
    expect_text err 'version 2'
}

test_ps_names_may_hold_spaces() {
    load "$SIGNALS/ps-snapshots.txt"
    expect_sql "SELECT host, name FROM process_names WHERE name LIKE 'odd%'" 'login1|odd name.x?'
}

test_a_command_line_in_ps_output_is_not_stored() {
    { ps_snapshot 0 '7 71001 9 9 9 sh'; echo 'user01 8 mysql -pSECRET'; ps_snapshot 60 '7 0 9 9 9 sh'; } >other
    expect_counts other 'ps 1 0 0 1' 3
    expect_no_text jobaudit.db SECRET
}

test_lmod_lines_in_both_styles() {
    {
        module_load 0 user01 node1 gcc/9
        echo 'Nov  3 12:00:01 node1 sshd[7]: session opened'
        echo "USER=user02 JOB_ID=5 MODULE=R/4.1 FULLPATH=/m/R HOST=NODE2 TIME=$NOON"
        echo 'ModuleUsageTracking: user=user03 module=R/4.1 host=node2'
    } >lmod
    expect_counts lmod 'lmod 2 0 0 1' 3
    expect_text err 'line 4: the line has no time='
    expect_sql 'SELECT user, host, time_us, module FROM module_loads' \
        "user01|node1|${NOON}250000|gcc/9"$'\n'"user02|node2|${NOON}000000|R/4.1"
}

test_a_table_as_spreadsheets_save_it() {
    local table tables=(
        $'start\tend\tuser\tfilesystem\tops\n1793707200\t1793707500\tuser01\t/home\t1200\n'
        $'\xef\xbb\xbfLoad\r\n\r\nUser,Start,End,Filesystem,Ops\r\n"user01",2026-11-03 12:00,2026-11-03 12:05,/home,"1,200"\r\n'
        $'start;end;user;filesystem;ops\r2026/11/03 12:00:00;2026-11-03T13:05+01:00;user01;/home;1.2E+03\r'
        $'1.793707200E+09\t1,793,707,500\tuser01\t/home\t1200.0\t-\tNaN\tn/a'
    )
    for table in "${tables[@]}"; do
        rm -f jobaudit.db
        printf %s "$table" >table
        expect_counts table 'nfs-users 1 0 0 0'
        expect_sql 'SELECT start_time, end_time, user, filesystem, ops, meta_ops FROM nfs_user_loads' \
            '1793707200|1793707500|user01|/home|1200|NULL'
    done
}

test_doubtful_cells_are_rejected_with_the_cause() {
    cat >table <<'EOF'
start;end;user;filesystem;ops
03/11/2026 12:00;03/11/2026 12:05;user01;/home;5
1.79371E+09;1793717500;user01;/home;5
#REF!;1793707500;user01;/home;5
1793707200;1793707500;user01;/home;8.011
1793707200;1793707200;user01;/home;5
# a comment
1793707200;1793707500;user02;/home;5
EOF
    expect_counts table 'nfs-users 1 0 0 5' 3
    rows rejects >./rejects
    expect_text rejects 'start must be Unix seconds or a time like'
    expect_text rejects 'ops must be a plain count'
    expect_text rejects 'end must be later than start'
    echo 'start,end,filesystem,ops' >table
    expect_status 1 jobaudit ingest table
    expect_text err 'no column "user"'
}

test_text_is_never_taken_for_process_accounting() {
    # Its second 64 bytes have a version, a time and a float in the right places.
    printf 'start\tend\tuser\tfilesystem\tops\tmeta_ops\tread_bytes\twrite_bytes\tsource\n' >table
    printf '2026-11-03T14:00:00\t2026-11-03T14:05:00\t%b\t/home\t912000\t800100\t1048576\t2097152\tfiler\n' \
        '\xd0\x92\xd1\x83\xd0\xb1\xd0\xbe \xd0\xa1\xd0\xb5\xd0\xb4\xd0\xb8\xd0\xb7\xd1\x83' >>table
    user_load 0 60 user01 5 5 5 >>table
    expect_counts table 'nfs-users 2 0 0 0'
}

test_a_poorer_row_erases_nothing_in_either_order() {
    user_load 0 60 user01 900 - 5 >poor
    user_load 0 60 user01 900 700 - >rich
    load poor rich
    load --db reversed.db rich poor
    expect_sql 'SELECT ops, meta_ops, write_bytes FROM nfs_user_loads' '900|700|5'
    mv reversed.db jobaudit.db
    expect_sql 'SELECT ops, meta_ops, write_bytes FROM nfs_user_loads' '900|700|5'
}

test_the_nfs_script_writes_what_ingest_reads() {
    mkdir -p proc/self proc/sys/kernel/random spool
    echo a-boot >proc/sys/kernel/random/boot_id
    printf '%s\n' '20 1 8:1 / / rw - ext4 /dev/sda1 rw' '29 20 0:23 / /home rw - nfs filer:/export rw' \
        >proc/self/mountinfo
    nfs_snapshot 0 node1 5 | tail -n +2 >proc/self/mountstats
    for _ in 1 2 3 4 5 6; do JOBAUDIT_PROC=proc "$ROOT/scripts/site/jobaudit-nfs-snapshot.sh" spool & done
    wait
    expect_equal "$(cat spool/* | grep -c '^#')" 6
    expect_status 0 jobaudit ingest spool
    expect_sql 'SELECT boot_id, path FROM nfs_boots, nfs_mounts' 'a-boot|/home'
    expect_status 2 "$ROOT/scripts/site/jobaudit-nfs-snapshot.sh" missing
}

test_the_ps_script_writes_what_ingest_reads() {
    mkdir spool
    "$ROOT/scripts/site/jobaudit-ps-snapshot.sh" spool
    expect_status 0 jobaudit ingest spool
    expect_sql "SELECT count(*) FROM process_names WHERE name = 'ps' AND user = '$(id -un || id -u)'" 1
}
