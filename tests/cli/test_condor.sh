# shellcheck shell=bash
# Records of two HTCondor pools, for jobs that measured themselves (truth.tsv).
# shellcheck source=tests/cli/reader_support.sh
source "$ROOT/tests/cli/reader_support.sh"

CONDOR=$FIXTURES/condor
POOL=$CONDOR/v25.14

# expect_truth VERSION EXCEPTION...
expect_truth() {
    expect_status 0 jobaudit ingest "$CONDOR/$1"/history*
    import_truth "$CONDOR/$1/truth.tsv"
    expect_sql "SELECT count(*) - (SELECT count(*) FROM jobs) FROM truth" 0
    # Resident memory is sampled, and leaves out 5 MB of the small jobs' own figure.
    expect_sql "WITH pairs AS (
            SELECT label AS job, owner, t.state AS true_state, t.cpu_s AS true_cpu_s, req_cores,
                elapsed_s, req_mem_bytes, peak_mem_bytes, j.*
            FROM truth AS t LEFT JOIN jobs AS j USING (job_id) WHERE label <> 'dagman')
        $(disagreements pairs \
            user "user = owner" \
            cores "cores = req_cores + 0" \
            memory "mem_req_bytes IS nullif(req_mem_bytes + 0, 0)" \
            start "(start_time IS NULL) = (elapsed_s = '')" \
            wall "elapsed_s = '' AND wall_s IS NULL OR wall_s - elapsed_s BETWEEN -1 AND 4" \
            cpu "true_cpu_s = '' AND cpu_s IS NULL OR true_cpu_s - cpu_s BETWEEN -1 AND 3" \
            peak "mem_peak_bytes IS NULL AND elapsed_s + 0 < 2
                OR abs(mem_peak_bytes - peak_mem_bytes) <= max(0.03 * peak_mem_bytes, 6e6)" \
            state "CASE WHEN true_state LIKE 'failed_exit_%' THEN 'failed_exit_' || exit_code
                WHEN true_state LIKE 'failed_signal_%' THEN 'failed_signal_' || (exit_code - 128)
                ELSE true_state END = true_state AND state = CASE
                WHEN true_state LIKE '%memory_hold' THEN 'out_of_memory'
                WHEN true_state LIKE '%time_hold' THEN 'timeout'
                WHEN true_state LIKE 'removed%' THEN 'cancelled'
                WHEN true_state LIKE 'failed%' THEN 'failed' ELSE true_state END")" \
        "$(printf '%s\n' "${@:2}")"
    expect_sql "SELECT state, mem_req_bytes FROM jobs WHERE job_id = '24.0'" "completed|NULL"
}

EXCEPTIONS=(
    'mem_default|memory' 'mem_default_big|memory' # with no request, the slot is given
    'mem_edited_late|peak' 'mem_spike|peak'       # the peak came after the last sample
    'periodic_remove|state'                       # removed for passing its MaxRuntime: a timeout
)

test_jobs_of_25_14_agree_with_what_they_measured() {
    expect_truth v25.14 "${EXCEPTIONS[@]}"
}

test_jobs_of_23_9_agree_with_what_they_measured() {
    expect_truth v23.9 "${EXCEPTIONS[@]}"
}

test_names_groups_and_gpus() {
    expect_status 0 jobaudit ingest "$POOL"/history*
    expect_sql "SELECT name FROM jobs WHERE job_number BETWEEN 21 AND 23 ORDER BY job_number" \
        $'<script>alert("x")</script> & Zoë 日本語\n=SUM(A1:A9)\na,b\tc\\"d'
    expect_sql "SELECT group_name FROM jobs WHERE job_id = '17.0'" group_genomics.assembly
    expect_sql "SELECT gpus, gpu_use_pct BETWEEN 20 AND 30, hosts FROM jobs WHERE job_id = '16.0'" \
        "1|1|node01.cluster.test"
}

test_two_pools_with_the_same_ids_stay_apart() {
    expect_status 0 jobaudit ingest "$CONDOR"/v*/history*
    expect_sql "SELECT count(*) FROM jobs WHERE job_id = '1.0'" 2
}

test_every_whole_form_gives_the_same_rows() {
    rows_of "$CONDOR"/v23.9/history* >wanted
    expect_rows wanted "$CONDOR/v23.9/json.gz"
    rows_of "$POOL"/history* >wanted
    for form in long json jsonl; do
        expect_rows wanted "$POOL/$form.gz"
    done
    gzip -dc "$POOL"/history* "$POOL/long.gz" "$POOL/history.gz" >joined
    expect_rows wanted joined
    grep -aE '^[^|]*\|[^|]*\|(2|21)\.0\|' wanted >two
    expect_rows two "$POOL/per-job"
}

test_poorer_forms_change_nothing_in_either_order() {
    rows_of "$POOL"/history* >wanted
    local poorer=("$POOL"/af-h*t.gz "$POOL/projected.txt" "$POOL/held.gz")
    expect_rows wanted "$POOL"/history* "${poorer[@]}"
    expect_rows wanted "${poorer[@]}" "$POOL"/history*
}

test_a_table_gives_the_facts_that_it_holds() {
    local facts="SELECT job_id, user, group_name, workdir, submit_time, start_time, end_time, wall_s,
        cpu_s, cores, mem_req_bytes, mem_peak_bytes, replace(state, 'timeout', 'cancelled') FROM"
    expect_status 0 jobaudit ingest --db history.db "$POOL"/history*
    local differing="ATTACH 'history.db' AS history;
        SELECT job_id FROM ($facts history.jobs EXCEPT $facts main.jobs)"
    expect_status 0 jobaudit ingest "$POOL/af-hrt.gz"
    expect_sql "$differing" ""
    rm jobaudit.db
    expect_status 0 jobaudit ingest "$POOL/af-ht.gz"
    expect_sql "$differing" 5.0 # without :r, a request that follows usage is evaluated after the fact
}

test_a_table_with_no_header_needs_columns() {
    rows_of "$POOL/af-ht.gz" >wanted
    gzip -dc "$POOL/af-ht.gz" | tail -n +2 >headerless
    expect_refusal headerless --columns
    expect_rows wanted headerless --columns "$(gzip -dc "$POOL/af-ht.gz" | sed '1!d; y/\t/,/')"
}

test_a_table_with_every_cell_quoted() {
    gzip -dc "$POOL/af-ht.gz" | grep -v '^23 ' >plain # its name holds a tab
    rows_of plain >wanted
    sed 's/"/""/g; s/[^\t]*/"&"/g' plain >quoted
    expect_rows wanted quoted
}

test_however_saved() {
    for form in history long json jsonl af-ht; do
        expect_rows_however_saved "$POOL/$form.gz"
    done
}

expect_case() {
    rm -f jobaudit.db
    expect_status "${STATUS:-0}" jobaudit ingest "$CONDOR/cases/$1"
    expect_sql "SELECT $2 FROM jobs ORDER BY job_id, schedd" "$(printf '%s\n' "${@:3}")"
}

test_records_that_other_tools_misread() {
    expect_case restart-wall.history "wall_s, load, (SELECT lost_wall_s FROM runs)" "3600|0.95|10800"
    expect_case removed-committed-zero.history "state, wall_s, load, exit_code" \
        "cancelled|3600|0.95|NULL"
    expect_case out-of-order.history "job_id, end_time" \
        "105.0|1700090000" "106.0|1700003700" "107.0|1700095000"
    expect_case missing-wall.history "wall_s, cpu_s" "3600|3420.0"
    expect_case request-expression.history "mem_req_bytes, mem_peak_bytes" \
        "134217728|83886080" "6291456000|NULL"
    expect_case two-arrays.json "job_id, schedd" "114.0|ap1.cluster.test" "114.0|ap2.cluster.test"
    STATUS=3 expect_case separator-in-value.af.txt "job_id, cores, wall_s" "112.0|1|3600"
    expect_text err "line 3: 7 fields for 6 columns"
}

test_a_growing_history_is_read_whole_wherever_it_was_cut() {
    local whole=$CONDOR/cases/out-of-order.history
    for missing in 80 90 300 500 1200; do
        rm -f jobaudit.db
        head -c "-$missing" "$whole" >history
        expect_status 0 jobaudit ingest history
        expect_text err "the last record is unfinished"
        expect_sql "SELECT count(*) FROM jobs WHERE job_id = '107.0'" 0
        tail -c "$missing" "$whole" >>history
        expect_status 0 jobaudit ingest history
        expect_sql "SELECT count(*), sum(cpu_s) FROM jobs" "3|10260.0"
    done
}

test_environments_and_arguments_are_not_stored() {
    local secrets='Environment = "TOKEN=hunter2"\nArguments = "--password hunter2"\nEnv = "A=hunter2"'
    sed "s/^ProcId.*/&\n$secrets/; s/^RequestMemory = 1500.*/hunter2\"/" \
        "$CONDOR/cases/request-expression.history" >history
    sed 's/"ProcId": 0,/& "Args": "hunter2",/; s/"ap2.*/"a" hunter2/' \
        "$CONDOR/cases/two-arrays.json" >dump.json
    printf 'ClusterId\tProcId\tArgs\tQDate\n1\t0\thunter2\t1796111995\n2\t0\ta\thunter2\n' >table
    expect_status 3 jobaudit ingest history dump.json table
    expect_sql "SELECT (SELECT count(*) FROM jobs), count(*) FROM rejects" "3|3"
    expect_no_text jobaudit.db hunter2
    expect_no_text err hunter2
}

test_a_site_names_its_time_limit() {
    sed 's/^ProcId.*/&\nwalltimehours = 2/' "$CONDOR/cases/restart-wall.history" >history
    printf '[site]\ncondor_time_attributes = +WallTimeHours\n' >conf
    expect_status 0 jobaudit ingest --config conf history
    expect_sql "SELECT wall_req_s FROM jobs" 7200
}

test_the_unit_of_a_time_limit_is_read_in_any_case() {
    sed 's/^ProcId.*/&\nMaxWallTimeMins = 60/' "$CONDOR/cases/restart-wall.history" >history
    printf '[site]\ncondor_time_attributes = maxwalltimemins\n' >conf
    expect_status 0 jobaudit ingest --config conf history
    expect_sql "SELECT wall_req_s FROM jobs" 3600
}

test_no_match_is_no_error() {
    printf '[\n]\n' >empty.json
    expect_status 0 jobaudit ingest empty.json
    expect_sql "SELECT count(*) FROM jobs" 0
}

test_other_forms_are_refused_by_name() {
    expect_refusal "$POOL/empty.xml" "HTCondor's XML"
    expect_refusal "$POOL/epoch_history.gz" "HTCondor epochs"
    expect_refusal "$POOL/epochs-long.gz" "HTCondor epochs"
    expect_refusal "$POOL/table.txt" "default table"
    echo "000 (001.000.000) 2026-11-03 10:00:00 Job submitted from host: <127.0.0.1:9618>" >jobs.log
    expect_refusal jobs.log "event log"
    expect_text err "condor_history -long"
    printf 'Owner QDate RequestCpus\nuser01 1700000000 1\n' >no-ids
    expect_refusal no-ids "no ClusterId and ProcId"
}
