# shellcheck shell=bash
# An ordinary user asks about their own jobs, under a site configuration whose database is closed to
# them. Another user's job has run too.
# shellcheck source=tests/live/loop.sh
source "$ROOT/tests/live/loop.sh"

ASKER=user03
OTHER=user04
# shellcheck disable=SC2016
PROGRAM='perl -e '\''$m = 1; $m x= 300 << 20; sleep 12'\'

# set_up FOLDER SEEN_AS TOOL...: a folder, and its path inside the cluster. This machine has every
# scheduler's tools, and the user's PATH gets only these.
set_up() {
    FOLDER=$1 SITE=$2
    mkdir -p "$FOLDER"/{bin,closed,home}
    cp "$BUILD/jobaudit" "$FOLDER/bin/"
    for tool in "${@:3}"; do ln -s "$(cluster exec which "$tool")" "$FOLDER/bin/"; done
    printf '%s\n' '[site]' "database = $SITE/closed/jobaudit.db" 'sampled_s = 5' \
        'sizing_sampled_s = 5' 'sizing_min_runs = 1' 'sizing_min_days = 1' >"$FOLDER/conf"
    printf '#!/bin/sh\n%s\n' "$PROGRAM" | tee "$FOLDER/mine" >"$FOLDER/theirs"
    chmod -R a+rX "$FOLDER"
    chmod 755 "$FOLDER"/{mine,theirs}
    chmod 700 "$FOLDER/closed"
    chown $ASKER "$FOLDER/home"
}

ask_as_user() {
    as_user $ASKER env -C "$SITE/home" PATH="$SITE/bin" TMPDIR="$SITE/home" \
        JOBAUDIT_CONFIG="$SITE/conf" jobaudit "$@"
}

# expect_own_advice ID PATTERN: of the one line that changes the job's memory.
expect_own_advice() {
    for _ in {1..60}; do
        if ask_as_user job "$1" --format json >out 2>err && grep -q '"completed"' out; then break; fi
        sleep 2
    done
    expect_equal "$(jq -r '.[] | "\(.user) \(.name) \(.state)"' out)" "$ASKER mine completed"
    expect_status 0 ask_as_user advise
    grep -qE "$2" out || fail "no advice:"$'\n'"$(cat out err)"
    expect_no_text out theirs
    expect_equal "$(find "$FOLDER"/{home,closed} -mindepth 1)" ''
}

test_on_slurm() {
    as_user() { (cd /scratch && cluster exec runuser -u "$1" -- "${@:2}"); }
    start_cluster slurm
    set_up "$CLUSTER_DIR"/own-jobs{,} sacct
    as_user $OTHER sbatch --quiet --output=/dev/null --mem=4G "$SITE/theirs"
    expect_own_advice "$(as_user $ASKER sbatch --parsable --output=/dev/null --mem=4G "$SITE/mine")" \
        '^#SBATCH --mem=[56]00M$'
    local held
    held=$(as_user $ASKER sbatch --parsable --hold "$SITE/mine")
    sleep 10 # for the record to reach slurmdbd
    expect_status 0 ask_as_user job "$held" --format json
    as_user $ASKER scancel "$held"
    expect_equal "$(jq -r '.[].state' out)" pending
}

test_on_grid_engine() {
    as_user() { SGE_USER=$1 cluster exec "${@:2}"; }
    local submit=(qsub -terse -S /bin/sh -o /dev/null -j y -l 'h_rss=4G,h_rt=600')
    start_cluster sge
    set_up "$CLUSTER_DIR"/own-jobs{,} awk
    as_user $OTHER "${submit[@]}" "$SITE/theirs" >/dev/null
    expect_own_advice "$(as_user $ASKER "${submit[@]}" "$SITE/mine")" '^#\$ -l .*h_rss=[56]00M'
}

test_on_htcondor() {
    as_user() { cluster exec env -C /tmp runuser -u "$1" -- "${@:2}"; }
    submit() {
        printf '%s\n' "executable = $SITE/$2" 'request_memory = 4GB' queue |
            as_user "$1" condor_submit -terse - | cut -d ' ' -f 1
    }
    start_cluster condor
    set_up "$CLUSTER_DIR/tmp/own-jobs" /tmp/own-jobs condor_history condor_q
    submit $OTHER theirs >/dev/null
    expect_own_advice "$(submit $ASKER mine)" '^request_memory = [56]00MB$'
}
