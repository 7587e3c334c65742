# shellcheck shell=bash
# Every reserved hour is used, in a finding, excused or unmeasured.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

# expect_cpu_hours [USER,CLASS,CAUSE,HOURS...]: those that were not used.
expect_cpu_hours() {
    analyze
    expect_equal "$(jobaudit query reserved-hours --period 2026-11 --format json | jq -r '.[]
        | select(.resource == "cpu" and .class != "used")
        | "\(.user),\(.class),\(.cause),\(.hours | round)"' | sort)" "$(printf '%s\n' "$@")"
}

test_the_samples_hours_add_up_for_each_user_and_have_names() {
    jobaudit ingest --quiet "$ROOT"/sample-data/records/{accounting,history,sacct.txt}.gz
    expect_rows "
        WITH granted AS (
            SELECT cluster, user, 'cpu' AS resource, cores * wall_s AS seconds FROM selected_jobs
            UNION ALL SELECT cluster, user, 'gpu', gpus * wall_s FROM selected_jobs
            UNION ALL SELECT cluster, user, 'memory', mem_req_bytes / 1073741824.0 * wall_s
                FROM selected_jobs
            UNION ALL SELECT cluster, user, resource, -3600 * hours FROM reserved_hours
        )
        SELECT count(*) > 100, total(abs(rest) > 0.01)
        FROM (SELECT total(seconds) AS rest FROM granted GROUP BY cluster, user, resource)" 1,0
    expect_rows "SELECT DISTINCT cause FROM reserved_hours
        WHERE cause NOT IN (SELECT cause FROM hour_causes UNION SELECT rule FROM temp.findings)
           OR cause IS NULL AND class <> 'used'"
}

test_each_excuse_has_its_name() {
    slurm_jobs 10 cores=16 user=a
    slurm_jobs 10 cores=16 user=b state=FAILED
    slurm_jobs 10 cores=16 user=c gpus=1
    slurm_jobs 10 cores=16 user=d mem=65536 peak=60000
    slurm_jobs 10 cores=16 user=e load=12
    slurm_jobs 10 cores=8 granted=16 user=f load=8
    slurm_jobs 10 cores=16 user=g load=
    slurm_jobs 10 cores=16 user=h wall=240
    slurm_jobs 1 cores=16 user=i load=16
    slurm_jobs 1 cores=16 user=i
    expect_cpu_hours a,finding,cpu-idle,1500 b,excused,unfinished,1500 c,excused,gpu-job,1500 \
        d,excused,cores-for-memory,1500 e,excused,headroom,400 f,excused,not-asked,800 \
        g,unmeasured,not-recorded,1600 h,excused,too-short,10 i,excused,uneven,150
}

test_the_admin_sees_the_nodes_that_a_user_is_not_accused_of() {
    slurm_jobs 10 cores=256 nodes=4 load=63
    expect_rows 'SELECT rule FROM temp.findings'
    expect_cpu_hours ann,excused,hidden-ranks,19300
}

test_exempt_hours_stay_in_sight() {
    slurm_jobs 10 cores=16
    configure '[site]' 'exempt_users = ann'
    expect_cpu_hours ann,excused,exempt,1500
    configure '[rule cpu-idle]' 'enabled = no'
    expect_cpu_hours ann,excused,exempt,1500
}

test_hours_under_two_rules_are_counted_once_under_the_graver() {
    slurm_jobs 10 cores=16
    mkdir rules
    cp "$ROOT/sql/rules/cpu-idle.sql" rules/a-note.sql
    configure '[site]' 'rules_dir = rules' '[rule a-note]' 'min_core_hours = 9999'
    expect_cpu_hours ann,finding,cpu-idle,1500
}

test_a_finding_has_the_price_of_its_hours() {
    slurm_jobs 10 cores=16
    slurm_jobs 5 cores=16 load=16 state=TIMEOUT limit=36000 gap=86400 user=bob
    slurm_jobs 5 cores=16 load=16 state=TIMEOUT limit=36000 gap=36010 user=chain
    local prices='SELECT user, round(price) FROM temp.findings ORDER BY 1'
    expect_rows "$prices" ann, bob, chain,
    configure '[site]' 'core_hour_price = 0.1' 'gib_hour_price = 0.01'
    expect_rows "$prices" ann,150 bob,82 chain,
    expect_rows 'SELECT user, killed_core_hours FROM user_summary ORDER BY 1' ann,0 bob,800 chain,0
}
