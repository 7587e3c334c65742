# shellcheck shell=bash
# The rules about the file server, login nodes and the scheduler: who is named, and who is not.
# shellcheck source=tests/cli/signals_support.sh
source "$ROOT/tests/cli/signals_support.sh"

# busy_node HOST META_OPS [MIB [MOUNT]]: idle for an hour, then that load in the hour from noon.
busy_node() {
    nfs_snapshot -3600 "$1" 0 0 "${4:-}"
    nfs_snapshot 0 "$1" 0 0 "${4:-}"
    nfs_snapshot 3600 "$1" "$2" "${3:-0}" "${4:-}"
}

test_recurring_load_of_a_sole_occupant_is_a_warning() {
    for node in 1 2 3; do
        slurm_job "$node" user01 0 3600 "a$node"
        busy_node "a$node" 900000
    done >snapshots
    slurm_job 4 user02 0 3600 b1
    busy_node b1 9000000 >>snapshots
    load sacct snapshots
    expect_findings nfs-heavy 'user, severity, evidence, path' \
        $'user01|warning|measured|/home\nuser02|note|measured|/home'
    sqlite3 jobaudit.db "SELECT fix FROM findings WHERE rule = 'nfs-heavy'" >fix
    bash -n fix
    expect_text fix mktemp
}

test_shared_nodes_and_bytes_on_scratch_accuse_nobody() {
    for node in 1 2 3; do
        slurm_job "1$node" user01 0 3600 "a$node"
        slurm_job "2$node" user02 0 3600 "a$node"
        busy_node "a$node" 9000000
        slurm_job "3$node" user03 0 3600 "b$node"
        busy_node "b$node" 0 900000 /scratch
    done >snapshots
    load sacct snapshots
    expect_findings nfs-heavy user ''
}

test_without_snapshots_heavy_io_is_an_estimate() {
    for task in {1..30}; do
        sge_job 1 "$task" user01 0 600 "n$task" 0 5
        sge_job 2 "$task" user02 $((task * 600)) $((task * 600 + 600)) n1 0 5
    done
    load accounting
    expect_findings nfs-heavy 'user, severity, evidence' 'user01|note|estimated'
}

test_nfs_output_needs_many_jobs_on_a_network_path() {
    for job in {1..100}; do
        slurm_job "1$job" user01 0 3600 n1 /home/user01 "/home/user01/$job.out"
        slurm_job "2$job" user02 0 3600 n1 /home/user02 /dev/null
        slurm_job "3$job" user03 0 3600 n1 /scratch/user03 "/scratch/user03/$job.out"
        slurm_job "4$job" user04 $((job * 60)) $((job * 60 + 60)) n1 /home/user04 /home/user04/out
    done
    load sacct
    expect_findings nfs-output 'user, severity, path' 'user01|warning|/home/user01'
}

test_htcondor_transfers_spare_the_server_but_a_log_per_job_does_not() {
    local files=('TotalSubmitProcs = 100' 'Iwd = "/home/x"' 'Out = "%.out"' 'Err = "%.err"')
    local sent=('ShouldTransferFiles = "YES"' 'WhenToTransferOutput = "ON_EXIT"')
    condor_jobs 100 user01 "${files[@]}" 'ShouldTransferFiles = "NO"'
    condor_jobs 100 user02 "${files[@]}" "${sent[@]}" 'UserLog = "/home/x/all.log"'
    condor_jobs 100 user03 "${files[@]}" "${sent[@]}" 'UserLog = "/home/x/%.log"'
    load history
    expect_findings nfs-output "user, summary LIKE '%a log file each%'" $'user01|0\nuser03|1'
    expect_fix nfs-output 'output = /dev/null'
}

test_failed_starts_blame_one_user_but_not_several_at_once() {
    for job in {1..10}; do sge_job "$job" 0 user01 -7200 -7200 n1 26; done
    for user in 2 3 4; do sge_job "10$user" 0 "user0$user" 60 60 n1 28; done
    sge_job 200 0 user05 0 3600 n1
    load accounting
    expect_findings nfs-failures "user, severity, jobs, summary LIKE '%user05%'" \
        $'NULL|warning|3|1\nuser01|warning|10|0'
    expect_sql "SELECT fix_script LIKE '%/dev/null%', example_jobs LIKE '% % %' FROM findings
        WHERE user = 'user01' AND rule = 'nfs-failures'" '1|1'
}

test_login_node_use_takes_minutes_past_a_limit() {
    local time age
    for time in 0 300 600 900; do
        age=$((time + 1))
        ps_snapshot "$time" "11 71001 $age $((time * 4)) 100 matlab" "12 71002 $age 0 9000 R" \
            "13 71003 $age $time 100 python" "14 71004 $age $((time * 4)) 100 rsync" \
            "15 0 $age $((time * 4)) 9000 backup" "$((16 + time)) 71005 20 160 100 make"
    done >login1.ps
    load login1.ps
    expect_findings login-node-use 'user, severity' $'user01|warning\nuser02|warning'
}

test_scheduler_polling_counts_between_snapshots() {
    {
        sdiag_snapshot 0 900000 user01:1000 user02:800000 root:5000
        sdiag_snapshot 3600 990000 user01:21000 user02:800012 root:70000
    } >sdiag
    load sdiag
    expect_findings scheduler-polling 'user, severity' 'user01|warning'
}

test_module_churn_needs_most_tasks_of_an_array() {
    for task in {1..100}; do
        sge_job 1 "$task" user01 0 600 "n$task"
        sge_job 2 "$task" user02 0 600 "n$task"
        module_load 2 user01 "n$task" gcc/12
        module_load 2 user02 login1 gcc/12
    done >lmod.log
    load accounting lmod.log
    expect_findings module-churn 'user, jobs, severity' 'user01|100|note'
}
