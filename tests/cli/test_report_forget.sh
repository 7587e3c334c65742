# shellcheck shell=bash
# shellcheck source=tests/cli/report_support.sh
source "$ROOT/tests/cli/report_support.sh"

test_a_removed_user_is_on_no_page_of_any_period() {
    jobaudit run --quiet "$ROOT"/sample-data/records --out web
    jobaudit report --quiet --out web --period 2026-11-01..2026-11-15
    # The one leads the findings and the storage, and the other the file server's load.
    for user in user25 user01; do
        expect_text web/periods/2026-11-01--2026-11-15_storage.html $user
        jobaudit prune --quiet --user $user --out web
        expect_equal "$(grep -rl $user web || true)" ''
    done
    expect_text web/periods/2026-11-01--2026-11-15_findings.html user07
    expect_links_resolve web
}

test_only_that_user_goes_and_totals_stay() {
    add_jobs 1 7 solve 1 8 2026-11
    add_jobs 11 7 'run 1 again' 1 8 2026-11
    add_jobs "o'b&c" "o'b&c" solve 1 8 2026-11
    jobaudit report --quiet --out web
    jobaudit prune --quiet --user 1 --out web
    jobaudit prune --quiet --user "o'b&c" --out web
    expect_equal "$(cd web && echo users/* groups/*)" 'users/11 groups/7'
    expect_equal "$(grep -rlE 'data-user="1"|b&amp;c' web || true)" ''
    expect_words web/people.html 'Warnings 11 7 28 0 280'
    expect_words web/groups/7/index.html 'Core-hours 560'
    expect_words web/groups/7/index.html 'Asked for 1 core'
    expect_links_resolve web

    jobaudit report --quiet --out web
    expect_equal "$(cd web && echo users/*)" 'users/11'
    expect_words web/index.html 'Core-hours 840'
}

test_an_unmarked_page_that_names_the_user_is_deleted() {
    add_month 2026-11
    jobaudit report --quiet --out web
    echo '<td>user01<td>user02' >web/periods/2026-09.html
    echo '<td>user012' >web/periods/2026-10.html
    printf 'periods/2026-%s.html\n' 09 10 >>web/.jobaudit/files
    jobaudit prune --quiet --user user01 --out web
    [[ ! -e web/periods/2026-09.html && -e web/periods/2026-10.html ]]
}

test_the_name_goes_from_sentences_about_others() {
    add_month 2026-11
    mkdir rules
    cat >rules/guest.sql <<'SQL'
-- title: A guest
-- explanation: A test.
-- unit: things
-- part: findings
SELECT 'slurm' AS cluster, 'user02' AS user, 1 AS harm, 'Writes in /home/user01/x.' AS summary;
SQL
    printf '[site]\nrules_dir = rules\n' >conf
    jobaudit report --quiet --config conf --out web
    jobaudit prune --quiet --user user01 --out web
    expect_text web/users/user02/index.html 'Writes in /home/(removed)/x.'
    expect_equal "$(grep -rl user01 web || true)" ''
}
