# shellcheck shell=bash
# Submits a table of faulty scripts to a real scheduler, and mends each as its fix says.
# user01 runs the script as it is, user02 mends it in the queue, and user03 mends its text.
# A scheduler's file defines:
#   directives OPTION...    the lines of a script's head
#   mend NAME               prints NAME.head, changed as NAME.instructions and NAME.script say
#   submit USER NAME held?  submits NAME.head with the commands of NAME.work; prints the id
#   as_user USER COMMAND..., release USER ID, is_idle, load_records

SCRIPTS=()
declare -A RULE

start_cluster() {
    SCHEDULER=$1
    CLUSTER_DIR=$(mktemp -d /srv/live.XXXXXX)
    chmod 755 "$CLUSTER_DIR"
    trap 'cluster down >/dev/null && rm -rf "$CLUSTER_DIR"' EXIT
    cluster up >up.log 2>&1 || fail "the cluster did not start:"$'\n'"$(tail up.log)"
    # These jobs run for seconds, and once. The rules of this folder stand in for faults that would
    # need many CPUs, a real GPU, or cgroups to tell that one node of several ran out of memory.
    printf '%s\n' '[site]' 'sampled_s = 5' 'sizing_sampled_s = 5' 'sizing_min_runs = 1' \
        'sizing_min_days = 1' 'confines_cpus = no' 'workloads_per_finding = 50' \
        "rules_dir = $ROOT/tests/live/rules" '[rule too-many-cores]' 'max_cores = 4' \
        '[rule short-time-request]' 'note_jobs = 1' '[rule whole-node-idle]' 'ratio = 0' \
        '[rule whole-node-idle queue serial_requeue]' 'ratio = 0.1' \
        '[rule test-queue-production]' 'note_runs = 1' 'note_core_hours = 0' >live.conf
    export JOBAUDIT_CONFIG=$PWD/live.conf
}

# cluster VERB [COMMAND...]
cluster() {
    "$ROOT/tests/live/clusters/$SCHEDULER.sh" "$1" "$CLUSTER_DIR" "${@:2}"
}

# hold MIB [PROCESSES]: a command whose processes each hold that much for 12 s, and rest.
hold() {
    echo "perl -e 'fork || last for 2 .. ${2:-1}; \$m = 1; \$m x= $1 << 20; sleep 12; 1 while wait > 0'"
}

# spin PROCESSES: a command that keeps that many CPUs busy for 8 s.
spin() {
    echo "perl -e 'fork || last for 2 .. $1; \$end = time + 8; 1 while time < \$end; 1 while wait > 0'"
}

# script NAME RULE COMMAND OPTION...: a row of the table. RULE must find it.
script() {
    SCRIPTS+=("$1")
    RULE[$1]=$2
    echo "$3" >"$1.work"
    directives "${@:4}" >"$1.head"
}

ask() {
    sqlite3 jobaudit.db "$1"
}

# wait_for_records COUNT: of scripts. Schedulers write them a little after the end.
wait_for_records() {
    local deadline=$((SECONDS + 400))
    until is_idle; do
        ((SECONDS < deadline)) || fail "the jobs did not end"
        sleep 2
    done
    for _ in {1..30}; do
        load_records
        [[ $(ask "SELECT count(DISTINCT user || name) || '/' || (count(*) - count(end_time))
                  FROM jobs") == "$1/0" ]] && return
        sleep 1
    done
    fail "not $1 scripts:"$'\n'"$(jobaudit query jobs)"
}

read_fixes() {
    local name part
    jobaudit analyze --period all --user user01 >analysis
    for name in "${SCRIPTS[@]}"; do
        for part in instructions script command; do
            ask "SELECT fix_$part FROM findings WHERE rule = '${RULE[$name]}' AND fix_$part NOT NULL
                 AND workload IN (SELECT workload FROM jobs WHERE name = '$name')" >"$name.$part"
        done
        [[ -s $name.script ]] ||
            fail "${RULE[$name]} has no lines for $name:"$'\n'"$(jobaudit query jobs; cat "$name.instructions")"
    done
}

expect_a_job_can_be_checked() {
    local command
    command=$(sed -n 's/^  To check one: //p' analysis | head -n 1)
    as_user user01 sh -ec "$command" >checked 2>&1 || fail "$command: $(cat checked)"
    grep -qE 'COMPLETED|FAILED|OUT_OF|CANCELLED|^jobnumber|RequestMemory = ' checked ||
        fail "$command shows no job: $(cat checked)"
}

# removals NAME: the options that the prose says must go, one to a line.
removals() {
    sed -n 's/^First remove these options, .* has them: \(.*\)\.$/\1/p' "$1.instructions" |
        sed 's/ (-.)//g; s/, /\n/g'
}

mend_in_the_queue() {
    local id command
    id=$(submit user02 "$1" held)
    command=$(<"$1.command")
    as_user user02 sh -ec "${command//JOBID/$id}" >altered 2>&1 || fail "$command: $(cat altered)"
    release user02 "$id" >/dev/null
}

# promised NAME PATTERN: the first group of that pattern in the prose.
promised() {
    sed -nE "s/.*$2.*/\\1/p" "$1.instructions"
}

# expect_grant USER NAME: the job completed with what the prose promised, and else what it had.
# The last component of a heterogeneous job is the one that changes.
expect_grant() {
    local columns="cores, human_bytes(mem_req_bytes) AS memory, human_duration(wall_req_s) AS time,
                   gpus, queue, state"
    local before after cores memory time gpus queue
    before=$(last_job user01 "$2" "$columns")
    after=$(last_job "$1" "$2" "$columns")
    IFS=, read -r cores memory time gpus queue _ <<<"$before"
    cores=$(promised "$2" '^Cores: ([0-9]+)' | grep . || echo "$cores")
    memory=$(promised "$2" '^Memory: ([0-9.]+ .iB) in all' | grep . || echo "$memory")
    time=$(promised "$2" '^Time limit: ([0-9.]+ [a-z]+)' | grep . || echo "$time")
    gpus=$(promised "$2" '^Ask for ([0-9]+) of the' | grep . || echo "$gpus")
    queue=$(promised "$2" 'to the queue ([a-z.]+[a-z])' | grep . || echo "$queue")
    [[ $after == "$cores,$memory,$time,$gpus,$queue,completed" ]] ||
        echo "$2 of $1 had $before and then $after, after:"$'\n'"$(cat "$2".{instructions,script})" >>faults
}

# last_job USER NAME COLUMNS
last_job() {
    jobaudit query --format csv --period all "SELECT $3 FROM jobs WHERE user = '$1' AND name = '$2'
        ORDER BY job_id DESC LIMIT 1" | tail -n 1 | tr -d '\r'
}

close_the_loop() {
    local name queued=()
    for name in "${SCRIPTS[@]}"; do submit user01 "$name" >/dev/null; done
    wait_for_records ${#SCRIPTS[@]}
    cluster exec sh -s "$SCHEDULER" <"$ROOT/scripts/site/jobaudit-nodes.sh" | jobaudit ingest --quiet -
    read_fixes
    expect_a_job_can_be_checked
    for name in "${SCRIPTS[@]}"; do
        if [[ -s $name.command ]]; then
            queued+=("$name")
            mend_in_the_queue "$name"
        fi
        mend "$name" >mended
        mv mended "$name.head"
        submit user03 "$name" >/dev/null || fail "$name was refused:"$'\n'"$(cat "$name.head")"
    done
    wait_for_records $((2 * ${#SCRIPTS[@]} + ${#queued[@]}))
    for name in "${queued[@]}"; do expect_grant user02 "$name"; done
    for name in "${SCRIPTS[@]}"; do expect_grant user03 "$name"; done
    [[ ! -s faults ]] || fail "$(cat faults)"
    expect_equal "${queued[*]}" "$*"
}
