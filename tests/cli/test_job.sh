# shellcheck shell=bash
# `job` and the causes of failure. endings.gz is from a real Slurm, whose jobs' names say what they did.

HEADER='JobID|User|Partition|State|ExitCode|Reason|Submit|Start|End|Timelimit|AllocCPUS|ReqMem|TotalCPU|MaxRSS|NodeList|JobName'
T=1793606400

# ran ID USER STATE EXIT [WAIT_S] [NODE] [CORES]: for ten minutes, an id's worth of minutes in.
ran() {
    local submit=$((T + ${1##*_} * 60))
    local start=$((submit + ${5:-0}))
    echo "$1|$2|cpu|$3|$4|None|$submit|$start|$((start + 600))|01:00:00|${7:-2}|4G|10:00.000|1G|${6:-n1}|fit"
}

# field ID NAME
field() {
    jobaudit job "$1" --db jobaudit.db --format json | jq -r ".[].$2"
}

# expect_diagnosis ID CAUSE TEXT
expect_diagnosis() {
    expect_equal "$(field "$1" cause)" "$2"
    field "$1" diagnosis >said
    expect_text said "$3"
}

test_each_job_of_a_real_slurm_gets_its_true_cause() {
    expect_status 0 jobaudit ingest "$FIXTURES/slurm/endings.gz"
    expect_diagnosis 1017 output_file 'its output file could not be opened'
    expect_equal "$(field 1017 exit_code)" null
    expect_diagnosis 1018 command_not_found 'working directory'
    expect_diagnosis 1019 command_not_found 'command not found'
    expect_diagnosis 1020 not_executable 'not executable'
    expect_diagnosis 1021 probable_segfault 'may itself have exited with 11'
    expect_diagnosis 1022 segfault 'segmentation fault'
    expect_diagnosis 1023 segfault 'segmentation fault'
    expect_diagnosis 1024 step_segfault 'one of its steps crashed'
    expect_diagnosis 1033 exit_code 'exit code 1,'
    expect_diagnosis 1035 cancelled 'by root'
    expect_text said PartitionTimeLimit
    expect_diagnosis 1047 node_failure 'on node03'
    expect_diagnosis 1003 null '1 of its 2 nodes ran no step'
    expect_diagnosis 1004 null '1 of its 2 nodes ran no step'
    expect_equal "$(field 1001 diagnosis)" 'It completed in 13 s.'
    expect_equal "$(jobaudit query failures --format json | jq -r '.[].cause' | sort | uniq -c | xargs)" \
        '2 command_not_found 1 exit_code 1 node_failure 1 not_executable 1 output_file 1 probable_segfault 2 segfault'
    expect_sql "SELECT job_id, gpus, gpu_type, billing FROM jobs
        WHERE job_number IN (1006, 1007, 1014, 1015, 1026) ORDER BY 1" \
        $'1006|4|NULL|72\n1007|2|a100|49\n1014|1|1g.10gb|9\n1015|NULL|NULL|1\n1026|0|NULL|0'
}

test_grid_engines_codes_and_htcondors_holds() {
    expect_status 0 jobaudit ingest "$FIXTURES/sge/accounting"
    expect_diagnosis 19 output_file 'could not be opened'
    expect_diagnosis 4 out_of_memory 'at its limit of 300 MiB'
    expect_diagnosis 23 probably_cancelled qdel
    expect_diagnosis 27 exit_code 'Grid Engine says: "failed 30'
    expect_diagnosis 14 exit_code 'Of 5 runs, 1 was like 14.5'
    rm jobaudit.db
    expect_status 0 jobaudit ingest "$FIXTURES"/condor/v25.14/history*
    expect_diagnosis 59 working_directory 'HTCondor says: "Cannot access initial working directory'
    expect_diagnosis 14 cancelled 'by its owner, user07'
    expect_diagnosis 31 null 'An earlier start ran out of memory.'
    expect_equal "$(jobaudit query failures --format json | jq '[.[].jobs] | add')" \
        "$(jobaudit query top-users --format json | jq '[.[].failed_jobs] | add')"
}

test_a_default_is_not_called_asked() {
    expect_status 0 jobaudit ingest "$FIXTURES/slurm/endings.gz"
    expect_status 0 jobaudit job 1019
    expect_text out '1,000 MiB granted by default'
    expect_no_text out asked
    expect_status 0 jobaudit job 1001
    expect_text out '4 GiB asked'
}

test_a_pending_job_is_told_its_reason_and_how_long_like_jobs_wait() {
    {
        echo "$HEADER"
        for id in 1 2 3 4 5; do ran "$id" bob COMPLETED 0:0 7200; done
        for id in 6 7 8 9 10 11; do ran "$id" bob COMPLETED 0:0 5 n1 64; done
        echo "20|ann|cpu|PENDING|0:0|QOSMaxJobsPerUserLimit|$T|Unknown|Unknown|01:00:00|2|4G||||fit"
        echo "21|ann|cpu|PENDING|0:0|PartitionTimeLimit|$T|Unknown|Unknown|9-00:00:00|2|4G||||fit"
        echo "22|ann|big|PENDING|0:0|None|$T|Unknown|Unknown|01:00:00|2|4G||||fit"
    } >dump
    expect_status 0 jobaudit ingest dump
    expect_diagnosis 20 null 'at a limit on its user, account or QOS (QOSMaxJobsPerUserLimit)'
    expect_text said 'last 5 jobs of its size in this queue, half started within 2 h'
    expect_diagnosis 21 null 'will not start as it is'
    expect_diagnosis 22 null 'Too few jobs'
}

test_a_failure_on_a_bad_node_is_held_against_no_user() {
    local id
    {
        echo "$HEADER"
        for ((id = 1; id <= 400; id++)); do
            if ((id % 4 == 0)); then
                ran "$id" "user$((id % 5))" FAILED 1:0 0 n9
            else
                ran "$id" "user$((id % 5))" COMPLETED 0:0 0 "n$((id % 7))"
            fi
        done
        for ((id = 401; id <= 425; id++)); do ran "$id" zoe FAILED "$((id <= 420 ? 127 : 2)):0" 0 "n$((id % 7))"; done
    } >dump
    expect_status 0 jobaudit ingest dump
    expect_diagnosis 40 bad_node 'It failed on n9, a bad node'
    expect_status 0 jobaudit analyze
    expect_diagnosis 40 bad_node 'It failed on n9, a bad node'
    expect_diagnosis 401 command_not_found 'command not found'
    expect_sql "SELECT user, substr(summary, instr(summary, 'By')) FROM findings
        WHERE rule = 'repeated-failures'" 'zoe|By cause: command not found (20), exit code 2 (5).'
    expect_equal "$(jobaudit query failures --user user0 --format json | jq -r '.[] | .cause, .bad_node' | xargs)" 'bad_node n9'
}

test_use_is_the_measures() {
    cat >dump <<END
JobID|User|State|Submit|Start|End|NTasks|AllocCPUS|AllocTRES|TotalCPU|MaxRSS|TRESUsageInTot|JobName
1|ann|COMPLETED|$T|$T|$((T + 3600))||32|cpu=32,mem=64G|30:00:00|||ranks
1.0||COMPLETED|$T|$T|$((T + 3600))||32||30:00:00|2G||solver
2|ann|COMPLETED|$T|$T|$((T + 3600))||16|cpu=16,mem=32G|15:00:00|||forks
2.batch||COMPLETED|$T|$T|$((T + 3600))|1|16||15:00:00|48G||batch
3|bob|OUT_OF_MEMORY|$T|$T|$((T + 60))||1|cpu=1,mem=1G||||killed
4|ann|COMPLETED|$T|$T|$((T + 3600))||1|cpu=1,gres/gpu:a100=1,gres/gpu=1|01:00:00|||busy
4.batch||COMPLETED|$T|$T|$((T + 3600))|1|1||01:00:00|1G|gres/gpuutil=98|batch
5|ann|COMPLETED|$T|$T|$((T + 3600))||1|cpu=1,gres/gpu:a100=1,gres/gpu=1|01:00:00|||holds
5.batch||COMPLETED|$T|$T|$((T + 3600))|1|1||01:00:00|1G|gres/gpumem=76G,gres/gpuutil=0|batch
6|ann|COMPLETED|$T|$T|$((T + 3600))||1|cpu=1,gres/gpu:k80=1,gres/gpu=1|01:00:00|||unread
6.batch||COMPLETED|$T|$T|$((T + 3600))|1|1||01:00:00|1G|gres/gpuutil=0|batch
END
    expect_status 0 jobaudit ingest dump
    expect_equal "$(field 1 mem_efficiency_pct) $(field 2 mem_efficiency_pct)" 'null 100'
    expect_equal "$(field 4 gpu_use_basis) $(field 5 gpu_use_pct) $(field 6 gpu_use_pct)" 'peak 0 null'
    expect_status 0 jobaudit job 4
    expect_text out 'peak use 98%'
    expect_status 0 jobaudit job 5
    expect_text out 'It held GPU memory, and was never seen computing.'
}

test_a_session_is_not_told_to_ask_for_more_time() {
    { echo "$HEADER" && ran 1 ann TIMEOUT 0:0 | sed 's|fit$|sys-dashboard-sys-jupyter|' && ran 2 ann TIMEOUT 0:0; } >dump
    expect_status 0 jobaudit ingest dump
    expect_equal "$(field 1 remedy)" 'End a session when you have finished with it.'
    expect_equal "$(field 2 remedy | cut -c 1-17)" 'Ask for more time'
}

test_every_cause_has_its_words() {
    local cause
    { echo "$HEADER" && ran 1 ann FAILED 1:0; } >dump
    expect_status 0 jobaudit ingest dump
    for ((cause = 1; cause <= 33; cause++)); do
        sqlite3 jobaudit.db "UPDATE runs SET cause = $cause"
        field 1 diagnosis
    done >diagnoses
    expect_equal "$(sort -u diagnoses | grep -c '^[A-Z].*[^ ,]\.$')" 33
}

# Past task 10,000, two threads each add up half of an array.
test_an_array_reads_the_same_however_its_tasks_are_numbered() {
    local step
    for step in 1 1000; do
        awk -v step="$step" 'BEGIN {
            print "JobID|User|JobName|State|Submit|Start|End|AllocCPUS|TotalCPU|ReqMem|MaxRSS"
            for (i = 1; i <= 40; i++)
                printf "7_%d|ann|fit|%s|1793500000|%d|%d|2|%d:00|%dG|%dM\n", i * step,
                    i % 13 ? "COMPLETED" : "FAILED", 1793500000 + i, 1793504000 + 9 * i, 50 + i,
                    (i > 35 ? 8 : 4), 100 * i
        }' | jobaudit ingest --quiet --db "$step.db" -
        jobaudit job 7 --db "$step.db" --format json |
            jq 'map(del(.diagnosis, .remedy, .example_jobs))' >"$step.json"
    done
    expect_equal "$(jq -c 'map(.jobs)' 1000.json)" '[35,5]'
    diff 1.json 1000.json >&2
}
