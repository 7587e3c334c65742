# shellcheck shell=bash
# Records of Son of Grid Engine 8.1.9, for jobs that measured themselves (truth.tsv).
# shellcheck source=tests/cli/reader_support.sh
source "$ROOT/tests/cli/reader_support.sh"

SGE=$FIXTURES/sge

test_jobs_agree_with_what_they_measured() {
    expect_status 0 jobaudit ingest "$SGE/accounting"
    import_truth "$SGE/truth.tsv"
    local pairs="WITH attempts AS (
            SELECT *, row_number() OVER (PARTITION BY job_id ORDER BY start_time) AS attempt
            FROM jobs WHERE job_id <> '25' OR start_time IS NOT NULL),
        pairs AS (
            SELECT t.job_id + 0 AS job, t.user AS true_user, t.state AS true_state,
                t.cpu_s AS true_cpu_s, slots, elapsed_s, req_mem_bytes, req_time_s, peak_rss_bytes,
                written_bytes, a.*
            FROM truth AS t LEFT JOIN attempts AS a ON a.attempt = t.attempt + 0
                AND a.job_id = t.job_id || CASE t.task WHEN '0' THEN '' ELSE '.' || t.task END)"
    local exceptions=(
        '5|state' '6|state' # an allocation was refused, which shows only as exit status 1
        '10|peak'           # killed before the first sample
        '18|io'             # never sampled
        '22|row'            # deleted while pending, which leaves no record
        '26|state' '26|time' # recorded with the limit that it was given later
        '31|time'           # the limit was the queue's
        '130|cpu' '130|peak' '130|wall' # qmod -rj records no usage
    )
    expect_sql "$pairs, found AS (SELECT * FROM pairs WHERE job_id IS NOT NULL)
        SELECT job, 'row' FROM pairs WHERE job_id IS NULL UNION ALL $(disagreements found \
            user "user = true_user" \
            cores "cores = slots + 0" \
            memory "mem_req_bytes IS nullif(req_mem_bytes + 0, 0)" \
            time "wall_req_s IS nullif(req_time_s + 0, 0)" \
            wall "elapsed_s = '' AND wall_s IS NULL OR abs(wall_s - elapsed_s) <= 2" \
            cpu "true_cpu_s = '' AND cpu_s IS NULL OR abs(cpu_s - true_cpu_s) <= 1" \
            peak "peak_rss_bytes = '' OR abs(mem_peak_bytes - peak_rss_bytes)
                <= CASE WHEN name LIKE 'mpi%' THEN 45e6 ELSE 10e6 END" \
            io "abs(coalesce(io_bytes, 0) - written_bytes) < 2e6" \
            start "(start_time IS NULL) = (true_state = 'never_started' OR wall_s IS NULL)" \
            state "state = CASE true_state
                WHEN 'killed_mem' THEN 'out_of_memory' WHEN 'failed_mem' THEN 'out_of_memory'
                WHEN 'killed_time' THEN 'timeout' WHEN 'killed_cpu' THEN 'failed'
                WHEN 'never_started' THEN 'failed' ELSE true_state END")" \
        "$(printf '%s\n' "${exceptions[@]}")"
    # Job 22 has no row; job 25 has one more, for a reschedule that did not take.
    expect_sql "SELECT (SELECT count(*) FROM jobs) - count(*) FROM truth" 0
}

test_names_and_resources_are_kept_as_typed() {
    expect_status 0 jobaudit ingest "$SGE/accounting"
    expect_sql "SELECT group_concat(name, ' ') FROM
        (SELECT name FROM jobs WHERE job_number BETWEEN 35 AND 44 ORDER BY job_number)" \
        "it's a\"b <script> =1+1 +cmd|x a,b;c %s%n #x -x a&b\$c\`d"
    expect_sql "SELECT account, gpus FROM jobs WHERE job_number IN (1, 32, 49) ORDER BY job_number" \
        "chem|0"$'\n'"NULL|2"$'\n'"<b>\"o'x|0"
}

test_the_reporting_file_gives_the_same_rows() {
    rows_of "$SGE/accounting" >wanted
    expect_rows wanted "$SGE/reporting.gz"
    expect_rows wanted "$SGE/reporting.gz" "$SGE/accounting"
}

test_tasks_fold_in_any_order() {
    rows_of "$SGE/accounting" >wanted
    tac "$SGE/accounting" >reversed
    expect_rows wanted reversed
}

test_however_saved() {
    expect_rows_however_saved "$SGE/accounting"
    expect_rows_however_saved "$SGE/cases/nested-usage.jsonl"
}

# With maxrss set to what Son of Grid Engine measured, and any further columns.
as_univa() {
    awk -F: -v OFS=: -v more="$1" '!/^#/ {
        for (i = 9; i <= 11; i++) if ($i > 0) $i = $i "000"
        peak = $(NF - 2) > $17 * 1024 || $12 > 0 ? $(NF - 2) : sprintf("%.0f", $17 * 1024)
        print $0, "NONE", "NONE", peak, 0, "login01", "NONE", "qsub job.sh" more
    }' "$SGE/accounting"
}

as_json_lines() {
    awk -F: '!/^#/ {
        category = $40
        for (i = 41; i <= NF - 5; i++) category = category ":" $i
        gsub(/"/, "\\\"")
        peak = $(NF - 2) > $17 * 1024 || $12 > 0 ? $(NF - 2) : sprintf("%.0f", $17 * 1024)
        printf "{\"qname\":\"%s\",\"hostname\":\"%s\",\"group\":\"%s\",\"owner\":\"%s\",", $1, $2, $3, $4
        printf "\"job_name\":\"%s\",\"job_number\":%s,\"account\":\"%s\",", $5, $6, $7
        printf "\"submission_time\":%.0f,\"start_time\":%.0f,", $9 * 1e6, $10 * 1e6
        printf "\"end_time\":%.0f,\"failed\":%s,\"exit_status\":%s,", $11 * 1e6, $12, $13
        printf "\"project\":\"%s\",\"granted_pe\":\"%s\",\"slots\":%s,", $32, $34, $35
        printf "\"task_number\":%s,\"category\":\"%s\",\"pe_taskid\":\"%s\",", $36, category, $(NF - 3)
        printf "\"usage\":{\"rusage\":{\"ru_utime\":%s,\"ru_stime\":%s,\"ru_maxrss\":%s},", $15, $16, $17
        printf "\"eusage\":{\"cpu\":%s,\"mem\":%s,\"io\":%s,", $37, $38, $39
        printf "\"maxvmem\":%s,\"maxrss\":%s}}}\n", $(NF - 2), peak
    }' "$SGE/accounting"
}

test_every_dialect_gives_the_same_rows() {
    rows_of "$SGE/accounting" >wanted
    printf '[site]\nsge_maxvmem = resident\n' >resident.conf
    sed -E '/^#/d; s/(:[^:]*){2}$//' "$SGE/accounting" >columns-43
    expect_rows wanted columns-43 --config resident.conf
    sed '/^#/d; s/$/:NONE/' "$SGE/accounting" >columns-46
    expect_rows wanted columns-46 --config resident.conf
    as_univa "" >columns-52
    expect_rows wanted columns-52
    as_univa "$(printf ':0%.0s' {53..74})" >columns-74
    expect_rows wanted columns-74
    as_json_lines >accounting.jsonl
    expect_rows wanted accounting.jsonl
}

expect_case() {
    rm -f jobaudit.db
    expect_status 0 jobaudit ingest "$SGE/cases/$1"
    expect_sql "SELECT $2 FROM jobs ORDER BY job_number, start_time" "$(printf '%s\n' "${@:3}")"
}

test_records_that_other_tools_misread() {
    expect_case milliseconds.accounting "start_time, wall_s" "1700000010|100" "1700000010|100"
    expect_case reused-id.accounting "user, wall_s, exit_code" "user01|100|0" "user05|50|1"
    expect_case zero-record.accounting "state, submit_time, end_time, wall_s" \
        "requeued|NULL|NULL|NULL" "completed|1700000005|1700000110|100"
    expect_case maxvmem-is-rss.accounting "mem_req_bytes, mem_peak_bytes, state, exit_code" \
        "17179869184|2147483648|failed|1"
    expect_case colon-in-category.accounting "mem_peak_bytes, mem_req_bytes" "104857600|1073741824"
    expect_case cpu-uint64max.jsonl "cpu_s, mem_peak_bytes" "90.0|52428800"
    expect_case nested-usage.jsonl "cpu_s, mem_peak_bytes" "95.0|52428800" "95.0|52428800"
}

test_a_command_line_of_any_length_is_read_and_not_stored() {
    local command
    command="qsub -v TOKEN=hunter2 -o /data/logs/out job.sh --password hunter2 $(printf '%070000d' 0)"
    sed "s|qsub job.sh|$command|" "$SGE/cases/nested-usage.jsonl" >long.jsonl
    sed "s|qsub job.sh|$command|" "$SGE/cases/milliseconds.accounting" >long.accounting
    sed 's/:102:/:x:/' long.accounting >damaged.accounting
    sed 's/"failed":0/"failed":/' long.jsonl >damaged.jsonl
    expect_status 3 jobaudit ingest long.* damaged.*
    expect_sql "SELECT count(*) FROM jobs" 4
    expect_text jobaudit.db /data/logs
    expect_no_text jobaudit.db hunter2
    expect_no_text err hunter2
}

test_a_growing_file_is_read_whole_wherever_it_was_cut() {
    head -n 6 "$SGE/accounting" >whole
    rows_of whole >wanted
    for missing in 1 2 4 12 30 100 250; do
        rm -f jobaudit.db
        head -c "-$missing" whole >accounting
        expect_status 0 jobaudit ingest accounting
        ((missing == 1)) || expect_text err "line 6: the last record is unfinished"
        tail -c "$missing" whole >>accounting
        expect_status 0 jobaudit ingest accounting
        expect_sql "SELECT * FROM jobs ORDER BY job_id" "$(sed -E ':a; s/\|(\||$)/|NULL\1/; ta' wanted)"
    done
}

test_the_version_line_holds_when_a_load_is_resumed() {
    { echo "# Version: 6.2u5" && cat "$SGE/cases/maxvmem-is-rss.accounting"; } >accounting
    expect_status 0 jobaudit ingest accounting
    cat "$SGE/cases/colon-in-category.accounting" >>accounting
    expect_status 0 jobaudit ingest accounting
    expect_sql "SELECT count(*) FROM runs WHERE peak_basis = 1" 2
}

test_settings_say_what_records_do_not() {
    printf '%s\n' "[cluster big]" "sge_memory_resources = h_vmem" "sge_gpu_resources = cards" \
        "[cluster per-job]" "sge_per_job_resources = h_data gpu" "sge_reserved_usage = yes" >conf
    expect_status 0 jobaudit ingest --config conf --cluster big "$SGE/accounting"
    expect_status 0 jobaudit ingest --config conf --cluster per-job "$SGE/accounting"
    expect_sql "SELECT mem_req_bytes, gpus FROM jobs WHERE job_id = '32' ORDER BY cluster" \
        "NULL|NULL"$'\n'"536870912|1"
    expect_sql "SELECT cpu_s FROM jobs WHERE job_id = '133' ORDER BY cluster" "9.78"$'\n'"NULL"
}

test_qacct_output_is_refused_by_name() {
    expect_refusal "$SGE/qacct-j.txt" "the text of qacct -j"
    expect_refusal "$SGE/qacct-o.txt" "a qacct summary"
    expect_text err "common/accounting"
}
