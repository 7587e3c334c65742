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
    expect_text people.html '<a href="groups/physics/index.html">physics</a>'
    expect_text people.html '<a href="users/user02/index.html">user02</a>'
    expect_text index.html 'title="user02: 1,120 core-hours, 100%"'
    expect_text index.html 'Records seem to be missing</b> for slurm from 2026-11-29 to 2026-11-30'
    expect_links_resolve .
    find . -name '*.svg' -exec xmllint --noout {} +
}

test_a_user_sees_asked_against_used_and_the_lines_to_paste() {
    add_month 2026-11
    jobaudit report --quiet --out web
    expect_text web/users/user01/index.html 'The one change worth most'
    expect_words web/users/user01/index.html 'Asked for 1 core Typical use 8 cores'
    expect_text web/users/user01/index.html '#SBATCH --cpus-per-task=8'
    expect_text web/users/user01/periods/*_1.svg '>Core-hours per day<'
    words web/users/user01/index.html | grep -qE 'Used [0-9]+ 2026-11-[0-9]+ 1 core 8 cores .* sacct -j [0-9]+'
    expect_text web/users/user02/index.html 'No warning'
    expect_text web/groups/physics/index.html '#SBATCH --cpus-per-task=8'
    expect_words web/groups/physics/index.html 'user01 Jobs use more cores than they ask for 280 0 0'
}

test_pages_keep_to_their_owners() {
    add_month 2026-11
    add_jobs user01 biology elsewhere 1 4 2026-11
    jobaudit report --quiet --out web
    expect_equal "$(grep -rlE 'user0[23]|[^-]align[^-]' web/users/user01 || true)" ''
    expect_equal "$(grep -rlE 'user03|elsewhere' web/groups/physics || true)" ''
    expect_links_resolve web/users/user01
    expect_text web/findings.html suspected-mining
    expect_text web/index.html 'coin miner'
    grep -q '"user03".*"tag warning">1<' web/people.html
    expect_equal "$(grep -rliE 'mining|miner' web/users web/groups || true)" ''
}

test_an_all_clear_is_no_praise() {
    add_jobs user01 physics solve 4 4 2026-11 3
    STATE=FAILED add_jobs user02 physics solve 1 1 2026-11 3
    add_jobs user03 physics solve 4 1 2026-11 3
    printf '[rule cpu-idle]\nenabled = no\n' >conf
    jobaudit report --quiet --config conf --out web
    words web/users/user01/index.html >sound
    grep -qE 'No warning. [1-9][0-9]? of the [0-9]+ checks had work of yours to judge, and [0-9]+ of the rest lacked' sound
    expect_no_text sound But
    expect_no_text sound 'no use of'
    expect_words web/users/user02/index.html 'But every job failed'
    expect_words web/users/user03/index.html 'no use of 90 of the 120 core-hours'
    expect_equal "$(grep -rli 'thank you' web || true)" ''
}

test_use_beyond_the_grant_hides_no_waste() {
    add_jobs user01 physics solve 1 7 2026-11
    add_jobs user02 physics align 9 3 2026-11
    jobaudit report --quiet --out web
    expect_words web/groups/physics/index.html 'CPU efficiency 40% and 1,680 core-hours beyond the grant'
    expect_words web/users/user01/index.html 'Used beyond the grant'
    words web/users/user02/index.html >within
    expect_no_text within 'beyond the grant'
}

test_a_rule_with_a_finding_is_not_called_unchecked() {
    add_month 2026-11
    mkdir rules
    cat >rules/partial.sql <<'SQL'
-- title: Seen in part
-- explanation: Your test.
-- unit: things
-- part: findings
SELECT cluster, user, 1 AS harm, 'Yours.' AS summary FROM user_summary WHERE user = 'user01';
-- part: blind
SELECT NULL AS cluster, 'half is missing' AS reason, 'Load the rest.' AS cure;
SQL
    printf '[site]\nrules_dir = rules\n' >conf
    jobaudit report --quiet --config conf --out web
    expect_text web/users/user01/index.html '<h3>Seen in part'
    expect_no_text web/users/user01/index.html '<li>Seen in part'
    expect_text web/users/user02/index.html '<li>Seen in part'
    expect_words web/data.html 'half is missing Load the rest. Seen in part partial 100%'
    expect_words web/groups/physics/index.html 'Their test.'
}

test_the_report_of_one_cluster_names_no_other_user() {
    jobaudit ingest --quiet "$ROOT"/sample-data/records
    mkdir rules
    cat >rules/anywhere.sql <<'SQL'
-- title: Seen on no cluster
-- explanation: A test.
-- unit: things
-- part: findings
SELECT NULL AS cluster, 'user25' AS user, 1 AS harm, 'Seen.' AS summary;
SQL
    printf '[site]\nrules_dir = rules\n' >conf
    jobaudit report --quiet --config conf --out web --cluster sge
    expect_text web/findings.html user31
    expect_equal "$(grep -lE 'user25|node065' web/*.html || true)" ''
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
    expect_no_text web/index.html 'had all the evidence'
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

    expect_text scripts 'Core-hours'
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

test_others_are_told_of_a_user_and_not_spoken_to() {
    add_month 2026-11
    jobaudit report --quiet --out web
    expect_text web/users/user01/index.html 'Your 28 jobs named'
    for page in index.html findings.html groups/physics/index.html; do
        expect_text "web/$page" 'Their 28 jobs named'
        expect_equal "$(words "web/$page" | grep -owiE 'your?' || true)" ''
    done
}

test_a_group_sees_only_the_work_that_ran_under_it() {
    add_jobs user01 physics solve 1 8 2026-11 15
    add_jobs user01 biology solve 1 8 2026-11 10
    jobaudit report --quiet --out web
    expect_words web/groups/physics/index.html '1,050 excess core-hours Their 15 jobs'
    expect_words web/groups/biology/index.html '700 excess core-hours Their 10 jobs'
    expect_words web/groups/biology/index.html 'solve user01 shared 10 0 100'
    expect_words web/users/user01/index.html '1,750 excess core-hours in all'
    expect_equal "$(grep -c '#SBATCH --cpus-per-task=8' web/users/user01/index.html)" 1
}

test_only_a_page_that_reaches_the_newest_job_says_that_it_is_stale() {
    add_month 2020-10
    add_month 2020-11
    jobaudit report --quiet --out latest
    expect_text latest/index.html 'The newest job of slurm ended on 2020-11-28'
    jobaudit report --quiet --out earlier --period 2020-10
    expect_no_text earlier/index.html 'are stale'
    jobaudit run --quiet dump --out named
    expect_no_text named/index.html 'are stale'
    expect_text named/data.html 'are stale'
}

test_a_group_sees_its_costs_and_its_last_twelve_months() {
    for month in 2025-11 2025-12 2026-10 2026-11 2026-12; do add_jobs user01 physics solve 4 4 $month 5; done
    add_jobs user02 physics align 16 1 2026-11
    add_jobs user03 biology fold 2 2 2026-11
    printf '[site]\ncurrency = EUR\ncore_hour_price = 0.5\n' >conf
    jobaudit report --quiet --config conf --out web --period 2026-11
    expect_words web/groups/physics/index.html 'Cost 2,340 EUR 2,100 EUR of it in findings'
    expect_words web/groups/physics/index.html 'GPU-hours Cost 2025-12 5 200 0 100 EUR 2026-01 0 0 0 –'
    expect_words web/groups/physics/index.html '2026-11 33 4,680 0 2,340 EUR The last month'
    expect_words web/groups/physics/index.html 'Warnings user02 Jobs leave most of their cores idle 2,240 EUR 2,100 EUR'
    expect_words web/users/user02/index.html '4,200 idle core-hours, worth 2,100 EUR'
    jobaudit report --quiet --out web --period 2026-11
    expect_no_text web/groups/physics/index.html Cost
}

test_a_pipeline_gets_one_file_and_no_scattered_blocks() {
    jobaudit run --quiet "$ROOT"/sample-data/records/sacct.txt.gz --out web
    page=web/users/user29/index.html
    expect_text $page 'href="#pipelines"'
    expect_equal "$(grep -c 'class="fix' $page)" 1
    xmllint --html --xpath 'string(//pre)' $page 2>/dev/null | grep . >shown
    jobaudit advise --user user29 --for nextflow | grep . | diff - shown
    expect_no_text web/groups/genomics/index.html '#pipelines'
}
