# shellcheck shell=bash
# shellcheck source=tests/cli/report_support.sh
source "$ROOT/tests/cli/report_support.sh"

test_findings_are_compared_with_a_named_period() {
    for user in user01 user02 user03 user05; do add_jobs $user physics solve 1 8 2026-10; done
    jobaudit analyze --period 2026-10 >out
    add_jobs user01 physics solve 1 6 2026-11
    add_jobs user02 physics solve 8 8 2026-11
    add_jobs user04 physics solve 1 8 2026-11
    add_jobs user05 physics solve 1 3 2026-11 1
    jobaudit report --quiet --period 2026-11 --out web
    expect_words web/index.html 'Compared with October 2026'
    expect_words web/users/user01/index.html 'continuing 1,400 excess core-hours; 1,960 in October 2026'
    expect_text web/users/user04/index.html '>new<'
    expect_text web/users/user02/index.html 'Fixed, thank you'
    expect_text web/users/user05/index.html '>was a warning<'
    grep -q '>user02<.*>fixed<' web/findings.html
    grep -q '>user03<.*>inactive<' web/findings.html
    grep -q '>user05<.*>now a note<.*1,960 excess core-hours in October 2026; now 20' web/findings.html
    grep -A4 'Repeat offenders' web/findings.html | grep -q '>user01<.*>2 <'
    expect_links_resolve web
}

test_nothing_is_new_when_nothing_was_compared() {
    add_month 2026-10
    add_month 2026-11
    jobaudit analyze --period 2026-10-01..2026-10-07 >out
    jobaudit report --quiet --period 2026-11 --out web
    expect_text web/index.html 'There is no earlier period of this length to compare with'
    expect_equal "$(grep -rlE '>new<|[0-9] new' web || true)" ''
}

test_acknowledged_findings_come_last_and_say_so() {
    for month in 2026-10 2026-11; do
        add_jobs user01 physics solve 1 8 $month
        add_jobs user02 physics solve 1 6 $month
    done
    jobaudit analyze --period 2026-10 >out
    jobaudit ack user01 cpu-oversubscribed --until 2099-01-01 >out
    jobaudit report --quiet --period 2026-11 --out web
    grep -A5 'Repeat offenders' web/findings.html | tail -2 >repeaters
    head -1 repeaters | grep -q '>user02<'
    tail -1 repeaters | grep -q '>user01<.*acknowledged until'
    expect_no_text web/index.html '<li data-user="user01"'
    expect_text web/index.html '<li data-user="user02"'
}

# report_after_a_warning REASON: October has warnings from a rule that is always a little blind. In
# November user01's is gone and user02's is a note, and REASON, in SQL, blinds the rule further.
report_after_a_warning() {
    mkdir -p rules
    cat >rules/collected.sql <<SQL
-- title: Collected
-- explanation: A test.
-- unit: things
-- part: findings
SELECT cluster, user, 9 AS harm, 'warning' AS severity, 'Seen.' AS summary
FROM user_summary WHERE local_date(:period_start) < '2026-11'
UNION ALL
SELECT cluster, user, 1, 'note', 'Seen.'
FROM user_summary WHERE local_date(:period_start) >= '2026-11' AND user = 'user02';
-- part: judged
SELECT cluster, user, 1 AS judged FROM user_summary;
-- part: blind
SELECT NULL AS cluster, 'one host is never sampled' AS reason, NULL AS cure
UNION ALL SELECT NULL, $1, NULL WHERE $1 IS NOT NULL AND local_date(:period_start) >= '2026-11';
SQL
    printf '[site]\nrules_dir = rules\n' >conf
    jobaudit analyze --config conf --period 2026-10 >out
    jobaudit report --quiet --config conf --period 2026-11 --out web
}

test_a_finding_is_not_fixed_by_losing_its_evidence() {
    for user in user01 user02; do
        add_jobs $user physics solve 1 1 2026-10
        add_jobs $user physics solve 1 1 2026-11
    done
    report_after_a_warning NULL
    expect_text web/users/user01/index.html 'Fixed, thank you'
    expect_text web/users/user02/index.html 'was a warning'
    report_after_a_warning "'the collector stopped'"
    expect_no_text web/users/user01/index.html 'Fixed'
    expect_equal "$(grep -E 'was a warning|>improving<' web/users/user02/index.html || true)" ''
    expect_equal "$(grep -c '>user0[12]<.*>unchecked<' web/findings.html)" 2
}
