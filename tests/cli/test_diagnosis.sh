# shellcheck shell=bash
# What `job` says of Slurm's rarer states, and of its reasons for waiting.

export TZ=UTC
START=1793707200

# record ID STATE REASON [ELAPSED_S [EXIT [START_S]]]: without a time it has not started.
record() {
    local start=$((START + ${6:-0})) times='Unknown|Unknown|0|None assigned'
    [[ -z ${4:-} ]] || times="$start|$((start + $4))|$4|n1"
    echo "$1|ann|$2|$3|${5:-0:0}|$start|$times|3-00:00:00|1"
}

load() {
    { echo 'JobID|User|State|Reason|ExitCode|Submit|Start|End|ElapsedRaw|NodeList|Timelimit|AllocCPUS' && cat; } |
        jobaudit ingest --quiet -
}

# expect_told ID TEXT
expect_told() {
    jobaudit job "$1" --db jobaudit.db --format json | jq -r '.[] | "\(.diagnosis) \(.remedy)"' >told
    expect_text told "$2"
}

test_each_reason_for_waiting_gets_its_own_cure() {
    local id=0
    while IFS=: read -r words reasons; do
        for reason in $reasons; do
            id=$((id + 1))
            record "$id" PENDING "$reason" | load
            expect_told "$id" "$words"
            [[ $words == 'It starts'* ]] || expect_no_text told 'jobs of its size'
        done
    done <<END
asks for more than its queue:MaxMemPerLimit QOSMaxCpuPerNode AssocMaxGRESPerNode QOSMaxGRESMinutesPerJob PartitionConfig
asks for less than:QOSMinGRES QOSMinCpuNotSatisfied
not allowed in its queue:QOSNotAllowed AccountNotAllowed InvalidQOS InvalidAccount
reservation is gone:ReservationDeleted ReservationInvalid
share or budget:AssocGrpBillingMinutes QOSGrpCPUMinutesLimit AssocGrpWallLimit QOSUsageThreshold
held after it failed:JobHoldMaxRequeue
starting no jobs:PartitionInactive PartitionDown
by its deadline:DeadLine
It starts when other jobs:AssocGrpCPURunMinutesLimit QOSMaxJobsPerUserLimit MaxGRESPerAccount QOSGrpNodeLimit
END
}

test_rarer_states_are_told_for_what_they_are() {
    {
        record 1 RESIZING None 3600
        record 2 RESIZING None 3600
        record 2 COMPLETED None 7200 0:0 3600
        record 3 DEADLINE None 3600
        record 4 FAILED JobLaunchFailure 0 1:0
        record 5 FAILED JobLaunchFailure 3600 1:0
        record 6 FAILED JobLaunchFailure 0 0:53
        record 7 REVOKED None
        record 8 DEADLINE None 259200
    } | load
    expect_told 1 'changed its size after 1 h and went on'
    expect_told 2 'It completed in 2 h'
    expect_told 3 'stopped after 1 h because it reached its deadline. Give a later deadline.'
    expect_told 4 'could not start it on its node (JobLaunchFailure)'
    expect_told 5 'exit code 1'
    expect_told 6 'output file'
    expect_told 7 'another cluster'
    expect_told 8 'time limit of 3 d'
}

test_a_suspension_lasts_until_the_job_has_run_on() {
    record 1 RUNNING None 300 | load
    record 1 SUSPENDED None 600 | load
    expect_told 1 'It was suspended'
    record 1 RUNNING None 900 | load
    record 1 SUSPENDED None 600 | load
    expect_told 1 'still running'
    record 1 COMPLETED None 1000 | load
    expect_told 1 'It completed'
}

test_an_array_that_has_not_started_is_referred_to_slurm() {
    { record 1 COMPLETED None 60 && record '11_[1-100]' PENDING JobArrayTaskLimit; } | load
    for id in 11 11_5; do
        expect_status 1 jobaudit job "$id" --db jobaudit.db
        expect_text err 'array tasks that are pending'
        expect_text err '"squeue -j 11"'
    done
}
