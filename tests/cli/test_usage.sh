# shellcheck shell=bash

commands() {
    jobaudit --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

test_every_command_has_help_with_examples() {
    expect_equal "$(commands | xargs)" 'run ingest scan analyze report mail ack query job advise replay status prune'
    local command
    for command in $(commands); do
        expect_status 0 jobaudit "$command" --help
        expect_text out "Usage: jobaudit $command"
        sed -n '/^Examples:/,$p' out >examples
        expect_text examples "jobaudit $command"
        expect_equal "$(jobaudit help "$command")" "$(cat out)"
    done
}

test_version() {
    expect_equal "$(jobaudit --version)" "jobaudit $(sed -n 's/^VERSION := //p' "$ROOT/Makefile")"
}

test_wrong_usage_gives_one_line_and_status_2() {
    local words message
    while IFS='|' read -r words message; do
        # shellcheck disable=SC2086 # several words
        expect_status 2 jobaudit $words
        expect_equal "$(wc -l <err)" 1
        expect_text err "$message"
    done <<'END'
|no command is given
frobnicate|unknown command "frobnicate"
status --frobnicate|--frobnicate
status --send|--send
status extra|unexpected argument "extra"
ingest|ingest needs FILE
status --db|--db
status --db=|--db has an empty value
status --cluster a --cluster b|--cluster is given more than once
status --format xml|table, csv or json
status --period 2026-13|2026-13
run dump.txt --period someday|someday
run dump.txt --user a --group b|--user or --group
query no-such-query|no query is named
query node-jobs|needs --node
END
    [[ ! -e jobaudit.db ]]
}

test_options_may_stand_before_the_command() {
    printf 'JobID|User\n1|status\n' | jobaudit --db a.db --quiet ingest -
    expect_status 0 jobaudit --user status --format=csv --db a.db query 'SELECT job_id FROM jobs'
    expect_equal "$(tr -d '\r' <out)" $'job_id\n1'
}

test_a_missing_or_wrong_configuration_is_named() {
    expect_status 1 jobaudit status --config missing.conf
    expect_text err missing.conf
    printf '[site]\ncolour = red\n' >site.conf
    expect_status 1 jobaudit status --config site.conf
    expect_text err 'site.conf: [site] colour: unknown key'
}

test_output_that_cannot_be_written_is_a_failure() {
    expect_status 1 sh -c 'jobaudit query >/dev/full'
    expect_text err 'cannot write the output'
}
