# shellcheck shell=bash
# `advise`: lines for a script, a file for a pipeline, and working with no database.
# shellcheck disable=SC2016
# shellcheck source=tests/cli/workloads.sh
source "$ROOT/tests/cli/workloads.sh"

LARGE=(mem=65536 peak=2000)
ONE_RUN=(gap=60 wall=3600)

# A run of one day, in which two processes share a label, and four tasks of a third were retried.
rnaseq_run() {
    slurm_jobs 20 "${ONE_RUN[@]}" 'name=nf-RNA_TRIM_(s)' mem=73728 peak=2500
    slurm_jobs 20 "${ONE_RUN[@]}" 'name=nf-RNA_STAR_(s)' mem=73728 peak=70000
    slurm_jobs 20 "${ONE_RUN[@]}" 'name=nf-RNA_DEDUP_(s)' mem=36864 peak=35000
    slurm_jobs 4 "${ONE_RUN[@]}" 'name=nf-RNA_DEDUP_(s)' mem=36864 peak=36864 state=OUT_OF_MEMORY
    slurm_jobs 4 "${ONE_RUN[@]}" 'name=nf-RNA_DEDUP_(s)' mem=73728 peak=37888 cores=2 load=2
}

# tries SELECTOR: the sizes in that process's block of the file `out`.
tries() {
    sed -n "\|withName: '$1'|,/^    }/p" out | grep -v '//' | grep -oP '\d+\.[MG]B' | xargs
}

test_a_script_gets_its_lines_and_their_reason() {
    slurm_jobs 20 "${LARGE[@]}"
    slurm_jobs 3 name=rare
    expect_status 0 jobaudit advise sacct
    expect_equal "$(grep -v '^# \|^$' out)" '#SBATCH --mem=2816M'
    expect_text out 'peaked at 2 GiB or less'
    expect_text out 'No change is advised for 3 jobs in 1 workload'
    expect_equal "$(ls)" $'err\nout\nsacct'
    expect_equal "$(jobaudit advise sacct --format json | jq -r '.[].fix_script')" '#SBATCH --mem=2816M'
}

test_user_period_and_name_narrow_it() {
    slurm_jobs 20 "${LARGE[@]}" name=fit_12
    slurm_jobs 20 "${LARGE[@]}" name=Fold user=bob day=40
    advised() {
        jobaudit advise sacct --format json "$@" | jq -r '.[].name' | sort -f | xargs
    }
    expect_equal "$(advised)" 'fit_# Fold'
    expect_equal "$(advised --user bob)" Fold
    expect_equal "$(advised --period 2026-11)" 'fit_#'
    expect_equal "$(advised --name FOL)" Fold
    expect_equal "$(advised --name 'f*_12')" 'fit_#'
    expect_status 1 jobaudit advise sacct --name none
    expect_text err 'no ended jobs with that name'
    expect_status 1 jobaudit advise sacct --for nextflow
    expect_status 2 jobaudit advise sacct --for make
    expect_status 2 jobaudit advise sacct --for nextflow --format csv
    expect_status 1 jobaudit advise missing
}

test_in_a_sites_database_users_get_their_own() {
    slurm_jobs 20 "${LARGE[@]}" name=theirs
    jobaudit ingest --quiet sacct
    expect_status 0 jobaudit advise
    expect_text out theirs
    slurm_jobs 20 "${LARGE[@]}" name=mine user="$(id -un)"
    jobaudit ingest --quiet sacct
    expect_status 0 jobaudit advise
    expect_text out mine
    expect_no_text out theirs
}

test_a_name_cannot_leave_its_comment() {
    printf 'JobID\037User\037JobName\037State\037End\037ElapsedRaw\037Timelimit\037\n' >dump
    for id in 1 2 3; do
        printf '%s\037ann\037a\nrm x\037TIMEOUT\0371793491200\0373600\03701:00:00\037\n' $id
    done >>dump
    expect_status 0 jobaudit advise dump
    expect_equal "$(grep -v '^# \|^$' out)" '#SBATCH --time=2:00:00'
}

test_each_process_is_sized_by_its_own_tasks_and_retries() {
    rnaseq_run
    expect_advice first_try_mem_bytes "ann|$((2752 << 20))" "ann|$((41 << 30))" "ann|$((41 << 30))"
    expect_status 0 jobaudit advise --for nextflow
    expect_equal "$(tries 'RNA\[_:\]TRIM')" '2752.MB 72.GB 144.GB'
    expect_equal "$(tries 'RNA\[_:\]DEDUP')" '41.GB 72.GB 144.GB'
    expect_equal "$(grep -c withName out) $(grep -c "errorStrategy" out) $(grep -c '^process {' out)" '2 2 1'
    expect_status 0 jobaudit advise --for nextflow --name rna:trim
    expect_equal "$(grep -c withName out)" 1
    expect_equal "$(jobaudit advise --name trim --format json | jq '.[].retry_mem_bytes')" $((72 << 30))
}

test_a_process_whose_rare_retries_work_is_left_alone() {
    local task=('name=nf-DEDUP_(s)' gap=7200 wall=40000)
    slurm_jobs 100 "${task[@]}" mem=36864 peak=35000
    slurm_jobs 2 "${task[@]}" mem=36864 state=OUT_OF_MEMORY
    slurm_jobs 2 "${task[@]}" mem=73728 peak=37888
    expect_status 0 jobaudit advise sacct --for nextflow
    expect_text out '// No change is advised'
}

test_processes_that_differ_in_a_digit_are_told_apart() {
    slurm_jobs 20 "${ONE_RUN[@]}" 'name=nf-PASS1_(s)' mem=65536 peak=2000
    slurm_jobs 20 "${ONE_RUN[@]}" 'name=nf-PASS2_(s)' mem=65536 peak=62000
    expect_status 0 jobaudit advise sacct --for nextflow
    expect_equal "$(tries PASS1)" '2176.MB 64.GB 128.GB'
    expect_no_text out PASS2
}

test_one_file_for_two_users_starves_neither() {
    slurm_jobs 20 "${ONE_RUN[@]}" 'name=nf-MAP_(s)' "${LARGE[@]}"
    slurm_jobs 20 "${ONE_RUN[@]}" 'name=nf-MAP_(s)' mem=65536 peak=62000 user=bob
    expect_status 0 jobaudit advise sacct --for nextflow
    expect_text out '// No change is advised'
    expect_status 0 jobaudit advise sacct --for nextflow --user ann
    expect_equal "$(tries MAP)" '2176.MB 64.GB 128.GB'
}

test_no_try_is_larger_than_a_node() {
    slurm_jobs 20 "${ONE_RUN[@]}" 'name=nf-MAP_(s)' "${LARGE[@]}"
    slurm_jobs 5 mem=65536 state=OUT_OF_MEMORY
    slurm_jobs 5 mem=102400 state=OUT_OF_MEMORY user=bob
    echo 'NodeName=n1 CPUTot=32 RealMemory=102400 State=IDLE Partitions=main' >nodes
    jobaudit ingest --quiet nodes
    expect_advice advised_mem_bytes "ann|$((100 << 30))"
    expect_status 0 jobaudit advise --for nextflow
    expect_equal "$(tries MAP)" '2176.MB 64.GB 100.GB'
    expect_status 0 jobaudit advise --user bob
    expect_text out 'No job gets more than 100 GiB here'
}

# Puts only jobaudit and a few tools on the PATH, so that no real scheduler is asked.
on_a_login_node() {
    mkdir bin home
    for tool in awk cat sleep "$BUILD/jobaudit"; do ln -s "$(command -v "$tool")" bin/; done
    unset SGE_ROOT
}

# stand_in NAME COMMANDS: notes its arguments in the file `calls`, then runs those.
stand_in() {
    printf '#!/bin/sh\necho "%s $*" >>%s/calls\n%s\n' "$1" "$PWD" "$2" >"bin/$1"
    chmod +x "bin/$1"
}

as_a_user() {
    local bin=$PWD/bin
    (cd home && PATH=$bin "$@")
}

test_with_no_database_it_asks_sacct_once_and_writes_nothing() {
    slurm_jobs 20 "${LARGE[@]}"
    on_a_login_node
    stand_in sacct "cat $PWD/sacct"
    configure '[site]' "database = $PWD/closed/jobaudit.db"
    expect_status 0 as_a_user jobaudit advise
    expect_text out '#SBATCH --mem=2816M'
    expect_equal "$(wc -l <calls)" 1
    expect_text calls "sacct --user $(id -un) "
    expect_text calls "--starttime $(date -d '30 days ago' +%F)"
    expect_status 0 as_a_user jobaudit advise --period 2026-11 --user "a'n \$(n)" --format json
    expect_text calls "--user a'n \$(n) "
    expect_text calls '--starttime 2026-11-01T00:00:00'
    expect_equal "$(ls -A home)" ''
    expect_status 1 as_a_user jobaudit advise --db named.db
    expect_equal "$(wc -l <calls)" 2
}

test_job_asks_again_only_for_a_job_that_is_not_recent() {
    slurm_jobs 20 "${LARGE[@]}"
    printf '%s\n' 'JobID|User|State|Submit|Reason' '99|ann|PENDING|1793491200|JobHeldUser' >held
    on_a_login_node
    stand_in sacct "case \$* in *'--jobs 99'*) cat $PWD/held ;; *) cat $PWD/sacct ;; esac"
    expect_status 0 as_a_user jobaudit job 2
    expect_text out '#SBATCH --mem=2816M'
    expect_equal "$(wc -l <calls)" 1
    expect_status 0 as_a_user jobaudit job 99 --format json
    expect_equal "$(jq -r '.[].state' out)" pending
    expect_equal "$(ls -A home)" ''
}

test_it_reads_only_the_callers_lines_of_the_accounting_file() {
    sge_jobs 12 1 1 500 '-l h_rt=28800,mem_free=16G'
    mkdir -p sge/default/common
    { sed "s/:ann:fit:/:$(id -un):mine:/" accounting && sed 's/:ann:fit:/:bob:theirs:9/' accounting; } \
        >sge/default/common/accounting
    on_a_login_node
    SGE_ROOT=$PWD/sge expect_status 0 as_a_user jobaudit advise
    expect_text out 'mem_free=700M'
    expect_no_text out theirs
}

test_the_first_scheduler_with_jobs_answers() {
    # shellcheck source=tests/cli/records.sh
    source "$ROOT/tests/cli/records.sh"
    condor_job 7 >ads
    on_a_login_node
    stand_in sacct 'exit 1'
    stand_in condor_history "cat $PWD/ads"
    expect_status 0 as_a_user jobaudit advise
    expect_text out '1 job in 1 workload'
    expect_text calls "condor_history $(id -un) -long -completedsince"
}

test_a_scheduler_that_is_missing_empty_or_hung_is_named() {
    on_a_login_node
    expect_status 1 as_a_user jobaudit advise
    expect_text err 'no sacct, $SGE_ROOT or condor_history'
    stand_in sacct 'echo "JobID|User|State|"'
    expect_status 1 as_a_user jobaudit advise
    expect_text err "sacct has no jobs of $(id -un)"
    stand_in sacct 'sleep 600'
    configure '[site]' 'scheduler_wait_s = 1'
    expect_status 1 as_a_user jobaudit advise
    expect_text err 'sacct: the command'
}
