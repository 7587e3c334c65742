# shellcheck shell=bash
# shellcheck source=tests/cli/report_support.sh
source "$ROOT/tests/cli/report_support.sh"

# stand_in_gnuplot LINES: puts a script of that name in ./bin, where $real is the true one.
stand_in_gnuplot() {
    mkdir -p bin
    printf '#!/bin/sh\nreal=%s\n%s\n' "$(command -v gnuplot)" "$1" >bin/gnuplot
    chmod +x bin/gnuplot
}

# labels IMAGE: its texts, on one line.
labels() {
    xmllint --xpath '//*[local-name() = "text"]//text()' "$1" | xargs
}

test_without_a_working_gnuplot_there_is_a_warning() {
    add_month 2026-11
    mkdir bin
    expect_status 0 env PATH="$PWD/bin" "$BUILD/jobaudit" report --out web
    expect_equal "$(cat err)" 'jobaudit: warning: gnuplot is not installed, so there are no plots'
    expect_text web/users/user01/index.html '<details open><summary>The figures by day'
    expect_no_text web/index.html '<img'

    printf '#!/bin/sh\necho "no fonts" >&2\nexit 1\n' >bin/gnuplot
    chmod +x bin/gnuplot
    expect_status 0 env PATH="$PWD/bin" "$BUILD/jobaudit" report --out web
    expect_text err 'gnuplot failed with status 1: no fonts, so there are no plots'
    expect_links_resolve web
}

test_a_hung_gnuplot_is_stopped_and_locks_nothing() {
    add_month 2026-11
    stand_in_gnuplot "sqlite3 '$PWD/jobaudit.db' 'BEGIN EXCLUSIVE; COMMIT' && touch '$PWD/unlocked'; sleep 100"
    printf '[site]\nplot_deadline_s = 2\n' >conf
    PATH=$PWD/bin:$PATH expect_status 0 jobaudit run --quiet --config conf --out web dump
    expect_text err 'gnuplot did not end within 2 s'
    [[ -f unlocked ]]
    expect_no_text web/index.html '<img'
}

test_a_cut_image_is_not_published() {
    add_month 2026-11
    # shellcheck disable=SC2016 # the stand-in expands them
    stand_in_gnuplot '"$real" "$@" && truncate -s 4096 1'
    PATH=$PWD/bin:$PATH expect_status 0 jobaudit report --out web
    expect_text err 'gnuplot left an image unfinished (is TMPDIR'
    expect_equal "$(find web -name '*.svg')" ''
    expect_links_resolve web
}

test_a_time_axis_names_each_day_or_month_once() {
    for month in 07 08 09 10 11; do add_jobs user01 physics solve 1 1 2026-$month 2; done
    for period in 2026-11 2026-07..2026-11 2025-12..2026-11; do
        jobaudit report --quiet --out $period --user user01 --period $period
        labels $period/users/user01/periods/*_1.svg >$period.txt
    done
    expect_text 2026-11.txt '1 Nov 8 Nov 15 Nov 22 Nov 29 Nov'
    expect_text 2026-07..2026-11.txt "Jul ’26 Aug Sep Oct Nov"
    expect_text 2025-12..2026-11.txt "Jan ’26 Apr Jul Oct"
}

test_a_share_of_jobs_ends_at_all_of_them() {
    printf 'JobID|User|State|Elapsed|AllocCPUS\n1|user01|COMPLETED|01:00:00|4\n' >dump
    jobaudit run --quiet --out web dump
    labels web/periods/all_1.svg >axes
    expect_text axes '80% 100% 1 10 Share of jobs completed'
}

test_one_user_without_dates_costs_nobody_a_plot() {
    add_month 2026-11
    printf 'JobID|User|Group|State|Elapsed|AllocCPUS\n999|user09|maths|COMPLETED|01:00:00|4\n' >dump
    expect_status 0 jobaudit run --quiet --out web --period all dump
    expect_equal "$(cat err)" ''
    expect_text web/users/user01/index.html '<img'
    expect_no_text web/users/user09/index.html '<img'
}
