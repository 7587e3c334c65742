# shellcheck shell=bash
# Dumps of Slurm 22.05, for jobs that measured themselves (truth.tsv).
# shellcheck source=tests/cli/reader_support.sh
source "$ROOT/tests/cli/reader_support.sh"

SLURM=$FIXTURES/slurm

# within VALUE COLUMN BELOW ABOVE: the truth's COLUMN is a number, a range "a-b" or "unknown".
within() {
    echo "CASE $2 WHEN 'unknown' THEN $1 IS NULL ELSE $1
        BETWEEN $2 - $3 AND substr($2, instr($2, '-') + 1) + $4 END"
}

# expect_truth DUMP TRUTH EXCEPTION... Shells and srun add to what the programs measured.
expect_truth() {
    expect_status 0 jobaudit ingest "$1"
    import_truth "$2"
    expect_sql "WITH attempts AS (
            SELECT *, row_number() OVER (PARTITION BY job_id ORDER BY submit_time) AS run FROM jobs),
        pairs AS (
            SELECT t.job_id AS job, t.user AS true_user, t.state AS true_state, elapsed_s,
                t.cpu_s AS true_cpu_s, t.cores AS true_cores, t.gpus AS true_gpus, req_mem_bytes,
                peak_mem_bytes, written_bytes, timelimit_s, a.*
            FROM truth AS t LEFT JOIN attempts AS a ON a.job_id = t.job_id AND a.run = t.run + 0),
        found AS (SELECT * FROM pairs WHERE job_id IS NOT NULL),
        ran AS (SELECT * FROM found WHERE true_cores <> '0')
        SELECT job, 'row' FROM pairs WHERE job_id IS NULL
        UNION ALL SELECT job, 'start' FROM found WHERE (start_time IS NULL) <> (true_cores = '0')
        UNION ALL $(disagreements ran \
            user "user = true_user" \
            cores "cores = true_cores + 0" \
            gpus "coalesce(gpus, 0) = true_gpus + 0" \
            memory "mem_req_bytes = req_mem_bytes + 0" \
            time "wall_req_s IS nullif(timelimit_s + 0, 0)" \
            wall "$(within wall_s elapsed_s 0 4)" \
            cpu "$(within cpu_s true_cpu_s 0.011 0.25)" \
            peak "$(within mem_peak_bytes peak_mem_bytes 0 '25 * 1048576')" \
            io "abs(coalesce(io_bytes, 0) - written_bytes) < 2e6" \
            state "state = lower(true_state)")" "$(printf '%s\n' "${@:3}")"
    expect_sql "SELECT count(*) FROM jobs WHERE job_id NOT IN (SELECT job_id FROM truth)" 0
}

test_jobs_agree_with_what_they_measured() {
    local exceptions=(
        '1004|state' '1005|state' # FAILED by OverMemoryKill, which we call out_of_memory
        '1006|peak'               # it came between the last sample and the exit
        '1013|row'                # never eligible, so in no time window
        '1016_[rest]|row'         # a placeholder, not a run
        '1027|io'                 # Slurm counts what goes through a pipe
        '1031|peak'               # Slurm adds up peaks that did not coincide
        '1113|cpu' '1113|peak'    # Slurm never saw the double-forked process
        '1117|peak' '1118|row' '1119_1|peak' '1119_2|peak' '1119_[1-4%2]|row' # as above, or unsampled
        '1124|peak' # its steps overlap in time, though their peaks did not
    )
    expect_truth "$SLURM/rich-D.gz" "$SLURM/truth.tsv" "${exceptions[@]}"
}

test_hyperthreads_wrapped_ids_and_a_forged_record() {
    # Memory was sampled every 30 s: these have no peak, but for the first 502, whose spike was missed.
    local exceptions=({501,501,502,502,503,507,508,509,510,511}'|peak')
    expect_truth "$SLURM/edge/rich-D.gz" "$SLURM/edge/truth.tsv" "${exceptions[@]}"
    expect_sql "SELECT name FROM jobs WHERE job_id = '504'" \
        $'x\n999|user09|COMPLETED|64|00:00:00|fake'
    rows_of "$SLURM/edge/rich-D.gz" >wanted
    expect_rows wanted "$SLURM/edge/nightly.gz"
    expect_rows wanted "$SLURM/edge/json.xz"
}

test_odd_names_are_kept() {
    expect_status 0 jobaudit ingest "$SLURM/rich-D.gz"
    expect_sql "SELECT name FROM jobs WHERE job_number BETWEEN 1032 AND 1041 ORDER BY job_number" \
        "$(printf '%s\n' 'a|b|c' $'line1\nline2' x,y,z "say \`hi\` it's" '<script>alert(1)</script>' \
            =1+2 größe_测试_🧬 $'tab\there' 'back\slash' batch)"
}

test_every_full_form_gives_the_same_rows() {
    rows_of "$SLURM/rich.gz" >wanted
    for form in all delim-comma delim-multi delim-tab epoch noconvert rich-p; do
        expect_rows wanted "$SLURM/$form.gz"
    done
    expect_rows wanted "$SLURM/noheader.gz" --columns "$(gzip -dc "$SLURM/rich.gz" | head -n 1 | tr '|' ,)"
    rows_of "$SLURM/rich-D.gz" >wanted
    expect_rows wanted "$SLURM/nightly.gz"
    # The JSON of 22.05 shows a script's error as 0, so that these exit codes are unknown.
    sed -E -i '/^demo\|slurm\|100[57]\|/s/(failed|memory)\|[0-9]\|/\1||/' wanted
    expect_rows wanted "$SLURM/json.xz"
}

test_a_dump_however_saved() {
    expect_rows_however_saved "$SLURM/rich-D.gz"
}

# Each is loaded both before and after the full dump.
test_poorer_and_earlier_dumps_change_nothing() {
    rows_of "$SLURM/rich-D.gz" >wanted
    for form in X xdmod small fixed-default fixed-small units-G early-rich early2-rich \
        early-nightly truncated-T; do
        expect_rows wanted --cluster demo "$SLURM/rich-D.gz" "$SLURM/$form.gz"
        expect_rows wanted --cluster demo "$SLURM/$form.gz" "$SLURM/rich-D.gz"
    done
}

test_the_long_format_of_fixed_width() {
    expect_status 0 jobaudit ingest "$SLURM/fixed-long.gz"
    expect_sql "SELECT state, wall_s, cores, mem_req_bytes, mem_peak_bytes / 1048576 FROM jobs
        WHERE job_id = '1030'" 'completed|8|3|2147483648|918'
}

test_a_dump_without_steps_has_unknown_usage() {
    expect_status 0 jobaudit ingest "$SLURM/X.gz"
    expect_sql 'SELECT count(*), count(cpu_s), count(mem_peak_bytes), count(io_bytes) FROM jobs' \
        '131|0|0|0'
}

test_local_times_need_their_zone() {
    rows_of "$SLURM/small.gz" >wanted
    expect_rows wanted "$SLURM/tz-chicago.gz" --timezone America/Chicago
    expect_status 0 jobaudit ingest "$SLURM/small.gz"
    expect_status 3 jobaudit ingest "$SLURM/tz-chicago.gz"
    expect_text err --timezone
    expect_sql 'SELECT count(*) FROM jobs' 131
}

test_no_job_ends_before_it_starts_when_clocks_go_back() {
    expect_status 0 jobaudit ingest "$SLURM/tz-dst-fallback.gz" \
        --timezone 'STD0DST,J1/0,J359/18:06:20'
    expect_sql "SELECT count(*), sum(end_time < start_time) FROM jobs" '131|0'
    expect_sql "SELECT wall_s, end_time - start_time FROM jobs WHERE job_id = '1002'" '8|8'
}

test_forms_that_are_not_read_are_named() {
    expect_refusal "$SLURM/relative-time.gz" SLURM_TIME_FORMAT
    expect_refusal "$SLURM/jobcomp.txt" 'jobcomp log'
    expect_refusal "$SLURM/noheader.gz" --columns
    printf 'User|State|Elapsed\nann|COMPLETED|00:10:00\n' >no-id
    expect_refusal no-id 'no JobID'
}

# expect_case FILE COLUMNS ROW...
expect_case() {
    rm -f jobaudit.db
    expect_status 0 jobaudit ingest "$SLURM/cases/$1.txt"
    expect_sql "SELECT $2 FROM jobs ORDER BY job_number" "$(printf '%s\n' "${@:3}")"
}

test_cases_that_other_tools_misread() {
    expect_case tasks-memory 'mem_peak_bytes - 10695475200 IN (0, 9216000)' 1
    expect_case pipe-in-name 'name, state, wall_s, cores, mem_req_bytes' \
        'zcat r1.gz | wc -l|cancelled|190|2|3221225472'
    expect_case pipe-in-workdir "workdir = '/home/user03/a|b' AND wall_s = 3600 AND cores = 4" 1 0
    expect_case reqmem-c-n mem_req_bytes 16777216000 25769803776 5368709120
    expect_case reqmem-zero 'mem_req_bytes, mem_peak_bytes' 'NULL|734003200' 'NULL|NULL'
    expect_case limit-words 'start_time IS NULL, wall_req_s' '1|NULL' '0|NULL' '0|129600'
    expect_case cputime-is-not-usage cpu_s 3500.5 55800.0 158400.0
    expect_case array-throttle 'count(*)' 1
    expect_case no-steps-and-terabytes 'mem_req_bytes, mem_peak_bytes, cpu_s' '1649267441664|NULL|NULL'
    expect_case trailing-delimiter name fold
}

test_json_with_wrapped_numbers_and_a_list_of_states() {
    cat >dump <<'END'
{"meta": {"slurm": {"release": "24.05.1"}}, "jobs": [{
  "job_id": 91, "cluster": "alpha", "user": "ann", "name": "fit", "partition": "main",
  "array": {"job_id": 90, "task_id": {"set": true, "infinite": false, "number": 4}},
  "het": {"job_id": 0, "job_offset": {"set": false, "infinite": false, "number": 0}},
  "state": {"current": ["TIMEOUT"]},
  "time": {"submission": 1793577600, "start": 1793577660, "end": 1793581260, "elapsed": 3600,
           "limit": {"set": true, "infinite": false, "number": 60}},
  "tres": {"allocated": [{"type": "cpu", "name": "", "count": 2},
                         {"type": "mem", "name": "", "count": 4096}]},
  "steps": []}]}
END
    expect_status 0 jobaudit ingest dump
    expect_sql 'SELECT job_id, state, wall_s, wall_req_s, cores, mem_req_bytes, cpu_s FROM jobs' \
        '90_4|timeout|3600|3600|2|4294967296|NULL'
}

test_the_nightly_script_asks_only_for_known_fields() {
    cat >sacct <<'END'
#!/bin/sh
[ "$1" = --helpformat ] && exec echo 'Elapsed  JobID  JobName  ReqMem  User  UserCPU'
printf '%s\n' "$SLURM_TIME_FORMAT" "$@"
END
    chmod +x sacct
    PATH=$PWD:$PATH "$ROOT/scripts/site/jobaudit-sacct.sh" 7 --local >arguments
    expect_equal "$(head -n 1 arguments) $(tail -n 2 arguments | xargs)" \
        '%s JobID,User,ReqMem,JobName --local'
    expect_status 2 "$ROOT/scripts/site/jobaudit-sacct.sh" week
}
