# shellcheck shell=bash
# shellcheck source=tests/live/loop.sh
source "$ROOT/tests/live/loop.sh"

as_user() {
    cluster exec env -C /tmp runuser -u "$1" -- "${@:2}"
}

directives() {
    printf '%s\n' "$@"
}

mend() {
    awk 'NR == FNR { print; replaced[$1]; next } !($1 in replaced)' "$1.script" "$1.head"
}

# A hold would count as a try, so a job waits on its requirements.
submit() {
    { echo '#!/bin/sh' && cat "$2.work"; } >"$CLUSTER_DIR/tmp/$2"
    chmod 755 "$CLUSTER_DIR/tmp/$2"
    # shellcheck disable=SC2016
    { echo "executable = $2" && cat "$2.head" && printf '%s\n' ${3:+'+Go = false' 'requirements = MY.Go'} 'queue $(count:1)'; } |
        as_user "$1" condor_submit -terse - | cut -d . -f 1
}

release() {
    as_user "$1" condor_qedit "$2" Go true
}

# A job that is held for its memory, and is not to be released, enters the history when removed.
is_idle() {
    cluster exec condor_rm -constraint 'JobStatus == 5 && PeriodicRelease =!= true' >/dev/null 2>&1 || true
    [[ -z $(cluster exec condor_q -allusers -af ClusterId) ]]
}

load_records() {
    jobaudit ingest --quiet "$CLUSTER_DIR/spool/history"
}

test_the_fixes_work_on_htcondor() {
    start_cluster condor
    script serial memory-under-requested "$(hold 150)" 'request_memory = 128'
    script oversized memory-over-requested "$(hold 40)" 'request_memory = 8000' 'count = 3'
    script grow-serial more-cores "$(hold 1)" 'request_cpus = 1' 'request_memory = 128'
    script wide too-many-cores "$(hold 1)" 'request_cpus = 8' 'request_memory = 128'
    script slow time-exceeded "$(hold 1)" '+MaxRuntime = 6' 'request_memory = 128'
    script grow-parallel more-cores "$(hold 1)" 'universe = parallel' 'machine_count = 2' \
        'request_memory = 128'
    close_the_loop "${SCRIPTS[@]}"

    # The low first try of "oversized" is too little for this, so it needs its retry.
    hold 400 >oversized.work
    echo 'count = 1' >>oversized.head
    submit user04 oversized >/dev/null
    wait_for_records $((3 * ${#SCRIPTS[@]} + 1))
    expect_equal "$(cluster exec condor_history user04 -af JobStatus ExitCode NumJobStarts)" '4 0 2'
}
