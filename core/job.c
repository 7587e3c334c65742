#include "core/job.h"

/* mpirun starts the first node's ranks itself, so of two nodes half the work is in no such task. */
#define SPREAD_CPU_SHARE (1.0 / 3)

Job job_blank(Scheduler scheduler)
{
    Job job = {.scheduler = scheduler};
    int64_t not_a_number;
#define JOB_FIELD(type, name, ...) \
    *_Generic(job.name, int64_t : &job.name, default : &not_a_number) = UNKNOWN;
#include "core/job_fields.h"
#undef JOB_FIELD
    return job;
}

void job_note_spread_work(Job *job, double cpu_ms)
{
    bool kept_a_core_busy = job->wall_s > 0 && cpu_ms >= 1000 * (double)job->wall_s;
    if (job->nodes > 1 && kept_a_core_busy && cpu_ms >= SPREAD_CPU_SHARE * (double)job->cpu_ms) {
        job->flags |= JOB_RANKS_COUNTED;
    }
}

Label job_id_label(const Job *job)
{
    return scheduler_job_id(job->scheduler, job->number, job->task, job->flags & JOB_HET_COMPONENT);
}

const char *job_state_name(JobState state)
{
    static const char *const names[] = {
        [JOB_PENDING] = "pending",
        [JOB_RUNNING] = "running",
        [JOB_COMPLETED] = "completed",
        [JOB_FAILED] = "failed",
        [JOB_CANCELLED] = "cancelled",
        [JOB_TIMEOUT] = "timeout",
        [JOB_OUT_OF_MEMORY] = "out_of_memory",
        [JOB_REQUEUED] = "requeued",
        [JOB_PREEMPTED] = "preempted",
        [JOB_NODE_FAIL] = "node_fail",
    };
    return state < G_N_ELEMENTS(names) ? names[state] : NULL;
}

uint64_t job_flag_named(const char *name)
{
    static const struct {
        uint64_t flag;
        const char *name;
    } flags[] = {
        {JOB_OUTPUT_IN_WORKDIR, "output_in_workdir"},
        {JOB_MEM_CHOSEN, "mem_chosen"},
        {JOB_TIME_CHOSEN, "time_chosen"},
        {JOB_MEM_ALLOCATED, "mem_allocated"},
        {JOB_MEM_PER_CORE, "mem_per_core"},
        {JOB_MEM_DEFAULT, "mem_default"},
        {JOB_TIME_DEFAULT, "time_default"},
        {JOB_INTERACTIVE, "interactive"},
        {JOB_NO_SLOT, "no_slot"},
        {JOB_EXCLUSIVE, "exclusive"},
        {JOB_NEXTFLOW, "nextflow"},
        {JOB_SNAKEMAKE, "snakemake"},
        {JOB_DAG_NODE, "dag_node"},
        {JOB_HET_COMPONENT, "het_component"},
        {JOB_OUTPUT_DISCARDED, "output_discarded"},
        {JOB_OWN_LOG, "own_log"},
        {JOB_OUTPUT_FAILED, "output_failed"},
        {JOB_WORKDIR_FAILED, "workdir_failed"},
        {JOB_HIT_MEM_LIMIT, "hit_mem_limit"},
        {JOB_HIT_TIME_LIMIT, "hit_time_limit"},
        {JOB_MINER_ARGUMENTS, "miner_arguments"},
        {JOB_TEXT_CUT, "text_cut"},
        {JOB_SIZES_ROUNDED, "sizes_rounded"},
        {JOB_WALL_DERIVED, "wall_derived"},
        {JOB_SUBMIT_AMBIGUOUS, "submit_ambiguous"},
        {JOB_RAW_ID, "raw_id"},
        {JOB_FOLDED, "folded"},
        {JOB_NO_STEPS_LAUNCHED, "no_steps_launched"},
        {JOB_NODES_MEASURED, "nodes_measured"},
        {JOB_ONDEMAND, "ondemand"},
        {JOB_GPUS_ASKED, "gpus_asked"},
        {JOB_GPU_SHARED, "gpu_shared"},
        {JOB_GPU_SLICE, "gpu_slice"},
        {JOB_RANKS_COUNTED, "ranks_counted"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        if (g_strcmp0(flags[i].name, name) == 0) {
            return flags[i].flag;
        }
    }
    return 0;
}
