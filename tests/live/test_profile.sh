# shellcheck shell=bash
# Runs the profile of `advise --for snakemake` through snakemake.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

# expect_granted "THREADS MEM_MB RUNTIME": to a rule that asks for 8, 65536 and 720.
expect_granted() {
    printf '%s\n' 'rule align:' '    output: "granted"' '    threads: 8' \
        '    resources: mem_mb=65536, runtime=720' \
        '    shell: "echo {threads} {resources.mem_mb} {resources.runtime} >{output}"' >Snakefile
    mkdir jobaudit
    jobaudit advise sacct --for snakemake >jobaudit/config.yaml
    HOME=$PWD expect_status 0 snakemake --profile jobaudit --cores 8 --scheduler greedy
    expect_equal "$(cat granted)" "$1"
}

RULE=(name=snakejob.align.1.sh mem=65536 cores=8 wall=3600)

test_a_profile_overrides_the_rules_threads_and_memory() {
    slurm_jobs 20 "${RULE[@]}" peak=2000 load=1.9
    expect_granted '2 2816 720'
}

test_a_profile_overrides_the_rules_time() {
    slurm_jobs 20 "${RULE[@]}" peak=62000 load=8
    expect_granted '8 65536 90'
}

test_a_profile_with_only_a_first_try_is_accepted() {
    slurm_jobs 20 "${RULE[@]}" peak=2000 load=8 gap=60
    expect_granted '8 65536 720'
}

test_a_profile_with_no_change_is_accepted() {
    slurm_jobs 1 "${RULE[@]}" peak=2000 load=8
    expect_granted '8 65536 720'
}
