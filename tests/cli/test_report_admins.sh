# shellcheck shell=bash
# shellcheck source=tests/cli/report_support.sh
source "$ROOT/tests/cli/report_support.sh"

test_the_reserved_hours_open_to_the_users_behind_them() {
    add_jobs user01 physics solve 16 1 2026-11
    add_jobs user02 physics align 4 3 2026-11
    add_jobs user03 biology fold 8 6 2026-11
    jobaudit report --quiet --out web
    expect_words web/index.html 'Cores 7,840 core-hours Used 2,800 36% Unused, in findings 4,200 54%'
    expect_words web/index.html 'idle 4,200 user01 4,200 Unused, excused 840 11%'
    expect_words web/index.html 'user03 560 user02 280'
    expect_words web/groups/physics/index.html 'Cores 5,600 core-hours Used 1,120 20%'
    expect_no_text web/groups/physics/index.html user03
    expect_words web/users/user02/index.html 'Cores 1,120 core-hours Used 840 75% Unused, excused 280 25%'
}

test_hours_in_a_finding_for_admins_do_not_give_it_away() {
    add_jobs user01 physics solve 4 3 2026-11
    mkdir rules
    cat >rules/watched.sql <<'SQL'
-- title: Under watch
-- explanation: A test.
-- unit: things
-- audience: admin
-- covers: cpu
-- part: findings
SELECT cluster, user, workload, 1 AS harm, 'Watched.' AS summary,
    (SELECT these_runs(run, 1) FROM measured_runs WHERE workload_id = w.id) AS runs
FROM workload_shares AS w;
SQL
    printf '[site]\nrules_dir = rules\n' >conf
    jobaudit report --quiet --config conf --out web
    expect_words web/index.html 'Under watch 280 user01 280'
    expect_words web/users/user01/index.html 'Unused, excused 280 25% Other 280'
    expect_equal "$(grep -rliE 'under watch|watched' web/users web/groups || true)" ''
}

test_capacity_is_unknown_until_there_is_an_inventory() {
    add_jobs user01 physics solve 16 1 2026-11
    jobaudit report --quiet --out web --period 2026-11
    expect_words web/capacity.html 'Its capacity is unknown'
    expect_words web/capacity.html 'Cores: 4,480 core-hours allocated'
    echo 'NodeName=n1 CPUTot=8 RealMemory=64000 State=IDLE Partitions=shared CfgTRES=cpu=8,mem=64000M' |
        jobaudit ingest --quiet -
    jobaudit report --quiet --out web --period 2026-11
    expect_words web/capacity.html 'The bottleneck was cores'
    expect_words web/capacity.html 'would free 4,200 core-hours, which is 94% of what was allocated'
}

test_storage_is_shown_as_it_stood_in_the_period() {
    jobaudit run --quiet "$ROOT"/sample-data/records/{sacct.txt,home.scan}.gz --out web
    words web/storage.html >text
    grep -qE 'What fills /home Space [0-9.]+ TiB on 2026-11-29, .* Full by 20[0-9-]{8} ' text
    grep -qE 'left:0%;width:[0-9.]+%"><span data-text>user25<' web/storage.html
    expect_text text '/home/user25/fits/out 2026-11-29 48,200'
    jobaudit report --quiet --out august --period 2026-08
    expect_equal "$(grep -rl user25 august || true)" ''
}

test_file_server_load_has_its_peaks_coverage_and_suspects() {
    jobaudit run --quiet "$ROOT"/sample-data/records --out web
    words web/storage.html >text
    grep -qE 'NFS counters cover 1 of [0-9]+ nodes and 30 of 30 days. Others may have' text
    grep -qE '2026-11-[0-9]+ [0-9:]+, for 1 h: [0-9,]+ a second, against the usual [0-9.]+ user01 ' text
    grep -qE 'Suspects, by estimate only .* user35 ' text
    grep -q 'data-user="user35"' web/findings.html
}

test_each_warning_is_counted_once_and_each_bad_node_is_named() {
    add_month 2026-11
    mkdir rules
    cat >rules/sick.sql <<'SQL'
-- title: A sick node
-- explanation: A test.
-- unit: things
-- audience: admin
-- part: findings
SELECT 'slurm' AS cluster, NULL AS user, column1 AS path, 1 AS harm, 'warning' AS severity,
    column1 || ' is sick.' AS summary
FROM (VALUES ('n1'), ('n2'));
SQL
    printf '[site]\nrules_dir = rules\n' >conf
    jobaudit report --quiet --config conf --out web
    expect_words web/index.html '4 warnings, 2 against no user'
    for text in 'n1 is sick' 'n2 is sick'; do
        expect_text web/index.html "$text"
        expect_text web/findings.html "$text"
    done
}

test_growth_is_drawn_on_to_a_near_date_of_filling() {
    jobaudit ingest --quiet "$ROOT"/sample-data/records/home.scan.gz
    sqlite3 jobaudit.db 'UPDATE tree_scans
        SET capacity_bytes = capacity_bytes - (4 << 40), free_bytes = free_bytes - (4 << 40)'
    expect_status 0 jobaudit report --quiet --out web --period 2026-11
    expect_equal "$(cat err)" ''
    words web/storage.html | grep -qE 'Full by 2026-12-.* At this rate'
    expect_text web/periods/2026-11_storage_1.svg ' Dec<'
}
