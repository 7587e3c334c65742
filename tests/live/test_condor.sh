# shellcheck shell=bash
# shellcheck source=tests/live/loop.sh
source "$ROOT/tests/live/loop.sh"

as_user() {
    cluster exec env -C /tmp runuser -u "$1" -- "${@:2}"
}

request() {
    printf '%s\n' "request_cpus = $1" "request_memory = $2"
}

submit() {
    { echo '#!/bin/sh' && cat "$2.work"; } >"$CLUSTER_DIR/tmp/$2"
    chmod 755 "$CLUSTER_DIR/tmp/$2"
    { echo "executable = $2" && cat "$2.request" && printf '%s\n' ${3:+'hold = true'} queue; } |
        as_user "$1" condor_submit -terse - | cut -d ' ' -f 1
}

release() {
    as_user "$1" condor_release "$2"
}

# A job that is held for its memory enters the history when it is removed.
is_idle() {
    cluster exec condor_rm -constraint 'JobStatus == 5' >/dev/null 2>&1 || true
    [[ -z $(cluster exec condor_q -allusers -af ClusterId) ]]
}

load_records() {
    jobaudit ingest --quiet "$CLUSTER_DIR/spool/history"
}

test_the_fixes_work_on_htcondor() {
    start_cluster condor
    close_the_loop
}
