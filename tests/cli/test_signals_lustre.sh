# shellcheck shell=bash
# Lustre's job_stats: both forms, resets and expiry, and who is held to the load.
# shellcheck source=tests/cli/signals_support.sh
source "$ROOT/tests/cli/signals_support.sh"

# listing SECONDS TARGET
listing() {
    printf '# %d server1\nmdt.%s.job_stats=\njob_stats:\n' $((NOON + $1)) "$2"
}

# old_entry ID ACTIVE OPENS
old_entry() {
    cat <<END
- job_id:          $1
  snapshot_time:   $((NOON + $2))
  open:            { samples: $3, unit:  reqs }
  rename:          { samples:           0, unit:  reqs }
END
}

# new_entry ID START ACTIVE OPENS [WRITES_OF_1_MIB [RENAMES]]
new_entry() {
    cat <<END
- job_id:          "$1"
  snapshot_time:   $((NOON + $3)).887515895 secs.nsecs
  start_time:      $((NOON + $2)).057286226 secs.nsecs
  elapsed_time:    $(($3 - $2)).830229669 secs.nsecs
  open:            { samples: $4, unit: usecs, min: 1, max: 9, sum: 77, sumsq: 99 }
  rename:          { samples: ${6:-0}, unit: usecs, min: 1, max: 9, sum: 77, sumsq: 99 }
  samedir_rename:  { samples: ${6:-0}, unit: usecs, min: 1, max: 9, sum: 77, sumsq: 99 }
  write_bytes:     { samples: ${5:-0}, unit: bytes, min: 1, max: 9, sum: $((${5:-0} << 20)), sumsq: 18446744073709551615, hist: { 4K: 1, 1M: 2 } }
  write:           { samples: ${5:-0}, unit: usecs, min: 1, max: 9, sum: 7304967, sumsq: 99 }
END
}

test_targets_are_differenced_apart_and_then_added() {
    slurm_job 7 user01 0 900 n1
    {
        listing 300 lab-OST0000 && new_entry SLURM_JOB7:0:n1 10 290 5 100 3
        listing 300 lab-OST0001 && new_entry 7 10 290 0 900
    } >first
    {
        listing 600 lab-OST0000 && new_entry SLURM_JOB7:0:n1 10 590 9 150 3
        listing 600 lab-OST0001 && new_entry 7 10 290 0 900
    } >second
    load second sacct first
    expect_equal "$(rows nfs-load)" "user01,lab,sole,0,$((1050 << 20)),1062,12"
    cat first second >both
    expect_counts both 'lustre 0 0 4 0'
}

test_a_new_start_or_a_falling_count_is_a_reset() {
    slurm_job 1 user01 0 3000 n1
    slurm_job 2 user02 0 3000 n1
    {
        listing 300 lab-MDT0000 && new_entry 1 10 290 100 && old_entry 2 290 100
        listing 600 lab-MDT0000 && new_entry 1 400 590 700 && old_entry 2 590 30
    } >stats
    load sacct stats
    expect_equal "$(rows nfs-load | cut -d, -f1,7)" $'user01,800\nuser02,130'
}

test_only_a_listing_without_it_shows_that_an_old_entry_expired() {
    slurm_job 1 user01 0 9000 n1
    slurm_job 2 user02 0 9000 n1
    {
        listing 300 lab-MDT0000 && old_entry 1 290 100
        listing 300 lab-MDT0001 && old_entry 2 290 100
        listing 1200 lab-MDT0000
        listing 3000 lab-MDT0000 && old_entry 1 2990 500
        listing 3000 lab-MDT0001 && old_entry 2 2990 500
    } >stats
    load sacct stats
    expect_equal "$(rows nfs-load | cut -d, -f1,7)" $'user01,600\nuser02,500'
}

test_an_id_of_no_job_running_then_is_unattributed() {
    slurm_job 1000 user01 0 900 n1
    slurm_job 5 user02 -9000 -8000 n1
    {
        echo job_stats:
        old_entry cp.1000 300 1 && old_entry 5 300 20 && old_entry '' 300 300 && old_entry 1000 300 4000
    } >stats
    load sacct stats
    expect_equal "$(rows nfs-load | cut -d, -f1,3,7)" $'user01,sole,4000\n,unattributed,321'
}

test_a_task_of_an_array_is_known_by_its_own_number() {
    printf '%s\n' 'JobID|JobIDRaw|User|State|Submit|Start|End|AllocCPUS' \
        "40_2|43|user01|COMPLETED|$NOON|$NOON|$((NOON + 900))|1" >sacct
    { listing 300 lab-MDT0000 && old_entry 43 290 100; } >stats
    load sacct stats
    expect_equal "$(rows nfs-load | cut -d, -f1,7)" user01,100
}

test_a_metadata_storm_counts_on_scratch_but_bytes_and_wide_jobs_do_not() {
    slurm_job 1 user01 -86400 86400 n1
    slurm_job 2 user02 0 3600 n2
    printf '%s\n' 'JobID|User|State|Submit|Start|End|AllocCPUS|NNodes' \
        "3|user03|COMPLETED|$NOON|$NOON|$((NOON + 3600))|100|100" >wide
    {
        listing 1800 scratch-MDT0000 && new_entry 1 0 1790 2000000 && new_entry 3 0 1790 2000000
        listing 1800 scratch-OST0000 && new_entry 2 0 1790 0 9000000
    } >stats
    load sacct wide stats
    expect_findings nfs-heavy 'user, severity, evidence, path, example_jobs' \
        'user01|warning|measured|scratch|1'
    expect_text analysis 'from 2026-11-03 12:00 to 2026-11-03 12:29'
}

test_a_damaged_or_cut_entry_loses_only_itself() {
    { listing 300 lab-MDT0000 && old_entry 1 290 5 && old_entry 2 290 x && old_entry 3 290 70; } >stats
    expect_counts stats 'lustre 2 0 0 1' 3
    { listing 600 lab-MDT0000 && new_entry 4 0 590 100 7; } >whole
    head -c -200 whole >>stats
    load stats || true
    expect_equal "$(rows nfs-load | cut -d, -f6)" 75
    tail -c 200 whole >>stats
    load stats || true
    expect_equal "$(rows nfs-load | cut -d, -f6)" 182
}

test_old_samples_are_thinned_and_load_again_as_known() {
    slurm_job 1 user01 0 9000 n1
    for step in {1..24}; do
        listing $((step * 300)) lab-MDT0000
        old_entry 1 $((step * 300 - 10)) $((step % 20 * 100 + 100))
    done >stats
    { listing 500000 lab-MDT0000 && old_entry 9 499990 0; } >>stats
    load sacct stats
    expect_sql 'SELECT count(*) FROM lustre_samples' 6
    expect_equal "$(rows nfs-load | cut -d, -f1,7)" user01,2500
    gzip -k stats
    expect_counts stats.gz 'lustre 0 0 25 0'
    expect_equal "$(rows nfs-load | cut -d, -f1,7)" user01,2500
}

test_the_script_writes_what_ingest_reads() {
    mkdir bin stats
    { echo mdt.lab-MDT0000.job_stats= && echo job_stats: && old_entry 1 0 42; } >mdt
    # shellcheck disable=SC2016
    printf '#!/bin/sh\ncase $2 in mdt.*) cat mdt ;; *) exit 2 ;; esac\n' >bin/lctl
    chmod +x bin/lctl
    PATH=$PWD/bin:$PATH sh "$ROOT/scripts/site/jobaudit-lustre-snapshot.sh" stats
    load stats
    expect_equal "$(rows nfs-load)" ,lab,unattributed,0,0,42,42
}

test_line_ends_and_a_byte_order_mark_change_nothing() {
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$SIGNALS/job_stats.txt"; } >saved
    for file in "$SIGNALS/job_stats.txt" saved; do
        rm -f jobaudit.db
        expect_counts "$file" 'lustre 4 0 0 0'
        expect_equal "$(rows nfs-load)" ",lab,unattributed,0,$((100 << 20)),1012,912"
    done
}
