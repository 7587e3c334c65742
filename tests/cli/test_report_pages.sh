# shellcheck shell=bash
# shellcheck source=tests/cli/report_support.sh
source "$ROOT/tests/cli/report_support.sh"

test_the_cluster_page_links_every_user_and_group() {
    add_month 2026-11
    expect_status 0 jobaudit report --period 2026-11
    expect_equal "$(cat out err)" 'Wrote jobaudit-report/index.html'
    cd jobaudit-report || return
    expect_equal "$(echo users/* groups/*)" \
        'users/user01 users/user02 users/user03 groups/biology groups/physics'
    expect_text index.html 'November 2026'
    expect_text index.html '<dt>Core-hours</dt><dd>1,960</dd>'
    expect_text index.html '<a href="groups/physics/index.html">physics</a>'
    expect_text index.html 'title="user02: 1,120 core-hours, 100%"'
    expect_text index.html 'Records seem to be missing</b> for slurm from 2026-11-29 to 2026-11-30'
    expect_links_resolve .
    find . -name '*.svg' -exec xmllint --noout {} +
}

test_a_user_sees_asked_against_used_and_the_lines_to_paste() {
    add_month 2026-11
    jobaudit report --quiet --out web
    expect_text web/users/user01/index.html 'One thing to change'
    expect_text web/users/user01/index.html 'alt="Asked for: 1 core. Typical use: 8 cores.'
    expect_text web/users/user01/index.html '#SBATCH --cpus-per-task=8'
    expect_text web/users/user01/periods/*_1.svg '>8 cores<'
    expect_text web/users/user02/index.html 'Nothing needs changing'
    expect_text web/groups/physics/index.html '#SBATCH --cpus-per-task=8'
    expect_text web/groups/physics/index.html '<td class="name">user02<td class="n">28'
}

test_pages_keep_to_their_owners() {
    add_month 2026-11
    add_jobs user01 biology elsewhere 1 4 2026-11
    jobaudit report --quiet --out web
    expect_equal "$(grep -rlE 'user0[23]|[^-]align[^-]' web/users/user01 || true)" ''
    expect_equal "$(grep -rlE 'user03|elsewhere' web/groups/physics || true)" ''
    expect_links_resolve web/users/user01
    expect_text web/index.html suspected-mining
    expect_equal "$(grep -rliE 'mining|miner' web/users web/groups || true)" ''
}

test_findings_are_new_continuing_fixed_or_inactive() {
    for user in user01 user02 user03; do add_jobs $user physics solve 1 8 2026-10; done
    jobaudit analyze --period 2026-10 >out
    add_jobs user01 physics solve 1 8 2026-11
    add_jobs user02 physics solve 8 8 2026-11
    add_jobs user04 physics solve 1 8 2026-11
    jobaudit report --quiet --period 2026-11 --out web
    expect_text web/users/user01/index.html '>continuing<'
    expect_text web/users/user04/index.html '>new<'
    expect_text web/users/user02/index.html 'Fixed, thank you'
    grep -q '>user02<.*>fixed<' web/index.html
    grep -q '>user03<.*>inactive<' web/index.html
    grep -A4 'Repeat offenders' web/index.html | grep -q '>user01<.*>2<'
    expect_links_resolve web
}

test_thin_records_still_give_a_page() {
    printf 'JobID|Elapsed|AllocCPUS\n1|01:00:00|4\n' >dump
    jobaudit ingest --quiet dump
    jobaudit report --quiet --out web
    expect_text web/index.html 'The records have no dates'
    expect_text web/index.html 'The records name no users'
    expect_text web/index.html 'CPU time is not recorded'
    jobaudit report --quiet --out web --period 2001-01
    expect_text web/index.html 'No job ended in this period'
    expect_links_resolve web
}

test_a_page_stays_small() {
    awk 'BEGIN {
        print "JobID|User|JobName|State|End|Elapsed|AllocCPUS|TotalCPU|Timelimit"
        for (i = 1; i <= 5000; i++)
            print i "|user01|x|COMPLETED|20" 10 + i % 16 "-01-02T00:00:00|01:00:00|1|04:00:00|" i "-00:00:00"
    }' >dump
    jobaudit ingest --quiet dump
    jobaudit report --quiet --out web --period all
    expect_text web/users/user01/index.html '4,975 smaller ones are left out'
    expect_equal "$(find web -size +100k)" ''
}

test_without_a_working_gnuplot_there_is_a_warning() {
    add_month 2026-11
    mkdir bin
    expect_status 0 env PATH="$PWD/bin" "$BUILD/jobaudit" report --out web
    expect_equal "$(cat err)" 'jobaudit: warning: gnuplot is not installed, so there are no plots'
    expect_text web/users/user01/index.html '<dt>Asked for</dt><dd>1 core</dd>'
    expect_no_text web/index.html '<img'

    printf '#!/bin/sh\necho "no fonts" >&2\nexit 1\n' >bin/gnuplot
    chmod +x bin/gnuplot
    expect_status 0 env PATH="$PWD/bin" "$BUILD/jobaudit" report --out web
    expect_text err 'gnuplot failed, so there are no plots: no fonts'
    expect_links_resolve web
}

test_hostile_names_stay_text() {
    # shellcheck disable=SC2016 # nothing is meant to expand
    local names=('<script>EVIL</script>' '=1+1EVIL' '../EVIL' '`touch EVIL`' '%s%nEVIL' $'a\nEVIL'
        $'\e[2JEVIL' $'\xffEVIL' $'\xfeEVIL' '"onclick="EVIL' "{{EVIL}}'&#x;") i hex
    for i in "${!names[@]}"; do add_jobs "u$i" "u$i" job 1 8 2026-11 3; done
    for i in "${!names[@]}"; do
        hex="CAST(x'$(printf %s "${names[i]}" | od -An -v -tx1 | tr -d ' \n')' AS TEXT)"
        sqlite3 jobaudit.db "UPDATE workloads SET user = $hex, stem = $hex, queue = $hex,
            cluster = $hex WHERE user = 'u$i';
            UPDATE contexts SET group_name = $hex WHERE group_name = 'u$i'"
    done
    mkdir bin site
    printf '#!/bin/sh\ncat ./*.gp >>"%s/scripts"\nexec %s "$@"\n' "$PWD" "$(command -v gnuplot)" >bin/gnuplot
    chmod +x bin/gnuplot
    PATH=$PWD/bin:$PATH expect_status 0 jobaudit report --out site/web
    expect_equal "$(cat err)" ''

    expect_text scripts 'Asked for'
    expect_no_text scripts EVIL
    find site -name '*.svg' -exec xmllint --noout {} +
    expect_equal "$(grep -rl --include='*.svg' EVIL site || true)" ''
    expect_equal "$(find site/web/{users,groups}/*/index.html | wc -l)" $((2 * ${#names[@]}))
    expect_equal "$(find site -mindepth 1 | LC_ALL=C grep -av '^site/web[-A-Za-z0-9._~/]*$' || true)" ''
    expect_links_resolve site/web
    find site -name '*.html' -exec cat {} + | iconv -f UTF-8 -t UTF-8 >pages
    expect_text pages '<h1>&lt;script&gt;EVIL&lt;/script&gt;</h1>'
    expect_text pages '<h1>%s%nEVIL</h1>'
    expect_text pages '<h1>a\nEVIL</h1>'
    for text in '<script>EVIL' '"onclick=' $'\e' '&#x;'; do expect_no_text pages "$text"; done
}

test_a_site_can_replace_a_template() {
    add_month 2026-11
    mkdir -p mine/html
    echo '<footer>Ask the help desk, {{owner|admin}}.</footer>' >mine/html/foot.html
    printf '[site]\ntemplates = mine\n' >conf
    jobaudit report --quiet --config conf --out web
    expect_text web/users/user01/index.html 'Ask the help desk, user01.'
}

test_the_cluster_page_shows_growth_and_speaks_of_users_not_to_them() {
    jobaudit run --quiet "$ROOT"/sample-data/records/{sacct.txt,home.scan}.gz
    cd jobaudit-report || return
    expect_text index.html '/home/user25/fits/out</code><td class="n">48,200<td class="n">17,200'
    expect_text index.html 'Who holds the most files'
    expect_text index.html 'Their 120 jobs named'
    expect_no_text index.html 'Your 120 jobs named'
}

test_only_a_page_that_reaches_the_newest_job_says_that_it_is_stale() {
    add_month 2020-10
    add_month 2020-11
    jobaudit report --quiet --out latest
    expect_text latest/index.html 'The newest job of slurm ended on 2020-11-28'
    jobaudit report --quiet --out earlier --period 2020-10
    expect_no_text earlier/index.html 'are stale'
}
