# shellcheck shell=bash
# The summary that Jobstats leaves in AdminComment.

GIB=1073741824
FIGURES='SELECT cpu_s, mem_peak_bytes >> 30, gpu_use_pct, gpu_use_basis, gpu_mem_peak_bytes >> 30 FROM jobs'
SLURMS='1000.0|30|100|peak|1'

js1() {
    printf 'JS1:%s' "$(gzip -n | base64 -w 0)"
}

# summary UTILIZATION [SECONDS]: of one node with two GPUs, numbered 2 and 3.
summary() {
    printf '{"nodes":{"g1.example.org":{"cpus":4,"total_time":7200.5,"used_memory":%s,
        "gpu_utilization":%s,"gpu_used_memory":{"2":%s,"3":%s}}},"total_time":%s,"gpus":2}' \
        $((5 * GIB)) "$1" $((3 * GIB)) $((4 * GIB)) "${2:-3600}"
}

# dump COMMENT: a job of an hour on two GPUs, for which Slurm itself measured $SLURMS.
dump() {
    echo 'JobID|User|State|Submit|Start|End|NNodes|AllocTRES|TotalCPU|TRESUsageInTot|AdminComment|JobName'
    echo "7|ann|COMPLETED|1793606300|1793606400|1793610000|1|cpu=4,gres/gpu=2,mem=32G|16:40.000||$1|train"
    echo '7.batch||COMPLETED||1793606400|1793610000|1||16:40.000|gres/gpumem=1G,gres/gpuutil=100,mem=30G||batch'
}

expect_figures() {
    rm -f jobaudit.db
    dump "$1" >dump.txt
    expect_status 0 jobaudit ingest dump.txt
    expect_sql "$FIGURES" "$2"
}

test_a_summary_that_comes_late_replaces_slurms_figures_for_good() {
    expect_figures '' "$SLURMS"
    dump "$(summary '{"2":60.4,"3":0.2}' | js1)" >late.txt
    expect_status 0 jobaudit ingest late.txt
    expect_status 0 jobaudit ingest --reread dump.txt
    expect_sql "$FIGURES" '7200.5|5|61|mean|7'
    expect_sql 'SELECT idle_gpus FROM runs' 1
}

test_the_fixture_that_seeds_the_fuzzer_is_sound() {
    expect_status 0 jobaudit ingest "$FIXTURES/slurm/cases/jobstats.txt"
    expect_sql "$FIGURES" '7200.5|5|60|mean|3'
}

test_a_gpu_without_a_reading_is_not_idle() {
    expect_figures "$(summary '{"3":9.5}' | js1)" '7200.5|5|100|peak|7'
    expect_sql 'SELECT idle_gpus FROM runs' NULL
}

test_another_runs_summary_gives_no_totals() {
    expect_figures "$(summary '{"2":50,"3":50}' 90000 | js1)" '1000.0|30|100|mean|7'
}

test_a_damaged_or_huge_summary_loses_only_itself() {
    local good comment
    good=$(summary '{"2":50,"3":50}' | js1)
    for comment in JS1:Short JS1:None "${good,,}" "${good:0:100}" "${good:0:60}AAAA${good:64}" \
        "$(echo '{"nodes":[1]}' | js1)" "$(echo '{"nodes":{"a":' | js1)" \
        "$({ head -c 1048576 /dev/zero | tr '\0' ' ' && summary '{"2":50,"3":50}'; } | js1)"; do
        expect_figures "$comment" "$SLURMS"
    done
    expect_figures "checked by ops $good" '7200.5|5|100|mean|7'
}

test_a_summary_in_json_shows_a_node_that_did_nothing() {
    local comment
    comment=$(echo '{"nodes":{"n1":{"total_time":14000},"n2":{"total_time":2}},"total_time":3600}' | js1)
    printf '{"jobs":[{"job_id":7,"allocation_nodes":2,"state":{"current":"COMPLETED"},
        "time":{"elapsed":3600},"comment":{"administrator":"%s"}}]}\n' "$comment" >dump.json
    expect_status 0 jobaudit ingest dump.json
    expect_sql "$FIGURES" '14002.0|NULL|NULL|NULL|NULL'
    expect_status 0 jobaudit job 7
    expect_text out '1 of its 2 nodes did nothing.'
}
