# shellcheck shell=bash
# Capacity counts only for the part of a period whose jobs are loaded.

export TZ=UTC

# load_jobs START/END...: jobs on 5 of the cluster's 10 cores.
load_jobs() {
    echo 'Cluster|JobID|User|State|Partition|NodeList|AllocCPUS|Start|End' >sacct
    for span; do
        echo "hpc|$(date -d "${span%%T*}" +%j)|ann|COMPLETED|main|n1|5|${span%/*}:00:00|${span#*/}:00:00"
    done >>sacct
    echo 'NodeName=n1 Arch=x86_64 CPUAlloc=0 CPUTot=10 RealMemory=1024 State=IDLE Partitions=main' >nodes
    jobaudit ingest --quiet sacct nodes
}

# expect_days PERIOD DAYS: of the whole cluster's capacity.
expect_days() {
    expect_equal "$1 $(jobaudit query utilization --period "$1" --format json |
        jq '.[] | select(.queue == null and .resource == "cpu") | .capacity_hours / 240')" "$1 $2"
}

test_months_before_the_first_job_and_after_the_last_have_no_capacity() {
    load_jobs 2025-11-11T03/2025-11-11T09 2025-11-20T03/2025-11-20T09
    expect_days 2025-07..2026-06 30
    expect_days 2025-11-15 1
    expect_days 2025-08 0
    jobaudit report --quiet --period 2025-07..2026-06 --out web
    expect_text web/capacity.html '30 days of this period, between 2025-11-01 and 2025-11-30'
    jobaudit report --quiet --period 2025-11 --out month
    expect_text month/capacity.html 'for hpc from 2025-11-21 to 2025-11-30'
}

test_nor_has_a_month_that_was_not_loaded() {
    load_jobs 2025-09-01T03/2025-09-01T09 2025-11-30T03/2025-11-30T09
    expect_days 2025-07..2026-06 60
}

test_a_job_from_before_the_records_brings_only_what_it_held() {
    load_jobs 2025-10-22T00/2025-11-30T09
    expect_days 2025-10..2025-11 35
    expect_days 2025-10 10
}
