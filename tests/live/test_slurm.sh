# shellcheck shell=bash
# shellcheck source=tests/live/loop.sh
source "$ROOT/tests/live/loop.sh"

as_user() {
    (cd /scratch && cluster exec runuser -u "$1" -- "${@:2}")
}

directives() {
    printf '#SBATCH %s\n' "$@"
}

mend() {
    removals "$1" | awk -v component="$(promised "$1" 'in component [+]([0-9]+)')" -v lines="$1.script" '
        function paste(line) { while (section == component + 0 && (getline line <lines) > 0) print line }
        FILENAME == "-" { gone[$0]; next }
        $2 == "hetjob" { paste(); section++ }
        { split($2, option, /[=:]/) }
        section != component + 0 || !(option[1] in gone || (option[1] "=" option[2]) in gone)
        END { paste() }' - "$1.head"
}

submit() {
    { echo '#!/bin/sh' && sed "s/hetjob/&\n#SBATCH --job-name=$2/" "$2.head" && cat "$2.work"; } |
        as_user "$1" sbatch --parsable --output=/dev/null --job-name="$2" ${3:+--hold}
}

release() {
    as_user "$1" scontrol release "$2"
}

is_idle() {
    [[ -z $(cluster exec squeue --noheader) ]]
}

load_records() {
    cluster exec "$ROOT/scripts/site/jobaudit-sacct.sh" | jobaudit ingest --quiet -
}

test_the_fixes_work_on_slurm() {
    local killed=memory-under-requested wide=too-many-cores
    start_cluster slurm
    script serial $killed "$(hold 80)" --mem=60M
    script oversized memory-over-requested "$(hold 100)" --mem=16000M
    script grow-serial more-cores "$(hold 1)" --mem-per-cpu=200M
    script threaded $wide "$(hold 1)" --cpus-per-task=8 --mem-per-cpu=50M
    script tasks-per-node $wide "$(hold 1)" --nodes=1 --ntasks-per-node=8 --mem=400M
    script grow-mpi more-cores "srun $(hold 1)" --nodes=2 --ntasks-per-node=2 --mem=200M
    script hungry-mpi more-memory "srun $(hold 1)" --nodes=2 --ntasks-per-node=2 --mem=120M
    script hungry-per-cpu more-memory "srun $(hold 1)" --nodes=2-4 --ntasks=4 --mem-per-cpu=60M
    script gpu $killed "$(hold 80)" --partition=gpu --gpus=2 --mem-per-gpu=30M --cpus-per-gpu=1
    script spare-cores fewer-cores "$(hold 1)" --partition=gpu --gpus=2 --mem-per-gpu=100M --cpus-per-gpu=4
    script spare-gpus fewer-gpus "$(hold 1)" --partition=gpu --gpus=2 --mem-per-gpu=100M \
        --cpus-per-task=2
    script exclusive whole-node-idle "$(hold 1)" --partition=serial_requeue --nodelist=node03 \
        --exclusive --mem=0
    script idle-nodes whole-node-idle "$(hold 1)" --partition=serial_requeue --nodes=2 \
        --ntasks-per-node=4 --mem=200M
    script array $killed "$(hold 80)" --array=1-2 --mem=60M
    script coupled $wide "srun $(hold 1) : $(hold 1)" --cpus-per-task=2 --mem=100M hetjob \
        --cpus-per-task=8 --mem=200M
    script hasty short-time-request "$(hold 1)" --time=2 --mem=100M
    script in-test test-queue-production "$(hold 1)" --partition=test --time=10 --mem=100M
    script gpu-in-test test-queue-production "$(hold 1)" --partition=test --time=10 --mem=100M \
        --gres=gpu:v100:1
    close_the_loop serial oversized grow-serial grow-mpi hungry-mpi hungry-per-cpu gpu array \
        coupled in-test gpu-in-test
}

test_a_job_that_takes_two_cpus_gets_them() {
    start_cluster slurm
    script busy cpu-oversubscribed "$(spin 2)" --mem=500M
    close_the_loop busy
}

test_a_job_array_scans_as_one_process_does() {
    start_cluster slurm
    local counts='SELECT directories, entries, flaw IS NULL FROM scans WHERE is_latest;
                  SELECT path, user, entries FROM crowded_directories ORDER BY path'
    mkdir -p tree/{a..f}/{1..9} bin
    for folder in tree/{a,c/3,f/9}; do (cd "$folder" && seq 1100 | xargs touch); done
    jobaudit scan --quiet --db whole.db tree
    cluster exec "$ROOT/scripts/site/jobaudit-scan-array.sh" 4 "$PWD" "$PWD/tree" >out
    expect_sql "$counts" "$(sqlite3 whole.db "$counts")"

    # shellcheck disable=SC2016
    printf '#!/bin/sh\n[ "$SLURM_ARRAY_TASK_ID" != 3 ] && exec %s "$@"\n' "$BUILD/jobaudit" >bin/jobaudit
    chmod +x bin/jobaudit
    PATH=$PWD/bin:$PATH expect_status 1 \
        cluster exec "$ROOT/scripts/site/jobaudit-scan-array.sh" 4 "$PWD" "$PWD/tree"
    expect_text err 'shard 3'
}
