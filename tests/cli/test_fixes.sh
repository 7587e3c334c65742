# shellcheck shell=bash
# What a fix takes from the records and the site, and how findings share one.
# tests/unit/test_dialect.c has the lines of each dialect.
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

NEXTFLOW='line=sbatch .command.run'

# expect_part PART RULE WANTED: of all the rule's findings.
expect_part() {
    expect_sql "SELECT DISTINCT fix_$1 FROM findings WHERE rule = '$2' ORDER BY 1" "$3"
}

# node NAME QUEUE CORES MIB [GPUS]: adds it to an inventory.
node() {
    echo "NodeName=$1 CPUAlloc=0 CPUTot=$3 Gres=${5:+gpu:$5} RealMemory=$4 State=IDLE" \
        "Partitions=$2 CfgTRES=cpu=$3,mem=$4M${5:+,gres/gpu=$5}" >>nodes
}

# site_rule NAME LINE...
site_rule() {
    mkdir -p rules
    printf '%s\n' "${@:2}" >"rules/$1.sql"
    configure '[site]' "rules_dir = $PWD/rules"
}

test_every_output_has_the_parts_and_the_terminal_gives_a_shared_fix_once() {
    slurm_jobs 20 load=3.8 mem=65536 peak=2000
    analyze
    local command='scontrol update JobId=JOBID CPUsPerTask=4 MinCPUsNode=4 NumCPUs=4 MinMemoryNode=2816'
    expect_part script cpu-oversubscribed $'#SBATCH --cpus-per-task=4\n#SBATCH --mem=2816M'
    expect_part command memory-over-requested "$command"
    expect_equal "$(grep -c -e '#SBATCH --mem=' -e "$command" analysis)" 2
    expect_text analysis 'The same fix for the 2 findings above'
    expect_text analysis 'To check one: sacct -j'
    grep -qE '^  Job [0-9]+, 2026-11-... Asked for: 1 core. Used: 3.8' analysis
    for command in analyze 'query findings'; do
        # shellcheck disable=SC2086
        jobaudit $command --period 2026-11 --format json >found
        expect_equal "$(jq -c '.[0] | keys_unsorted[-4:], (.example_jobs | split(" ") | length)' found)" \
            $'["example_jobs","fix_script","fix_command","fix_instructions"]\n3'
    done
    expect_sql "SELECT DISTINCT instr(fix, fix_script) < instr(fix, char(10, 10) || '# Not for the'),
                instr(fix, fix_command) > 0, fix GLOB '# *' FROM findings WHERE fix NOT NULL" '1|1|1'
}

test_a_finding_gets_no_fix_that_lacks_its_line() {
    slurm_jobs 20 cores=16 load=2 wall=3600 limit=86400 gap=86400 'line=sbatch -t 1440'
    analyze
    expect_fix cpu-idle '#SBATCH --cpus-per-task=2'
    expect_part script time-over-requested NULL
}

test_one_array_line_serves_bundles_floods_and_bursts() {
    slurm_jobs 1200 wall=60 gap=0.2 wait=9000
    slurm_jobs 1200 wall=3600 gap=0.2 wait=9000 user=bob
    analyze
    sqlite3 jobaudit.db "SELECT user, count(*), fix_script FROM findings
        WHERE rule IN ('short-jobs', 'job-flood', 'submit-burst') GROUP BY user, fix" >fixes
    expect_equal "$(grep array= fixes)" \
        $'ann|3|#SBATCH --array=1-40%200\nbob|2|#SBATCH --array=1-1000%200'
}

test_a_finding_with_no_workload_speaks_to_the_engine_that_submits() {
    slurm_jobs 600 gap=0.2 'name=nf-ALIGN_(a)' "$NEXTFLOW"
    slurm_jobs 5 name=head
    analyze
    expect_part script submit-burst "executor.submitRateLimit = '1 sec'"
}

test_a_selector_names_its_own_processes_and_no_other() {
    local killed=(state=OUT_OF_MEMORY mem=2048 peak=2040 "$NEXTFLOW")
    slurm_jobs 3 "${killed[@]}" 'name=nf-MAP_PASS3_(a)'
    slurm_jobs 3 "${killed[@]}" 'name=nf-MAP_PASS1_(a)'
    slurm_jobs 3 mem=65536 peak=60000 "$NEXTFLOW" 'name=nf-MAP_PASS2_(a)'
    slurm_jobs 3 "${killed[@]}" 'name=nf-QIIME2_16S_(a)'
    slurm_jobs 3 "${killed[@]}" name=nf-rnaseq 'line=sbatch run.sh'
    analyze
    expect_equal "$(grep -o -e "withName: .*'" -e '#SBATCH --mem.*' analysis | sort)" \
        "$(printf '%s\n' '#SBATCH --mem=4G' "withName: '(MAP[_:]PASS1|MAP[_:]PASS3)'" \
            "withName: 'QIIME2[_:]16S'" | sort)"
}

test_the_attempts_of_a_process_get_one_fix() {
    local task=('name=nf-DEDUP_(a)' "$NEXTFLOW" wall=3600)
    slurm_jobs 6 "${task[@]}" state=OUT_OF_MEMORY mem=6144 peak=6140
    slurm_jobs 6 "${task[@]}" state=OUT_OF_MEMORY mem=12288 peak=12280 wait=4000
    slurm_jobs 6 "${task[@]}" mem=18432 peak=15000 wait=8000
    analyze
    expect_sql "SELECT count(*), count(DISTINCT fix) FROM findings
                WHERE rule = 'memory-under-requested'" '2|1'
    expect_equal "$(grep -c 'memory = .*task.attempt' analysis)" 1
}

test_a_process_keeps_the_cores_that_any_of_its_requests_uses() {
    slurm_jobs 20 'name=nf-SORT_(a)' "$NEXTFLOW" cores=6 load=3.9 wall=30000
    slurm_jobs 20 'name=nf-SORT_(a)' "$NEXTFLOW" cores=12 load=1 wall=30000 mem=4500
    analyze
    expect_fix cpu-idle '        cpus = 4'
}

test_a_move_is_to_a_queue_that_can_run_the_job() {
    node c1 main 8 16000
    node c2 main 8 16000 4
    node f1 fat 64 500000
    node g1 gpu 32 64000 4
    node g2 debug 64 500000 8
    jobaudit ingest --quiet nodes
    for user in a b c; do slurm_jobs 1 user=$user; done
    local work=(100 queue=debug gap=900)
    slurm_jobs "${work[@]}" user=plain
    slurm_jobs "${work[@]}" user=wide cores=32 load=32
    slurm_jobs "${work[@]}" user=trains gpus=4
    slurm_jobs "${work[@]}" user=huge gpus=8
    analyze
    expect_sql "SELECT user, fix_script FROM findings WHERE rule = 'test-queue-production' ORDER BY 1" \
        "$(printf '%s\n' 'huge|NULL' 'plain|#SBATCH --partition=main' \
            'trains|#SBATCH --partition=gpu' 'wide|#SBATCH --partition=fat')"
    expect_text analysis 'a production queue that has GPUs'
}

test_a_queue_that_a_rule_names_is_not_swapped_for_another() {
    slurm_jobs 5
    slurm_jobs 1 queue=old gpus=1
    node g1 gpu 32 64000 4
    jobaudit ingest --quiet nodes
    site_rule move '-- fix: queue' \
        "SELECT cluster, user, workload, 'Move.' AS summary, 'new' AS fix_queue" \
        "FROM workload_summary WHERE queue = 'old'"
    analyze
    expect_part script move '#SBATCH --partition=new'
}

test_a_rules_own_size_stays_within_the_inventory() {
    node c1 main 8 16000
    jobaudit ingest --quiet nodes
    slurm_jobs 1
    site_rule grow '-- fix: request' \
        "SELECT cluster, user, workload, 'Grow.' AS summary, 1 << 40 AS advised_mem_bytes" \
        'FROM workload_summary'
    analyze
    expect_sql "SELECT advised_mem_bytes >> 20, fix_script FROM findings WHERE rule = 'grow'" \
        '16000|#SBATCH --mem=16000M'
}

test_cores_that_came_with_the_gpus_count_as_asked_for() {
    slurm_jobs 1 gpus=2 cores=1 granted=8
    site_rule shrink '-- fix: request' \
        "SELECT cluster, user, workload, 'Shrink.' AS summary, 1 AS advised_cores" \
        'FROM workload_summary'
    analyze
    expect_fix shrink '# Cores: 1, in place of 8.' '#SBATCH --cpus-per-task=1'
    expect_text fix --cpus-per-gpu
    expect_part command shrink NULL
}

test_what_only_admins_see_stays_out_of_a_users_fix() {
    slurm_jobs 20 load=3.8
    site_rule move '-- fix: queue' '-- audience: admin' \
        "SELECT cluster, user, workload, 'Move.' AS summary, 'penalty' AS fix_queue" \
        'FROM workload_summary'
    analyze
    expect_part script move '#SBATCH --partition=penalty'
    expect_part script cpu-oversubscribed $'#SBATCH --cpus-per-task=4\n#SBATCH --mem=4G'
}

test_a_site_rules_own_words_come_in_parts() {
    slurm_jobs 1
    site_rule whole "SELECT 'Old.' AS summary," \
        "'# Move.' || char(10) || '#SBATCH -p new' || char(10) || 'scancel JOBID' AS fix"
    site_rule parts "SELECT 'Old.' AS summary, 'Move.' AS fix_instructions," \
        "'#SBATCH -p new' AS fix_script, 'scancel JOBID' AS fix_command"
    analyze
    expect_sql "SELECT rule, fix_instructions, fix_script, fix_command, instr(fix, '# Move.')
                FROM findings ORDER BY 1" \
        $'parts|Move.|#SBATCH -p new|scancel JOBID|1\nwhole|Move.|#SBATCH -p new|scancel JOBID|1'
}
