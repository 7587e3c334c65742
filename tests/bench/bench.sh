#!/usr/bin/env bash
# Usage: BUILD=DIR bench.sh [PART...], where a part is a function part_NAME here or in part_*.sh.
# Runs jobaudit and its peers in turn on the same generated data. Peers are taken from PATH.
# BENCH_JOBS (1000000) scales the data; of BENCH_ROUNDS (3) runs, the fastest counts.
set -euo pipefail
# shellcheck source=tests/bench/measure.sh
source "$(dirname "$0")/measure.sh"
for file in "$(dirname "$0")"/part_*.sh; do
    # shellcheck source=/dev/null
    source "$file"
done
export PATH=$BUILD:$PATH JOBAUDIT_CONFIG=/dev/null JOBAUDIT_DB=jobaudit.db TZ=UTC LC_ALL=C
jobs=${BENCH_JOBS:-1000000}
rounds=$(seq "${BENCH_ROUNDS:-3}")

has() {
    command -v "$1" >/dev/null
}

# generate KIND JOBS [OPTION...]
generate() {
    generate-jobs "$1" --jobs "${@:2}" >records
}

ask() {
    jobaudit query --format csv "$1" | tail -n 1
}

load_afresh() {
    rm -f jobaudit.db
    measure 'jobaudit ingest' jobaudit ingest --format json records
    must_equal 'the count of rejects' "$(jq '.[0].rejected' output)" 0
    stored=$(ask 'SELECT count(*) FROM runs')
}

show_load() {
    heading "$1: $stored jobs, $(($(stat -c %s records) / 1000000)) MB"
    show 'jobaudit ingest' '< 150'
    judge '  database, per job' "$(calculate "$(stat -c %s jobaudit.db) / $stored")" bytes '< 160'
}

# import_with_sqlite SEPARATOR
import_with_sqlite() {
    rm -f peer.db
    local columns
    columns=$(grep -m 1 -v '^#' records | awk -F "$1" '{ for (i = 1; i < NF; i++) printf "c%d, ", i }')
    measure 'sqlite3 .import' sqlite3 peer.db "CREATE TABLE t ($columns last)" '.mode ascii' \
        ".separator $1 \\n" '.import records t'
    must_equal "sqlite3's count of rows" "$(sqlite3 peer.db 'SELECT max(rowid) FROM t')" "$(wc -l <records)"
}

import_with_duckdb() {
    has duckdb || return 0
    rm -f peer.duckdb
    measure 'DuckDB read_csv' duckdb peer.duckdb \
        "CREATE TABLE t AS FROM read_csv('records', delim = '|', quote = '', all_varchar = true)"
    must_equal "DuckDB's count of rows" \
        "$(duckdb -csv -noheader peer.duckdb 'SELECT count(*) + 1 FROM t')" "$(wc -l <records)"
}

# slurm_month TITLE [OPTION...]
slurm_month() {
    generate slurm "$jobs" "${@:2}"
    for _ in $rounds; do
        load_afresh
        import_with_duckdb
        import_with_sqlite '|'
        rm -rf run.db report
        measure 'jobaudit run' jobaudit run records --db run.db --out report
    done
    show_load "$1"
    compare 'jobaudit ingest' 'DuckDB read_csv' '>= 3'
    compare 'jobaudit ingest' 'sqlite3 .import'
    heading "Load, analysis and report of the same: $(find report/users/ -name index.html | wc -l) users"
    show 'jobaudit run' '< 400'
    compare 'jobaudit run' 'DuckDB read_csv' '>= 1.5'
}

end='try_cast("End" AS TIMESTAMP)'

# compare_sum QUERY KEY: a usage query against DuckDB's sum of core-hours by KEY.
compare_sum() {
    for _ in $rounds; do
        measure "query $1" jobaudit query "$1" --db run.db --period 2026-11
        if has duckdb; then
            measure "DuckDB's $1" duckdb -readonly peer.duckdb "SELECT $2, count(*),
                sum(epoch($end - try_cast(Start AS TIMESTAMP)) * AllocCPUS::BIGINT) / 3600
                FROM t WHERE User <> '' GROUP BY 1"
        fi
    done
    judge "jobaudit query $1" "${seconds[query $1]}" s
    compare "query $1" "DuckDB's $1" '>= 1'
}

part_slurm() {
    slurm_month 'A Slurm month'
    local job user
    job=$(ask "SELECT job_id FROM jobs LIMIT 1 OFFSET $((stored / 2))")
    user=$(ask 'SELECT user FROM jobs GROUP BY user ORDER BY count(*) DESC LIMIT 1')
    for _ in $rounds; do
        measure job jobaudit job "$job" --db run.db
        measure status jobaudit status --db run.db
        measure user jobaudit report --user "$user" --db run.db --out report
    done
    heading 'Questions about it'
    judge 'jobaudit job ID' "${seconds[job]}" s '< 0.1'
    judge 'jobaudit report --user, for the busiest user' "${seconds[user]}" s '< 0.5'
    judge 'jobaudit status' "${seconds[status]}" s '< 1'
    compare_sum top-users User
    compare_sum usage-by-day "date_trunc('day', $end)"
    compare_sum usage-by-month "date_trunc('month', $end)"
}

part_unique() {
    slurm_month 'A Slurm month with unique names and directories' --unique
}

part_sge() {
    generate sge $((jobs + jobs / 100))
    local first_lines=$(($(wc -l <records) * 100 / 101))
    tail -n +$((first_lines + 1)) records >appended
    head -n "$first_lines" records >first
    for _ in $rounds; do
        cp first records
        import_with_sqlite :
        if has qacct && qacct -o -f appended >/dev/null 2>&1; then
            measure 'qacct -o' qacct -o -f records
        fi
        load_afresh
        cat appended >>records
        cp jobaudit.db grown.db
        measure appended jobaudit ingest records --db grown.db --format json
        must_equal 'the count of appended jobs' "$(jq '.[0].loaded' output)" "$(wc -l <appended)"
    done
    cp first records
    show_load 'A Grid Engine month'
    compare 'jobaudit ingest' 'sqlite3 .import' '>= 2.5'
    compare 'jobaudit ingest' 'qacct -o' '>= 2.5'
    judge 'after 1% was appended, of the first load' \
        "$(calculate "100 * ${seconds[appended]} / ${seconds[jobaudit ingest]}")" % '< 5'
}

part_condor() {
    generate condor $((jobs / 5))
    for _ in $rounds; do
        load_afresh
        if has condor_history; then
            CONDOR_CONFIG=ONLY_ENV measure condor_history condor_history -file records -af ClusterId \
                ProcId Owner RequestCpus RequestMemory MemoryUsage RemoteUserCpu RemoteWallClockTime
            must_equal "condor_history's count of jobs" "$(wc -l <output)" "$stored"
        fi
    done
    show_load 'An HTCondor month'
    compare 'jobaudit ingest' condor_history '>= 10'
}

part_scan() {
    local files=$((jobs / 2)) folder
    # A fifth of the files in one crowded folder, the rest 100 to a folder.
    mkdir -p tree/crowded
    (cd tree/crowded && seq $((files / 5)) | xargs touch)
    for folder in $(seq $((files * 4 / 5 / 100))); do
        mkdir -p "tree/$((folder / 50))/$folder"
        seq -f "tree/$((folder / 50))/$folder/%g.dat" 100
    done | xargs touch
    for _ in $rounds; do
        measure 'find -printf' find tree -mindepth 1 -printf '%h\n'
        mv output found
        rm -f jobaudit.db
        measure 'jobaudit scan' jobaudit scan tree
    done
    must_equal 'the count of entries' "$(ask 'SELECT sum(entries) FROM directory_owners')" "$(wc -l <found)"
    heading "A tree of $files files, with a warm cache"
    show 'jobaudit scan' '< 50'
    compare 'jobaudit scan' 'find -printf' '>= 2'
}

part_year() {
    local month
    for month in {-11..-1}; do
        generate slurm "$jobs" --month "$month"
        jobaudit ingest --quiet records --db eleven.db
    done
    generate slurm "$jobs"
    for _ in $rounds; do
        rm -f alone.db
        measure first jobaudit ingest records --db alone.db
        cp eleven.db jobaudit.db
        measure twelfth jobaudit ingest records
    done
    measure 'first analysis' jobaudit analyze --period 2026-11
    for _ in $rounds; do
        measure 'in the year' jobaudit analyze --period 2026-11
        measure alone jobaudit analyze --period 2026-11 --db alone.db
    done
    heading "A Slurm year: $(ask 'SELECT count(*) FROM runs') jobs"
    judge 'database' "$(calculate "$(stat -c %s jobaudit.db) / 1e6")" MB
    judge 'load of a month as the first' "${seconds[first]}" s
    judge '  peak memory' "${megabytes[first]}" MB
    judge 'load of it as the twelfth' "${seconds[twelfth]}" s
    judge '  peak memory' "${megabytes[twelfth]}" MB '< 150'
    judge '  against the first' "$(calculate "${seconds[twelfth]} / ${seconds[first]}")" x '<= 1.5'
    judge 'first analysis, which tallies earlier months' "${seconds[first analysis]}" s
    judge "a month's analysis" "${seconds[in the year]}" s
    judge '  peak memory' "${megabytes[in the year]}" MB
    judge '  against that month alone' "$(calculate "${seconds[in the year]} / ${seconds[alone]}")" x '<= 1.1'
}

mapfile -t parts < <(compgen -A function part_)
(($# > 0)) || set -- "${parts[@]#part_}"
echo "$(nproc) cores:$(grep -m 1 '^model name' /proc/cpuinfo | cut -d: -f2)"
for part in "$@"; do
    declare -F "part_$part" >/dev/null || {
        echo "bench: there is no part named $part" >&2
        exit 2
    }
    rm -rf "$BUILD/bench" && mkdir "$BUILD/bench"
    (
        cd "$BUILD/bench"
        "part_$part"
    )
    rm -rf "$BUILD/bench"
done
