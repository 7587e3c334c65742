# shellcheck shell=bash
# Runs the shell lines that fixes print, in a folder that has the user's own files.
# shellcheck disable=SC2016 # the commands are for the job's shell
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

SHELLS=(sh bash)

# print_fixes KIND...: leaves each kind's lines in the file of its name, for a job in home/.
print_fixes() {
    local kind
    mkdir -p rules home/data 'node disk'
    for kind in "$@"; do
        printf '%s\n' "-- fix: $kind" "SELECT cluster, user, workload, 'Found.' AS summary," \
            "'$PWD/home/data' AS path, 7 AS items, 3 AS bundle_items FROM workload_summary" \
            >"rules/try-$kind.sql"
    done
    configure '[site]' "rules_dir = $PWD/rules" "local_scratch = $PWD/node disk"
    [[ -f accounting ]] || slurm_jobs 1
    analyze
    for kind in "$@"; do
        sqlite3 jobaudit.db "SELECT fix_script FROM findings WHERE rule = 'try-$kind'" >"$kind"
    done
    seq 5 >home/results.csv
    printf '#!/bin/sh\necho unpacked\n' >home/unpack.sh
    chmod +x home/unpack.sh
}

# write_job 'KIND...' COMMAND...
write_job() {
    # shellcheck disable=SC2086
    { cat $1 && printf '%s\n' "${@:2}"; } >job
}

run_job() {
    (cd home && SLURM_JOB_ID=7 JOB_ID=7 exec "$1" ../job)
}

expect_clean_node() {
    expect_equal "$(ls -A 'node disk')" ''
}

test_staging_leaves_a_script_working_and_replaces_no_file() {
    print_fixes stage
    write_job stage './unpack.sh' 'echo 6 >>results.csv' 'cp results.csv "$NODE_IN/"' \
        'echo new >"$NODE_OUT/results.csv"' 'cd /' 'exit 3'
    for shell in "${SHELLS[@]}"; do
        expect_status 3 run_job "$shell"
        expect_text out unpacked
    done
    expect_equal "$(xargs <home/results.csv)" '1 2 3 4 5 6 6'
    expect_equal "$(cat home/results.*/* | xargs)" 'new new'
    expect_clean_node
}

test_staging_makes_no_folder_for_no_results() {
    print_fixes stage
    write_job stage 'set -eu' './unpack.sh'
    expect_status 0 run_job sh
    expect_equal "$(echo home/results.*)" home/results.csv
    expect_clean_node
}

test_results_that_cannot_be_copied_stay_on_the_node() {
    print_fixes stage
    write_job stage 'echo new >"$NODE_OUT/result"' 'mv ../home ../gone'
    run_job sh 2>err
    expect_equal "$(cat 'node disk'/*/out/result)" new
}

# A scheduler signals every process of the job.
test_a_killed_job_brings_back_its_results_and_its_log() {
    print_fixes stage output
    echo earlier >home/slurm-7.out
    write_job 'output stage' 'echo begun' 'echo half >"$NODE_OUT/result"' \
        'sh -c "kill -TERM $$; kill -TERM \$\$"' 'echo survived'
    for shell in "${SHELLS[@]}"; do
        expect_status 143 run_job "$shell"
    done
    expect_equal "$(grep -v Terminated home/slurm-7.out | xargs)" 'earlier begun begun'
    expect_equal "$(cat home/results.*/result | xargs)" 'half half'
    expect_clean_node
}

test_grid_engines_log_comes_back() {
    sge_jobs 1 1 1 100 '-l h_rt=36000'
    print_fixes output
    write_job output './unpack.sh' 'echo trouble >&2'
    expect_status 0 run_job sh
    expect_equal "$(xargs <home/job-7.out)" 'unpacked trouble'
    expect_clean_node
}

items_of() {
    grep -o 'item [0-9]*' | cut -d ' ' -f 2 | sort -n | xargs
}

test_bundles_run_each_item_once_on_slurm() {
    print_fixes bundle pack
    expect_text bundle '--array=1-3'
    expect_equal "$(for task in 1 2 3; do SLURM_ARRAY_TASK_ID=$task sh bundle; done | items_of)" \
        '1 2 3 4 5 6 7'
    expect_equal "$(sh pack | items_of)" '1 2 3'
}

test_bundles_run_each_item_once_on_grid_engine() {
    sge_jobs 1 1 1 100 '-l h_rt=36000'
    print_fixes bundle
    expect_text bundle '-t 1-7:3'
    expect_equal "$(for task in 1 4 7; do SGE_TASK_ID=$task sh bundle; done | items_of)" \
        '1 2 3 4 5 6 7'
}

test_lines_about_a_folder_remove_and_replace_nothing() {
    print_fixes directory shrink archive path
    echo kept >home/data/file
    for kind in shrink archive; do
        expect_status 0 sh "$kind"
        expect_text out home/data/file
    done
    sh path
    sh directory
    echo later >home/data/other
    if sh directory 2>err; then fail 'the archive was replaced'; fi
    expect_equal "$(tar -tzf home/data.tar.gz | sort | xargs)" './ ./file'
    expect_equal "$(cat home/data/* | xargs)" 'kept later'
}
