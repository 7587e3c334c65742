# shellcheck shell=bash
# Submits faulty jobs to a real scheduler, then the same jobs with the fixes as they are printed.
# A scheduler's file defines:
#   request CORES MIB       the lines that ask for them
#   submit USER NAME held?  submits NAME.request with the program in NAME.work; prints the id
#   as_user USER COMMAND..., release USER ID, is_idle, load_records

FAULTS=(oversubscribed killed oversized)
declare -A RULE=([oversubscribed]=cpu-oversubscribed [killed]=memory-under-requested
    [oversized]=memory-over-requested)

start_cluster() {
    SCHEDULER=$1
    CLUSTER_DIR=$(mktemp -d /srv/live.XXXXXX)
    chmod 755 "$CLUSTER_DIR"
    trap 'cluster down >/dev/null && rm -rf "$CLUSTER_DIR"' EXIT
    cluster up >up.log 2>&1 || fail "the cluster did not start:"$'\n'"$(tail up.log)"
    # These jobs run for seconds, and once.
    printf '%s\n' '[site]' 'sampled_s = 5' 'sizing_sampled_s = 5' 'sizing_min_runs = 1' \
        'sizing_min_days = 1' 'confines_cpus = no' >live.conf
    export JOBAUDIT_CONFIG=$PWD/live.conf
}

# cluster VERB [COMMAND...]
cluster() {
    "$ROOT/tests/live/clusters/$SCHEDULER.sh" "$1" "$CLUSTER_DIR" "${@:2}"
}

# work PROCESSES MIB REST_S: each holds that much for 15 s, and is busy but for its rests.
work() {
    echo "perl -e 'fork || last for 2 .. $1; \$m = 1; \$m x= $2 << 20; \$end = time + 15;" \
        "$3 && sleep $3 while time < \$end; 1 while wait > 0'"
}

# Jobs run one at a time, so that each gets the CPUs that it tries to use.
wait_until_idle() {
    local deadline=$((SECONDS + 180))
    until is_idle; do
        ((SECONDS < deadline)) || fail "the jobs did not end"
        sleep 1
    done
}

# wait_for_records COUNT: schedulers write them a little after the end.
wait_for_records() {
    for _ in {1..30}; do
        load_records
        [[ $(ask "SELECT count(*) FROM jobs WHERE end_time IS NOT NULL") == "$1" ]] && return
        sleep 1
    done
    fail "not $1 jobs:"$'\n'"$(jobaudit query jobs)"
}

ask() {
    sqlite3 jobaudit.db "$1"
}

# findings USER: of the rules that the faults break.
findings() {
    jobaudit analyze --user "$1" --format json |
        jq '[.[] | select(.rule | test("^(cpu-over|memory-)"))]'
}

submit_faulty_jobs() {
    request 1 500 >oversubscribed.request
    work 2 100 0 >oversubscribed.work
    request 1 200 >killed.request
    work 2 130 1 >killed.work
    request 1 16000 >oversized.request
    work 1 700 1 >oversized.work
    for fault in "${FAULTS[@]}"; do
        submit user01 "$fault" >/dev/null
        wait_until_idle
    done
    wait_for_records 3
    findings user01 >found.json
    for fault in "${FAULTS[@]}"; do
        jq -er --arg rule "${RULE[$fault]}" --arg name "\"$fault\"" \
            '.[] | select(.rule == $rule and (.summary | contains($name))) | .fix // empty' \
            found.json >"$fault.fix" || fail "no fix for $fault of:"$'\n'"$(jobaudit query jobs)"
    done
}

# The command of a fix, run on a job that waits with the faulty request.
alter_held_jobs() {
    local id command
    for fault in "${FAULTS[@]}"; do
        id=$(submit user02 "$fault" held)
        command=$(grep JOBID "$fault.fix" | grep -v '^#')
        as_user user02 sh -ec "${command//JOBID/$id}" >altered 2>&1 || fail "$command: $(cat altered)"
        release user02 "$id" >/dev/null
        wait_until_idle
    done
}

# The lines of a fix, pasted below the faulty request.
resubmit_with_fixes() {
    for fault in "${FAULTS[@]}"; do
        if grep -q -- --mem "$fault.fix"; then sed -i /--mem/d "$fault.request"; fi
        sed '/^# Not for the/,$d' "$fault.fix" >>"$fault.request"
        submit user03 "$fault" >/dev/null
        wait_until_idle
    done
}

close_the_loop() {
    submit_faulty_jobs
    alter_held_jobs
    resubmit_with_fixes
    wait_for_records 9
    for user in user02 user03; do
        expect_sql "SELECT name, state, cores, mem_req_bytes BETWEEN mem_peak_bytes AND 4e9
                    FROM jobs WHERE user = '$user' ORDER BY name" \
            $'killed|completed|1|1\noversized|completed|1|1\noversubscribed|completed|2|1'
        expect_equal "$(findings "$user")" '[]'
    done
}
