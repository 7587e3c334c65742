# shellcheck shell=bash
# Runs the Snakemake fixes through snakemake. In the place of sbatch, a script notes each request and
# runs the job at once.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

TASK=(name=snakejob.count.1.sh wall=3600)

# part PART RULE
part() {
    sqlite3 jobaudit.db "SELECT fix_$1 FROM findings WHERE rule = '$2'"
}

# write_snakefile JOBS COMMAND: the settings of the rule are on standard input.
write_snakefile() {
    {
        printf '%s\n' 'rule all:' "    input: expand('made/{n}', n=range($1))" 'rule count:' \
            "    output: 'made/{n}'"
        cat
        echo "    shell: '$2'"
    } >Snakefile
}

# run_snakemake REQUEST OPTION...: each job's request becomes a line of the file `requests`.
run_snakemake() {
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'echo "$1" >>requests' 'sh "$2" >>jobs.log 2>&1' 'echo $$' >submit
    chmod +x submit
    HOME=$PWD expect_status 0 snakemake --cluster "./submit '$1'" --scheduler greedy \
        --latency-wait 1 --max-jobs-per-second 100 "${@:2}"
}

test_a_rule_asks_low_and_is_retried_with_more() {
    slurm_jobs 20 "${TASK[@]}" load=3.8 mem=65536 peak=2000
    analyze
    part script memory-over-requested | write_snakefile 1 'test {resources.mem_mb} -gt 60000 && touch {output}'
    run_snakemake '{threads} {resources.mem_mb}' --jobs 1 --cores 8
    local first_mib
    first_mib=$(jobaudit query workloads --period 2026-11 --format json | jq '.[0].first_try_mem_bytes / 1048576')
    expect_equal "$(xargs <requests)" "4 $first_mib 4 65536"
}

test_a_group_asks_for_one_jobs_cores_and_the_time_of_all() {
    configure '[rule short-jobs]' 'bundle_s = 240'
    slurm_jobs 600 "${TASK[@]}" wall=60 gap=100 cores=2 load=2
    analyze
    { echo '    threads: 2' && part script short-jobs; } | write_snakefile 4 'touch {output}'
    read -ra options < <(part instructions short-jobs | grep -o -- '--group-components [^"]*')
    run_snakemake '{threads} {resources.mem_mb} {resources.runtime}' --jobs 4 "${options[@]}"
    expect_equal "$(cat requests)" '2 3200 20'
}

test_a_rule_works_on_the_nodes_disk() {
    mkdir rules disk
    printf '%s\n' '-- fix: stage' "SELECT cluster, user, workload, 'Found.' AS summary" \
        'FROM workload_summary' >rules/stage.sql
    configure '[site]' "rules_dir = $PWD/rules" "local_scratch = $PWD/disk"
    slurm_jobs 1 "${TASK[@]}"
    analyze
    part script stage | write_snakefile 1 'pwd >{output}'
    read -ra options < <(part instructions stage | grep -o -- '--shadow-prefix [^ ]*')
    run_snakemake '{threads}' --jobs 1 "${options[@]}"
    expect_text made/0 "$PWD/disk/"
}

# The prose names the older spelling of the rate, for a snakemake that lacks the newer.
test_a_profile_takes_the_throttle_and_the_rate() {
    slurm_jobs 1200 "${TASK[@]}" gap=0.2
    analyze
    mkdir profile
    part script job-flood >profile/config.yaml
    expect_text profile/config.yaml max-jobs-per-timespan
    if ! snakemake --help | grep -q -- --max-jobs-per-timespan; then
        older=$(part instructions job-flood | grep -o 'max-jobs-per-second: [0-9]*')
        sed -i "s/^max-jobs-per-timespan.*/$older/" profile/config.yaml
    fi
    write_snakefile 1 'touch {output}' </dev/null
    run_snakemake '{threads}' --profile profile
    expect_text err 'Provided cluster nodes: 200'
}

test_the_profile_of_advise_sizes_each_rule() {
    slurm_jobs 20 "${TASK[@]}" load=3.8 limit=86400 'line=sbatch -t 1440'
    mkdir profile
    jobaudit advise --for snakemake --period all sacct >profile/config.yaml
    printf '    %s\n' 'threads: 1' 'resources: runtime=1440' | write_snakefile 1 'touch {output}'
    run_snakemake '{threads} {resources.runtime}' --jobs 1 --cores 8 --profile profile
    expect_equal "$(cat requests)" '4 90'
}
