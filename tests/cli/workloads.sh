# shellcheck shell=bash
# Describes workloads in a line each, for the tests of rules and sizing.

# slurm_jobs COUNT [NAME=VALUE...]: adds jobs to the file sacct, one every `gap` seconds from
# 2026-11-01. Memory is in MiB. An empty `load` leaves out the steps, as sacct -X does.
slurm_jobs() {
    local count=$1 settings=() setting
    for setting in user=ann group=lab name=fit queue=main qos=normal state=COMPLETED cores=1 granted= \
        nodes=1 tasks=1 gpus=0 gpu_use= load=1 wall=36000 limit=43200 mem=4096 peak=3000 io=0 \
        gres= day=0 gap=43200 wait=60 array=0 workdir=/scratch/work line=sbatch "${@:2}"; do
        settings+=(-v "${setting/#load=/busy=}") # gawk reserves the name load
    done
    [[ -f sacct ]] || echo 'JobID|User|Group|JobName|Partition|QOS|State|Submit|Start|End|'\
'ElapsedRaw|TimelimitRaw|NNodes|NTasks|ReqCPUS|AllocCPUS|AllocTRES|TotalCPU|TRESUsageInTot|'\
'WorkDir|SubmitLine' >sacct
    local first=$(($(wc -l <sacct) + 1))
    awk -v count="$count" -v first="$first" "${settings[@]}" 'BEGIN {
        OFS = "|"
        if (granted == "") granted = cores
        tres = "cpu=" granted ",mem=" mem "M,node=" nodes (gpus ? ",gres/gpu=" gpus : "")
        if (gres != "") tres = tres ",gres/" gres
        cpu = sprintf("%d:%02d", busy * wall / 60, busy * wall % 60)
        used = "mem=" peak "M,fs/disk=" io "M" (gpu_use == "" ? "" : ",gres/gpuutil=" gpu_use)
        for (i = 0; i < count; i++) {
            id = array ? first "_" i : first + i
            submit = sprintf("%d", 1793491200 + day * 86400 + (array ? 0 : i * gap))
            start = sprintf("%d", submit + wait + (array ? i * gap : 0))
            end = sprintf("%d", start + wall)
            print id, user, group, name, queue, qos, state, submit, start, end, wall, limit / 60,
                nodes, "", cores, granted, tres, cpu, "", workdir, line
            if (busy != "") print id ".0", "", "", "step", "", "", state, start, start, end, wall,
                "", nodes, tasks, granted, granted, tres, cpu, used, "", ""
        }
    }' >>sacct
}

# sge_jobs COUNT SLOTS LOAD PEAK_MIB CATEGORY [PE]: adds daily jobs of 7 hours to the file accounting.
sge_jobs() {
    local first start i
    touch accounting
    first=$(($(wc -l <accounting) + 1))
    for ((i = 0; i < $1; i++)); do
        start=$((1793491200 + i * 86400))
        awk -v number=$((first + i)) -v start=$start -v slots="$2" -v busy="$3" -v peak="$4" \
            -v category="$5" -v pe="${6:-NONE}" 'BEGIN {
            printf "all.q:node1:lab:ann:fit:%d:sge:0:%d:%d:%d:0:0:25200:%f:0.0:%f:0:0:0:0:0:0:0:" \
                "0.0:0:0:0:0:0:0:NONE:defaultdepartment:%s:%d:0:%f:1.0:0.0:%s:0.000000:NONE:%f:0:0\n",
                number, start, start, start + 25200, busy * 25200 + 0.3, peak * 1024, pe, slots,
                busy * 25200 + 0.3, category, peak * 1048576
        }'
    done >>accounting
}

# configure LINE...
configure() {
    printf '%s\n' "$@" >jobaudit.conf
    export JOBAUDIT_CONFIG=$PWD/jobaudit.conf
}

# Loads what has been described, and keeps the findings of November, or of $PERIOD.
analyze() {
    local file
    for file in sacct accounting history; do
        [[ ! -f $file ]] || jobaudit ingest --quiet "$file"
    done
    jobaudit analyze --period "${PERIOD:-2026-11}" >analysis
}

# expect_found RULE [USER|SEVERITY...]: exactly these have findings under the rule.
expect_found() {
    analyze
    expect_sql "SELECT DISTINCT user, severity FROM findings WHERE rule = '$1' ORDER BY 1, 2" \
        "$(printf '%s\n' "${@:2}")"
}

# expect_fix RULE LINE...: whole lines of that rule's first fix.
expect_fix() {
    local line
    sqlite3 jobaudit.db "SELECT fix FROM findings WHERE rule = '$1' LIMIT 1" >fix
    for line in "${@:2}"; do
        grep -qxF -- "$line" fix || fail "no line \"$line\" in:"$'\n'"$(cat fix)"
    done
}

# expect_advice COLUMN [USER|VALUE...]: that column of `query workloads`, where it is not NULL.
expect_advice() {
    analyze
    expect_equal "$(jobaudit query workloads --period "${PERIOD:-2026-11}" --format json |
        jq -r ".[] | select(.$1) | \"\(.user)|\(.$1)\"" | sort)" "$(printf '%s\n' "${@:2}")"
}

# expect_rows SQL [ROW...]: what a query over November's analysis gives, as CSV without a header.
expect_rows() {
    analyze
    expect_equal "$(jobaudit query "$1" --period 2026-11 --format csv | tr -d '\r' | tail -n +2)" \
        "$(printf '%s\n' "${@:2}")"
}
