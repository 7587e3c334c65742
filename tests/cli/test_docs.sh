# shellcheck shell=bash
# The manual's examples run on the sample data, and it names all that there is.

PAGES=("$ROOT/README.md" "$ROOT"/docs/*.md)

load_samples() {
    cp -R "$ROOT/sample-data" .
    jobaudit ingest --quiet sample-data/records
}

# blocks LANGUAGE PAGE...: writes each fenced block to a file in blocks/.
blocks() {
    mkdir blocks
    awk -v fence='```'"$1" '/^```/ { file = $0 == fence ? sprintf("blocks/%03d", ++count) : ""; next }
                            file { print >file }' "${@:2}"
}

# A line that is no command must be a line of the output of the command above it.
test_console_examples() {
    load_samples
    blocks console "${PAGES[@]}"
    while IFS= read -r line; do
        case $line in
        '$ '*) expect_status 0 bash -c "${line#$ }" ;;
        *) expect_text out "$line" ;;
        esac
    done < <(cat blocks/*)
}

test_configurations_are_valid() {
    load_samples
    blocks ini "${PAGES[@]}"
    sed 's/^#\([^ ]\)/\1/' "$ROOT/packaging/examples/jobaudit.conf" >blocks/uncommented
    for file in blocks/* "$ROOT/packaging/examples/jobaudit.conf"; do
        expect_status 0 jobaudit status --db jobaudit.db --config "$file"
    done
}

test_the_example_rule_finds_its_jobs() {
    load_samples
    blocks sql "$ROOT/docs/site-rules.md"
    sed "s/= 'old'/= 'shared'/" blocks/001 >blocks/old-queue.sql
    printf '[site]\nrules_dir = blocks\n' >conf
    expect_status 0 jobaudit analyze --config conf
    expect_text out 'warning: old-queue'
}

test_links_lead_somewhere() {
    for page in "${PAGES[@]}"; do
        while read -r link; do
            [[ -e ${page%/*}/$link ]] || fail "$page links to $link"
        done < <(grep -oP '\]\(\K(?!https:)[^)#]+' "$page")
    done
}

test_every_rule_is_documented_and_has_a_sample_offender() {
    load_samples
    printf '[rule too-many-cores]\nmax_cores = 16\n' >conf
    jobaudit analyze --config conf --format json | jq -r '.[].rule' >found
    cat "${PAGES[@]}" >manual
    for rule in "$ROOT"/sql/rules/*.sql; do
        expect_text found "$(basename "$rule" .sql)"
        expect_text manual "\`$(basename "$rule" .sql)\`"
    done
}

test_the_man_page_has_every_option() {
    tr -d "\\\\" <"$ROOT/packaging/man/jobaudit.1" >page
    for command in $(jobaudit --help | grep -oP '^  \K(?!jobaudit)[a-z]+'); do
        for word in "$command" $(jobaudit help "$command" | grep -oP '^  \K--[a-z-]+'); do
            expect_text page "$word"
        done
    done
}

test_documented_views_have_their_columns() {
    load_samples
    awk '/^\.SH/ { view = $2 ~ /^[a-z]/ ? $2 : "" }
         view && item { sub(/^\.B /, ""); print "SELECT " $0 " FROM " view " LIMIT 1;" }
         { item = /^\.TP/ }' "$ROOT/packaging/man/jobaudit-schema.5" >selects
    expect_text selects 'FROM findings'
    expect_status 0 sqlite3 -bail jobaudit.db '.read selects'
}
