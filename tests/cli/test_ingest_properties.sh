# shellcheck shell=bash
# However records are split, repeated and shuffled into files, `jobs` holds the same rows.
# shellcheck source=tests/cli/records.sh
source "$ROOT/tests/cli/records.sh"

# scatter SEED KIND <RECORDS: deals each record into one to three of seven files, in random order.
# A sacct job stays with its steps, and each of its files gets the header that the job had.
scatter() {
    awk -v seed="$1" -v kind="$2" '
        function finish(copies) {
            for (copies = 1 + int(rand() * 3); record != "" && copies > 0; copies--) {
                dealt[count++] = record
                header_of[count - 1] = header
            }
            record = ""
        }
        BEGIN { srand(seed); count = 0; FS = "|" }
        kind == "slurm" && /(^|\|)JobID\|/ {
            finish(); header = $0 "\n"
            for (i = 1; i <= NF; i++) if ($i == "JobID") id = i
            next
        }
        kind == "slurm" && $id !~ /\./ || kind == "sge" { finish() }
        kind == "sge" && /^#/ { header = header $0 "\n"; next }
        { record = record $0 "\n" }
        kind == "condor" && /^\*\*\*/ { finish() }
        END {
            finish()
            for (; count > 0; count--) {
                pick = int(rand() * count)
                file = "parts/" int(rand() * 7)
                if (written[file] != header_of[pick]) printf "%s", header_of[pick] >file
                written[file] = header_of[pick]
                printf "%s", dealt[pick] >file
                dealt[pick] = dealt[count - 1]
                header_of[pick] = header_of[count - 1]
            }
        }'
}

# expect_order_is_irrelevant KIND: of the file `records`. Odd seeds load each file on its own.
expect_order_is_irrelevant() {
    jobaudit ingest --quiet --db whole.db records
    for seed in 1 2 3 4; do
        rm -rf parts jobaudit.db && mkdir parts
        scatter "$seed" "$1" <records
        printf '%s\n' parts/* | xargs -n $((seed % 2 ? 1 : 7)) jobaudit ingest --quiet
        expect_same_jobs whole.db
    done
}

test_generated_jobs_of_each_scheduler() {
    for kind in slurm sge condor; do
        rm -f whole.db
        generate-jobs "$kind" --jobs 1500 >records
        expect_order_is_irrelevant "$kind"
    done
}

test_grid_engine_tasks_and_reschedules() {
    cp "$FIXTURES/sge/accounting" records
    expect_order_is_irrelevant sge
}

test_htcondor_history() {
    gzip -dc "$FIXTURES"/condor/v25.14/history*.gz >records
    expect_order_is_irrelevant condor
}

test_rich_and_poor_dumps_of_jobs_in_every_state() {
    {
        for id in {1..200}; do
            echo "$SACCT_HEADER"
            for state in PENDING RUNNING COMPLETED; do
                sacct_job "$id" "$state"
                ((id % 5 > 0)) || [[ $state != RUNNING ]] || break
            done
            echo 'JobID|User|State|Submit|ReqMem|Account'
            echo "$id|ann|RUNNING|2026-11-02T10:00:00|4G|lab$((id % 3))"
        done
    } >records
    expect_order_is_irrelevant slurm
    expect_sql "SELECT state, count(*), count(account), count(wall_s) FROM jobs GROUP BY 1" \
        $'completed|160|160|160\nrunning|40|40|40'
}
