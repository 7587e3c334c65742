#include "core/scheduler.h"

#include <inttypes.h>

static const SchedulerCure slurm_cures[] = {
    {"user", "sacct -o User"},
    {"name", "sacct -o JobName"},
    {"queue", "sacct -o Partition"},
    {"submit", "sacct -o Submit"},
    {"wait", "sacct -o Submit,Eligible,Start"},
    {"wall", "sacct -o ElapsedRaw"},
    {"time_request", "sacct -o Timelimit"},
    {"cores", "sacct -o ReqCPUS,AllocCPUS"},
    {"cpu", "sacct -o TotalCPU,ElapsedRaw,AllocCPUS, without -X"},
    {"mem_request", "sacct -o AllocTRES,ReqMem"},
    {"mem_peak", "sacct -o MaxRSS,TRESUsageInTot, without -X"},
    {"gpus", "sacct -o AllocTRES, with gres/gpu in AccountingStorageTRES"},
    {"gpu_use", "sacct -o TRESUsageInTot, with gres/gpuutil in AccountingStorageTRES"},
    {"io", "sacct -o TRESUsageInTot,TRESUsageOutTot, without -X"},
    {"workdir", "sacct -o WorkDir"},
    {"output", "add WorkDir, SubmitLine and (from Slurm 24.05) StdOut,StdErr to sacct -o"},
    {NULL, NULL},
};

static const SchedulerTraits slurm = {
    .name = "slurm",
    .title = "Slurm",
    .task_mark = "_",
    .component_mark = "+",
    .writes_local_times = true,
    .has_raw_ids = true,
    .peak_holds_page_cache = true,
    .writes_output_live = true,
    .counts_requests = true,
    .check_command = "sacct -j",
    .check_options = " -D -o JobID,State,Elapsed,Timelimit,AllocCPUS,TotalCPU,ReqMem,MaxRSS",
    .cures = slurm_cures,
};

static const SchedulerCure sge_cures[] = {
    {"time_request", "jobs that ask for h_rt"},
    {"cpu", "accounting without ACCT_RESERVED_USAGE"},
    {"mem_request", "the site's memory resource, named in sge_memory_resources"},
    {"mem_peak", "accounting without ACCT_RESERVED_USAGE"},
    {"gpus", "the site's GPU resource, named in sge_gpu_resources"},
    {NULL, NULL},
};

static const SchedulerTraits sge = {
    .name = "sge",
    .title = "Grid Engine",
    .task_mark = ".",
    .stamps_by_start = true,
    .records_failed_starts = true,
    .writes_output_live = true,
    .check_command = "qacct -j",
    .check_task_option = " -t ",
    .cures = sge_cures,
};

static const SchedulerCure condor_cures[] = {
    {"user", "the attribute Owner"},
    {"name", "the attribute Cmd"},
    {"submit", "the attribute QDate"},
    {"wait", "the attribute QDate and JobCurrentStartDate"},
    {"wall", "the attribute RemoteWallClockTime"},
    {"time_request",
     "the attribute AllowedExecuteDuration, or one named in condor_time_attributes"},
    {"cores", "the attribute RequestCpus"},
    {"cpu", "the attribute RemoteUserCpu and RemoteSysCpu"},
    {"mem_request", "the attribute RequestMemory"},
    {"mem_peak", "the attribute ResidentSetSize_RAW"},
    {"gpus", "the attribute RequestGPUs"},
    {"gpu_use", "the attribute GPUsAverageUsage, from the GPU monitor"},
    {"workdir", "the attribute Iwd"},
    {"output", "load whole job ads, with Iwd, Out, Err and UserLog"},
    {NULL, NULL},
};

static const SchedulerTraits condor = {
    .name = "condor",
    .title = "HTCondor",
    .task_mark = ".",
    .numbers_by_schedd = true,
    .restarts_in_place = true,
    .peak_holds_page_cache = true,
    .time_limit_is_optional = true,
    .records_failed_starts = true,
    .check_command = "condor_history",
    .check_options = " -limit 1 -af:jl RequestCpus RemoteWallClockTime RemoteUserCpu RequestMemory"
                     " MemoryUsage ExitCode",
    .cures = condor_cures,
};

/* Logs in the Standard Workload Format, of whatever scheduler. */
static const SchedulerTraits swf = {
    .name = "swf",
    .title = "SWF",
    .task_mark = ".",
    .peak_holds_page_cache = true,
};

const SchedulerTraits *scheduler_traits(Scheduler scheduler)
{
    static const SchedulerTraits *const traits[SCHEDULER_LAST + 1] = {
        [SCHEDULER_SLURM] = &slurm,
        [SCHEDULER_SGE] = &sge,
        [SCHEDULER_CONDOR] = &condor,
        [SCHEDULER_SWF] = &swf,
    };
    return traits[scheduler];
}

Scheduler scheduler_by_name(const char *name)
{
    Scheduler scheduler = SCHEDULER_LAST;
    while (scheduler > 0 && g_strcmp0(scheduler_name(scheduler), name) != 0) {
        scheduler--;
    }
    return scheduler;
}

const char *scheduler_cure(Scheduler scheduler, const char *need)
{
    const SchedulerCure *cure = scheduler_traits(scheduler)->cures;
    for (; cure != NULL && cure->need != NULL; cure++) {
        if (g_strcmp0(cure->need, need) == 0) {
            return cure->cure;
        }
    }
    return NULL;
}

Label scheduler_job_id(Scheduler scheduler, int64_t number, int64_t task, bool is_component)
{
    const SchedulerTraits *traits = scheduler_traits(scheduler);
    Label id;
    if (task < 0) {
        g_snprintf(id.text, sizeof id.text, "%" PRId64, number);
    } else {
        bool has_own_mark = is_component && traits->component_mark != NULL;
        g_snprintf(id.text, sizeof id.text, "%" PRId64 "%s%" PRId64, number,
                   has_own_mark ? traits->component_mark : traits->task_mark, task);
    }
    return id;
}

char *scheduler_check_command(Scheduler scheduler, const char *job_id)
{
    const SchedulerTraits *traits = scheduler_traits(scheduler);
    if (traits->check_command == NULL) {
        return NULL;
    }
    g_auto(GStrv) parts = g_strsplit(job_id, traits->task_mark, 2);
    g_autofree char *id = g_strjoinv(
        traits->check_task_option != NULL ? traits->check_task_option : traits->task_mark, parts);
    return g_strconcat(traits->check_command, " ", id, traits->check_options, NULL);
}
