# shellcheck shell=bash
# Shared by the tests of the job readers.

# rows_of FILE [OPTION...]: every row of `jobs` after a load into an empty database.
rows_of() {
    rm -f rows.db
    expect_status 0 jobaudit ingest --db rows.db "$@"
    sqlite3 -init /dev/null -batch rows.db "SELECT * FROM jobs ORDER BY job_id, start_time, state"
}

# expect_rows WANTED FILE [OPTION...]: WANTED holds the rows that `rows_of` must give.
expect_rows() {
    [[ -s $1 ]] || fail "$1 is empty"
    rows_of "${@:2}" >rows
    cmp -s "$1" rows || fail "other rows from: ${*:2}"$'\n'"$(diff "$1" rows | head -n 8)"
}

# expect_rows_however_saved FILE: the ways in which a terminal or an editor changes a file.
expect_rows_however_saved() {
    gzip -dcf "$1" >clean
    rows_of clean >wanted
    sed 's/$/\r/' clean >crlf
    tr '\n' '\r' <clean >cr
    { printf '\xef\xbb\xbf' && cat clean; } >bom
    { printf '\n\n' && cat clean && printf '\n \n'; } >blank-lines
    { printf 'Jobs of November\n[root@head ~]# cat dump\n' && cat clean; } >prompt
    printf '%s' "$(cat clean)" >no-last-newline
    cat clean clean >twice
    for variant in crlf cr bom blank-lines prompt no-last-newline twice; do
        expect_rows wanted "$variant"
    done
}

# expect_refusal FILE TEXT
expect_refusal() {
    expect_status 1 jobaudit ingest "$1"
    expect_text err "$2"
}

# import_truth FILE: makes the table `truth`, all text, in ./jobaudit.db.
import_truth() {
    printf '.mode ascii\n.separator "\\t" "\\n"\n.import "%s" truth\n' "$1" |
        sqlite3 -init /dev/null -batch jobaudit.db
}

# disagreements TABLE NAME CONDITION...: SQL for "job|NAME" of each row that fails a CONDITION.
disagreements() {
    local table=$1 union=
    shift
    while (($# > 0)); do
        echo "$union SELECT job, '$1' FROM $table WHERE NOT coalesce($2, 0)"
        union="UNION ALL"
        shift 2
    done
    echo "ORDER BY 1, 2"
}
