# shellcheck shell=bash
# shellcheck source=tests/cli/report_support.sh
source "$ROOT/tests/cli/report_support.sh"

test_user_and_group_write_just_those() {
    add_month 2026-11
    jobaudit report --quiet --out part --user user01 --group biology
    expect_equal "$(find part -name index.html | sort | xargs)" \
        'part/groups/biology/index.html part/users/user01/index.html'
    expect_text part/users/user01/index.html 'The one change worth most'
    expect_links_resolve part

    jobaudit report --quiet --out web
    fingerprint web | grep -v users/user01/ >before
    jobaudit report --quiet --out web --user user01 --period 2026-11-03
    fingerprint web | grep -v users/user01/ | diff before -
    expect_text web/users/user01/periods/2026-11-03.html '3 November 2026'
    expect_links_resolve web

    expect_status 1 jobaudit report --out web --user usr01
    expect_text err 'there is no job of the user "usr01"'
}

test_a_failed_run_leaves_the_last_report() {
    add_month 2026-11
    jobaudit report --quiet --out web
    fingerprint web >before
    mkdir -p mine/html
    printf '\n{{totals.jbos}}' >mine/html/cluster.html
    printf '[site]\ntemplates = mine\n' >conf
    expect_status 1 jobaudit report --config conf --out web --period 2026-11
    expect_text err 'mine/html/cluster.html:2: there is no value named "totals.jbos"'
    fingerprint web | diff before -
    expect_equal "$(ls web/.jobaudit/new)" ''
}

test_other_files_are_never_touched() {
    add_month 2026-11
    mkdir -p www/users/user01 www/periods
    ln -s www web
    for file in index.html users/user01/.htaccess periods/2020-01.html; do echo theirs >www/$file; done
    fingerprint www >before
    expect_status 1 jobaudit report --out web
    expect_text err 'web/index.html is in the way'
    fingerprint www | diff before -

    rm www/index.html
    jobaudit report --quiet --out web
    echo theirs >outside
    echo ../outside >>www/.jobaudit/files
    jobaudit report --quiet --out web --period 2001-01
    [[ -L web ]]
    expect_equal "$(cat outside www/users/user01/.htaccess www/periods/2020-01.html | xargs)" \
        'theirs theirs theirs'
}

test_the_umask_decides_who_can_read() {
    add_month 2026-11
    (umask 022 && jobaudit report --quiet --out web)
    expect_equal "$(find web -printf '%m\n' | sort -u | xargs)" '644 755'
}

test_earlier_periods_stay_within_bounds() {
    add_jobs user01 physics solve 1 8 2026-08 3
    add_jobs user02 physics solve 1 8 2026-10 3
    add_jobs user03 physics solve 1 8 2026-11
    printf '[site]\nreport_months = 2\n' >conf
    for period in 2026-08 2026-10 2026-10-03 2026-11 2026-11-{26,27,28} 2026-11-28T11:00..13:00; do
        jobaudit report --quiet --config conf --out web --period "$period"
    done
    expect_equal "$(find web/periods -name '*.html' ! -name '*_*' -printf '%f\n' | LC_ALL=C sort | xargs)" \
        '2026-10.html 2026-11-28.html 2026-11-28T11h00--2026-11-28T13h00.html 2026-11.html'
    expect_text web/index.html '<a href="periods/2026-10.html">'
    expect_text web/periods/2026-10.html '<a href="../users/user02/periods/2026-10.html">'
    expect_text web/users/user02/index.html 'No jobs in the latest period'
    expect_text web/users/user02/index.html '<a href="periods/2026-10.html">'
    expect_equal "$(find web -path '*user01*' -o -name '2026-08*')" ''
    expect_links_resolve web
}

test_an_earlier_period_does_not_become_the_latest() {
    add_jobs user01 physics solve 1 8 2020-10
    add_jobs user02 physics solve 1 8 2020-10
    add_jobs user01 physics solve 1 8 2020-11
    jobaudit report --quiet --out web --period 2020-11
    expect_status 0 jobaudit report --out web --period 2020-10
    expect_equal "$(cat out)" 'Wrote web/periods/2020-10.html'
    for page in index.html storage.html users/user01/index.html; do
        expect_text "web/$page" '<p class="period">November 2020'
    done
    for page in index.html users/user0{1,2}/index.html; do
        expect_text "web/$page" '<a href="periods/2020-10.html">'
    done
    expect_text web/users/user02/index.html 'No jobs in the latest period'
    expect_links_resolve web
}

test_no_period_holds_the_front_page_for_good() {
    add_jobs user01 physics solve 1 8 2020-11
    for period in all 2099-01 2020-11; do jobaudit report --quiet --out web --period $period; done
    expect_text web/index.html '<p class="period">November 2020'
    jobaudit report --quiet --out web --period 2021-01
    jobaudit report --quiet --out web
    expect_text web/index.html '28 November 2020</p>'
}

test_a_failure_in_an_early_batch_of_pages_stops_the_report() {
    awk 'BEGIN {
        print "JobID|User|State|End|Elapsed|AllocCPUS"
        for (i = 100; i < 420; i++) print i "|u" i "|COMPLETED|2026-11-02T00:00:00|01:00:00|1"
    }' >dump
    jobaudit ingest --quiet dump
    mkdir -p web/users/u101
    echo theirs >web/users/u101/index.html
    expect_status 1 jobaudit report --out web
    expect_text err 'u101/index.html is in the way'
    [[ ! -e web/index.html ]]
    rm web/users/u101/index.html
    jobaudit report --quiet --out web
    expect_equal "$(grep -l '<img' web/users/*/index.html | wc -l)" 320
}
