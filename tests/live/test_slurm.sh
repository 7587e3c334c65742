# shellcheck shell=bash
# shellcheck source=tests/live/loop.sh
source "$ROOT/tests/live/loop.sh"

as_user() {
    (cd /scratch && cluster exec runuser -u "$1" -- "${@:2}")
}

request() {
    printf '#SBATCH %s\n' "--cpus-per-task=$1" "--mem=$2M"
}

submit() {
    { echo '#!/bin/sh' && cat "$2.request" "$2.work"; } |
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
    start_cluster slurm
    close_the_loop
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
