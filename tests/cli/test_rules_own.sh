# shellcheck shell=bash
# A rule owns its thresholds, and names the jobs behind what it finds.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

use_rules() {
    mkdir -p rules
    configure '[site]' 'rules_dir = rules' "$@"
}

test_a_copy_of_a_rule_obeys_its_own_ratio() {
    slurm_jobs 20 cores=16 load=10 limit=48000
    use_rules '[rule half-idle]' 'ratio = 0.8'
    cp "$ROOT/sql/rules/cpu-idle.sql" rules/half-idle.sql
    expect_found half-idle 'ann|warning'
    expect_found cpu-idle
    expect_fix half-idle '#SBATCH --cpus-per-task=10'
}

test_copies_of_the_other_rules_obey_their_own_settings() {
    slurm_jobs 30 load=1.09 peak=4300 wall=900 gap=2 limit=1200 'line=sbatch -t 20'
    use_rules '[rule my-cpu-oversubscribed]' 'ratio = 1.05' 'margin_cores = 0' \
        '[rule my-memory-under-requested]' 'ratio = 1.01' \
        '[rule my-short-jobs]' 'short_s = 1000' 'note_runs = 30' \
        '[rule my-short-time-request]' 'min_limit_s = 1800' \
        '[rule my-submit-burst]' 'rate = 0.4' 'note_submissions = 30' \
        '[rule my-too-many-cores]' 'max_cores = 0.5'
    for rule in cpu-oversubscribed memory-under-requested short-jobs short-time-request \
        submit-burst too-many-cores; do
        cp "$ROOT/sql/rules/$rule.sql" "rules/my-$rule.sql"
    done
    expect_rows "SELECT sum(rule LIKE 'my-%'), count(*), min(jobs) FROM temp.findings" 6,6,30
}

test_a_replacement_need_not_declare_what_it_does_not_use() {
    slurm_jobs 20 cores=16
    use_rules
    echo "SELECT workload, underloaded_jobs AS jobs, 'Idle.' AS summary
          FROM workload_summary WHERE underloaded_jobs > 0" >rules/cpu-idle.sql
    expect_found cpu-idle 'ann|note'
}

test_the_standard_counts_follow_the_configured_thresholds() {
    slurm_jobs 20 cores=16 load=10 wall=900
    local counts='SELECT underloaded_jobs, short_jobs FROM workload_summary'
    expect_rows "$counts" 0,0
    configure '[rule cpu-idle]' 'ratio = 0.8' '[rule short-jobs queue main]' 'short_s = 1000'
    expect_rows "$counts" 20,20
}

test_the_manuals_rule_with_thresholds_for_each_run() {
    slurm_jobs 2 cores=4 load=0.1 wall=90000 limit=172800
    slurm_jobs 5 cores=4 load=0.1 wall=900 limit=172800
    slurm_jobs 2 cores=4 load=4 wall=90000 limit=172800 user=fine
    use_rules '[rule cpu-idle]' 'enabled = no'
    awk '/^```$/ { found = 0 } found == 2; /^```sql/ { found = ++count }' \
        "$ROOT/docs/site-rules.md" >rules/hung.sql
    expect_rows "SELECT user, jobs, example_jobs FROM temp.findings WHERE rule = 'hung'" 'ann,2,3 2'
    expect_rows "SELECT round(hours) FROM reserved_hours WHERE cause = 'hung'" 195
}

test_examples_are_the_worst_jobs_that_did_it() {
    slurm_jobs 1 load=3 # job 2
    slurm_jobs 1 load=9 # job 4
    slurm_jobs 1 load=2 # job 6
    slurm_jobs 1 load=5 # job 8
    slurm_jobs 5 load=1 day=5
    expect_rows 'SELECT example_jobs FROM temp.findings' '4 8 2'
    expect_rows "SELECT job_id, local_date(end_time), asked, used, substr(check_command, 1, 11)
        FROM finding_examples WHERE rank = 1" '4,2026-11-01,1 core,9 cores,sacct -j 4 '
}

test_every_finding_about_the_samples_jobs_names_some() {
    jobaudit ingest --quiet "$ROOT"/sample-data/records/{accounting,history,sacct.txt}.gz
    expect_rows "SELECT DISTINCT rule FROM temp.findings WHERE example_jobs IS NULL AND jobs > 0"
    expect_rows "SELECT count(*) > 30, total(j.user IS NOT f.user AND f.user IS NOT NULL)
        FROM temp.findings AS f
        JOIN finding_examples AS e ON e.finding = f.rowid
        LEFT JOIN jobs AS j
            ON j.job_id = e.job_id AND j.cluster = f.cluster AND j.end_time = e.end_time" 1,0
}

test_a_rule_that_makes_up_its_runs_harms_nothing() {
    slurm_jobs 2
    use_rules
    echo "-- covers: cpu
          SELECT 'Odd.' AS summary, these_runs(n) AS runs FROM (SELECT 2 AS n UNION SELECT -1)
          UNION ALL SELECT 'Odder.', x'ffffff'" >rules/odd.sql
    expect_rows 'SELECT count(*), count(example_jobs) FROM temp.findings' 2,0
    echo "SELECT 'x' AS summary FROM measured_runs WHERE doubted(cpu_doubts, 'short')" >rules/odd.sql
    expect_status 1 jobaudit analyze
    expect_text err 'no doubt "short"'
}

test_each_group_is_told_of_its_own_jobs_only() {
    slurm_jobs 15 cores=16 group=labA
    slurm_jobs 10 cores=16 group=labB day=10
    expect_rows "SELECT group_name, jobs, round(harm), substr(summary, 1, 12), advised_cores
        FROM temp.findings ORDER BY 1" 'labA,15,2250,Your 15 jobs,1' 'labB,10,1500,Your 10 jobs,1'
    expect_rows "SELECT group_name, round(hours) FROM reserved_hours WHERE cause = 'cpu-idle'
        ORDER BY 1" labA,2250 labB,1500
    expect_rows 'SELECT jobs FROM workload_summary' 25
}

test_a_flood_under_two_groups_is_neither_groups() {
    slurm_jobs 600 gap=2 group=labA
    slurm_jobs 600 gap=2 group=labB name=other
    expect_rows "SELECT user, group_name FROM temp.findings WHERE rule = 'job-flood'" ann,
}

test_work_that_is_busy_under_one_group_is_not_idle_under_another() {
    slurm_jobs 15 cores=16 group=labA
    slurm_jobs 10 cores=16 load=15 group=labB day=10
    expect_found cpu-idle
}

test_a_selected_group_has_only_its_own_runs() {
    slurm_jobs 15 cores=16 group=labA
    slurm_jobs 10 cores=16 group=labB wait=99
    analyze
    expect_equal "$(jobaudit query --group labB --period 2026-11 --format csv "SELECT count(*),
        min(id), (SELECT jobs FROM temp.findings) FROM measured_runs" | tail -n 1 | tr -d '\r')" 10,16,10
}

test_every_blind_rule_has_a_sentence_for_a_cure() {
    jobaudit ingest --quiet "$ROOT"/sample-data/records/{accounting,history}.gz
    slurm_jobs 2 load=
    expect_rows "SELECT count(*) > 20, total(NOT coalesce(cure GLOB '[A-Z]* *.', 0)) FROM blind_rules" 1,0
}

test_a_workload_is_exempt_by_the_qos_of_most_of_its_jobs() {
    slurm_jobs 9 load=3 qos=special
    slurm_jobs 1 load=4
    configure '[site]' 'exempt_qos = special'
    expect_found cpu-oversubscribed
}
