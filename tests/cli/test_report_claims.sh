# shellcheck shell=bash
# Pages and mail say only what the records support, and leave out nothing large.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"
# shellcheck source=tests/cli/report_support.sh
source "$ROOT/tests/cli/report_support.sh"

# publish [LINE...]: November's pages in web/, and its mail in mail/. The lines end [site].
publish() {
    echo 'group:lab pi@example.org' >map
    configure '[mail]' 'domain = example.org' 'from = support@example.org' 'admins = ops' \
        'address_map = map' 'statements = yes' '[site]' 'timezone = UTC' "$@"
    analyze
    jobaudit report --quiet --period 2026-11 --out web
    jobaudit mail --quiet --period 2026-11 --out mail --ignore-gaps 2>err
}

# expect_mail NAME TEXT...: both parts of that message hold each.
expect_mail() {
    mail-part "mail/$1.eml" text/plain >text
    mail-part "mail/$1.eml" text/html >html
    for wanted in "${@:2}"; do
        expect_text text "$wanted"
        expect_text html "$wanted"
    done
}

test_hours_that_leave_a_rule_unused_are_not_fixed() {
    local big=(mem=65536 peak=3000)
    for user in fixes lifts hovers defaults; do slurm_jobs 20 day=-20 user=$user "${big[@]}"; done
    for name in a b c; do slurm_jobs 10 day=-20 user=spreads name=$name "${big[@]}"; done
    slurm_jobs 20 day=-20 user=fails cores=16
    slurm_jobs 20 day=-20 user=feeds gpus=1 gpu_use=0
    slurm_jobs 20 day=-20 user=other gpus=1 gpu_use=90 queue=other
    PERIOD=2026-10 analyze
    local default=(line='sbatch --wrap=fit' "${big[@]}")
    slurm_jobs 20 user=fixes
    slurm_jobs 19 user=lifts "${big[@]}"
    slurm_jobs 1 user=lifts mem=65536 peak=60000
    slurm_jobs 20 user=hovers mem=65536 peak=23000
    slurm_jobs 20 user=defaults "${default[@]}"
    for name in a b c; do slurm_jobs 10 user=spreads name=$name "${default[@]}"; done
    slurm_jobs 19 user=fails cores=16 state=FAILED
    slurm_jobs 1 user=fails
    slurm_jobs 20 user=feeds gpus=1 gpu_use=45
    publish
    expect_equal "$(grep -rl --include=index.html 'Fixed, thank you' web/users | cut -d/ -f3 | sort | xargs)" \
        'feeds fixes'
    expect_equal "$(grep -oP 'data-user="\K\w+(?=.*>moved</span>)' web/findings.html | sort | xargs)" \
        'defaults fails hovers lifts spreads'
}

test_the_admins_see_large_amounts_that_are_no_warning() {
    slurm_jobs 10 user=ranks cores=256 nodes=4 load=63
    slurm_jobs 30 user=given mem=262144 line='sbatch --wrap=fit'
    slurm_jobs 3 user=small mem=262144 line='sbatch --wrap=fit'
    slurm_jobs 60 user=sound cores=64 load=40
    publish
    expect_mail admins 'Large, but no warning' 'ranks: 19,300 core-hours' 'Other nodes not seen' \
        'given: 75,921 GiB-hours with no use seen. Probably the default memory'
    expect_equal "$(sed -n '/id="unwarned"/,/<.section>/s/^<li data-user="\(.*\)">/\1/p' web/index.html | xargs)" \
        'ranks given'
    expect_words web/users/given/index.html 'it may be the queue'
    expect_equal "$(cd mail && echo *)" 'admins.eml group-lab.eml'
    expect_mail group-lab 'Nothing that we could check gave a warning'
    expect_no_text text 'no warning'
}

# many_findings: a site's rules, with 25 bad nodes, and for each user two warnings under one rule.
many_findings() {
    mkdir rules
    cat >rules/nodes.sql <<'SQL'
-- audience: admin
WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 34)
SELECT 'node' || i AS path, 'warning' AS severity, 'node' || i || ' is bad.' AS summary FROM n;
SQL
    cat >rules/habit.sql <<'SQL'
SELECT cluster, user, workload, 'Seen.' AS summary,
    CASE user WHEN 'ann' THEN 'critical' ELSE 'warning' END AS severity
FROM workload_summary;
SQL
    for user in ann bob cy; do
        for name in fit plot; do slurm_jobs 2 user=$user name=$name; done
    done
}

test_every_bad_node_is_named() {
    many_findings
    publish 'rules_dir = rules'
    expect_mail admins node{10..34}
    for node in node{10..34}; do expect_text web/index.html "$node is bad"; done
}

test_warnings_are_counted_alike_everywhere() {
    many_findings
    configure '[site]' 'rules_dir = rules'
    analyze
    jobaudit ack cy habit --until 2099-01-01 >out
    publish 'rules_dir = rules'
    expect_text analysis ': 27 warnings, 1 of them critical, besides 1 acknowledged.'
    expect_words web/index.html '27 warnings, 1 of them critical, 25 against no user, besides 1 acknowledged.'
    expect_text mail/admins.eml ': 27 warnings'
}

test_failures_are_a_warning_by_their_hours_unless_they_come_at_the_limit() {
    local wide=(state=FAILED cores=256 load=256)
    slurm_jobs 6 user=crashes "${wide[@]}"
    slurm_jobs 6 user=resumes "${wide[@]}" wall=50000
    slurm_jobs 6 user=saves "${wide[@]}" wall=42900
    slurm_jobs 1 user=once state=FAILED cores=2048 load=2048
    slurm_jobs 6 user=large "${wide[@]}"
    slurm_jobs 30 user=large cores=256 load=256
    slurm_jobs 6 user=small state=FAILED
    expect_found repeated-failures 'crashes|warning' 'large|note' 'once|note' 'resumes|note' 'saves|note'
    publish
    expect_mail user-crashes 'failed, losing 15,360 core-hours.'
    expect_mail admins 'resumes: 6 failed jobs' 'after 21,333 core-hours. All ran up to the time limit of 12 h'
}

test_a_list_that_is_cut_says_so_and_adds_up() {
    for user in user{10..41}; do slurm_jobs 1 user="$user"; done
    for queue in q{100..201}; do slurm_jobs 1 user=ann queue="$queue"; done
    publish 'core_hour_price = 1'
    expect_mail group-lab 'for 1,340 core-hours' '4 more'
    expect_text text '- 4 more: 40 core-hours, 100% of them used; jobs: 4; cost: 40'
    expect_equal "$(grep -oP '^- .*?: \K[0-9,]+' text | tr -d , | awk '{ sum += $1 } END { print sum }')" 1340
    expect_text web/capacity.html 'Not shown here: 3 more.'
    expect_no_text web/groups/lab/index.html 'Not shown here'
}

test_a_page_tells_its_largest_case_from_the_sum() {
    for name in a b c d e f g; do slurm_jobs 4 cores=16 name=$name; done
    publish
    expect_words web/users/ann/index.html 'That is the largest of several cases, which come to 4,200 idle core-hours.'
    expect_words web/users/ann/index.html 'The smaller cases come to 1,200 idle core-hours.'
    expect_words web/index.html 'The largest case: Their 4 jobs'
    expect_no_text web/users/ann/index.html 'jobaudit analyze'
}

test_members_are_ranked_by_what_they_may_waste() {
    slurm_jobs 10 user=chain cores=64 load=62 state=TIMEOUT limit=36000 gap=36010
    slurm_jobs 10 user=ranks cores=256 nodes=4 load=63
    slurm_jobs 10 user=idle cores=16
    publish
    sed -n '/id="members"/,/<.section>/p' web/groups/lab/index.html | grep '^<tr data-user' >rows
    expect_equal "$(cut -d'"' -f2 rows | xargs)" 'idle ranks chain'
    expect_words rows 'idle Jobs leave most of their cores idle'
    expect_words rows 'ranks – Excused: Other nodes not seen'
    expect_words rows 'chain Only a note'
}

test_jobs_lost_to_node_failures_are_counted() {
    slurm_jobs 5
    slurm_jobs 2 state=NODE_FAIL
    publish
    expect_words web/users/ann/index.html '0 failed or killed, and 2 lost to node failures'
}

test_the_parts_of_a_workload_name_their_groups() {
    slurm_jobs 20 cores=16
    slurm_jobs 10 cores=16 group=other
    slurm_jobs 10 cores=16 user=bob
    for group in lab other; do slurm_jobs 10 cores=16 user=cy name=7 group=$group; done
    publish
    expect_mail user-ann 'under the group lab asked for'
    expect_words web/users/ann/index.html 'under the group other asked for'
    expect_words web/users/cy/index.html 'This is the work under the group other.'
    expect_words web/users/ann/index.html 'The fix is the same as above.'
    expect_no_text web/users/bob/index.html 'under the group'
    expect_no_text web/groups/lab/index.html 'group other'
}

test_a_check_that_lacks_evidence_is_not_also_counted_as_judging() {
    slurm_jobs 5
    publish
    local count='s/.*No warning. ([0-9]+) of the [0-9]+ checks .* and ([0-9]+) of the rest.*/\1 \2/'
    read -r judging lacking < <(words web/users/ann/index.html | sed -E "$count" && echo)
    mkdir rules
    printf '%s\n' '-- part: findings' "SELECT '' AS summary WHERE 0;" \
        '-- part: judged' 'SELECT cluster, user, 1 AS judged FROM user_summary;' \
        '-- part: blind' "SELECT 'one host is not sampled' AS reason;" >rules/partial.sql
    publish 'rules_dir = rules'
    expect_equal "$(words web/users/ann/index.html | sed -E "$count")" "$judging $((lacking + 1))"
}

test_a_size_is_given_once_and_in_one_unit() {
    slurm_jobs 2
    slurm_jobs 2 user=bob
    mkdir rules
    cat >rules/space.sql <<'SQL'
-- unit: GiB
SELECT cluster, user, 'warning' AS severity, '/a' AS path, 1200 AS harm,
    'Your files took ' || CASE user WHEN 'ann' THEN '1.6' ELSE '1.2' END || ' TiB.' AS summary
FROM user_summary
UNION ALL SELECT cluster, user, 'warning', '/b', 450, 'A part.' FROM user_summary;
SQL
    publish 'rules_dir = rules'
    expect_mail user-bob 'several cases, which come to 1.6 TiB.'
    expect_words web/users/bob/index.html 'several cases, which come to 1.6 TiB.'
    expect_mail user-ann 'took 1.6 TiB'
    expect_no_text text 'several cases'
    expect_no_text web/users/ann/index.html 'several cases'
    expect_equal "$(grep -l '1,650' web/index.html web/users/*/index.html || true)" ''
}

test_examples_of_gpu_jobs_show_the_gpus() {
    slurm_jobs 5 user=busy gpus=1 gpu_use=90
    slurm_jobs 5 gpus=1 gpu_use=0
    slurm_jobs 5 user=bob gpus=2 gpu_use=0 cores=16 load=0.02 name=jupyter
    slurm_jobs 10 user=cy cores=16
    publish
    expect_mail user-ann 'held 1 GPU, measured at 0% use' ',AllocTRES,TRESUsageInTot -P'
    expect_mail user-bob 'asked for 16 cores and 2 GPUs, used 0.02 cores and 0 GPUs' \
        'A GPU-hour is worth 20 core-hours.' ',AllocTRES,TRESUsageInTot -P'
    expect_mail user-cy 'asked for 16 cores, used 1 core'
    expect_no_text text AllocTRES
    expect_rows "SELECT check_command('condor', '1.0', 1) LIKE '% RequestGPUs GPUsAverageUsage %',
        check_command('sge', '1', 1)" '1,qacct -j 1'
}

test_a_software_environment_is_not_to_be_packed_by_hand() {
    for folder in env/lib/site-packages secondary/out; do
        mkdir -p tree/$folder
        (cd tree/$folder && touch {1..1001})
    done
    jobaudit scan --quiet "$PWD/tree"
    jobaudit analyze --format json >found
    expect_equal "$(jq -r '.[] | [(.path | sub(".*/"; "")), .severity, (.fix | test("tar |Spread")),
        (.fix | test("Use that program"))] | join(" ")' found)" $'out warning true false\nsite-packages note false true'
}

test_a_pipeline_is_not_warned_of_trifles() {
    local task=(line='sbatch .command.run' workdir=/scratch/work/ab/0123456789abcdef0123456789abcd gap=60)
    for step in {A..T}; do
        slurm_jobs 30 user=steps name="nf-STEP_$step" wall=60 "${task[@]}"
        slurm_jobs 30 user=script name="step$step" wall=60 gap=60
    done
    slurm_jobs 600 user=mixed name=nf-MANY wall=60 "${task[@]}"
    slurm_jobs 30 user=mixed name=nf-FEW wall=60 "${task[@]}"
    slurm_jobs 30 user=few name=nf-FEW wall=60 "${task[@]}"
    for user in retried stuck costly; do
        slurm_jobs 40 user=$user name=nf-SORT wall=3600 "${task[@]}"
        slurm_jobs 300 user=$user name=nf-ALIGN wall=3600 "${task[@]}"
    done
    for user in retried stuck; do
        slurm_jobs 10 user=$user name=nf-SORT wall=3600 state=OUT_OF_MEMORY "${task[@]}"
    done
    slurm_jobs 10 user=costly name=nf-SORT wall=40000 state=OUT_OF_MEMORY "${task[@]}"
    for user in retried costly; do
        slurm_jobs 10 user=$user name=nf-SORT wall=3600 mem=8192 peak=6000 day=1 "${task[@]}"
    done
    expect_found short-jobs 'mixed|note' 'mixed|warning' 'script|warning' 'steps|note'
    expect_found memory-under-requested 'costly|warning' 'retried|note' 'stuck|warning'
}

test_no_row_of_hours_reads_zero() {
    slurm_jobs 10 cores=16
    slurm_jobs 1 user=bob cores=2 wall=2
    slurm_jobs 1 user=cy wall=2 load=
    publish
    expect_no_text web/index.html '<span>0</span>'
}

test_a_bad_node_is_told_in_full_before_costlier_habits() {
    for user in user{10..30}; do slurm_jobs 10 user="$user" cores=16; done
    slurm_jobs 1 # or 16 cores would be the fewest that the queue grants
    mkdir rules
    printf '%s\n' '-- audience: admin' \
        "SELECT 'n1' AS path, 'warning' AS severity, 'n1 is bad.' AS summary" >rules/nodes.sql
    publish 'rules_dir = rules'
    expect_mail admins 'n1 is bad.' 'Not shown in full: 2 more'
}

test_a_peak_at_the_request_is_not_called_more_than_it() {
    jobaudit ingest --quiet "$ROOT/sample-data/records/history.gz"
    jobaudit analyze --user user47 >out
    expect_text out 'first asked for. The most that any was seen to hold is 2 GiB'
}
