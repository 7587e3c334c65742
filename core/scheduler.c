#include "core/scheduler.h"

#include <inttypes.h>

/* ALL, since sacct refuses a field that its version lacks. */
#define SACCT                                                                                     \
    "SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0 exec sacct --user \"$user\" --duplicates --parsable" \
    " --delimiter=\"$(printf '\\037')\" --noconvert --format ALL"

static const SchedulerCure slurm_cures[] = {
    {"user", "Add User to sacct -o."},
    {"name", "Add JobName to sacct -o."},
    {"queue", "Add Partition to sacct -o."},
    {"submit", "Add Submit to sacct -o."},
    {"wait", "Add Submit, Eligible and Start to sacct -o."},
    {"wall", "Add ElapsedRaw to sacct -o."},
    {"time_request", "Add Timelimit to sacct -o."},
    {"cores", "Add ReqCPUS and AllocCPUS to sacct -o."},
    {"cpu", "Add TotalCPU, ElapsedRaw and AllocCPUS to sacct -o, and leave out -X."},
    {"mem_request", "Add AllocTRES and ReqMem to sacct -o."},
    {"mem_peak", "Add MaxRSS and TRESUsageInTot to sacct -o, and leave out -X."},
    {"gpus", "Add AllocTRES to sacct -o, and gres/gpu to AccountingStorageTRES."},
    {"gpu_use", "Add TRESUsageInTot to sacct -o, and gres/gpuutil to AccountingStorageTRES."},
    {"io", "Add TRESUsageInTot and TRESUsageOutTot to sacct -o, and leave out -X."},
    {"workdir", "Add WorkDir, SubmitLine and (from Slurm 24.05) StdOut and StdErr to sacct -o."},
    {NULL, NULL},
};

static const SchedulerTraits slurm = {
    .name = "slurm",
    .title = "Slurm",
    .task_mark = "_",
    .component_mark = "+",
    .writes_local_times = true,
    .records_failed_starts = true,
    .has_raw_ids = true,
    .peak_holds_page_cache = true,
    .writes_output_live = true,
    .counts_requests = true,
    .check_command = "sacct -j",
    .check_options = " -D -o JobID,State,Elapsed,Timelimit,AllocCPUS,TotalCPU,ReqMem,MaxRSS",
    .check_gpu_options = ",AllocTRES,TRESUsageInTot -P",
    .own_jobs =
        {
            .name = "sacct",
            .program = "sacct",
            .command = SACCT " --starttime \"$since_date\"",
            .job_command = SACCT " --jobs \"$job\"",
        },
    .cures = slurm_cures,
};

static const SchedulerCure sge_cures[] = {
    {"time_request", "Have jobs ask for h_rt."},
    {"cpu", "Take ACCT_RESERVED_USAGE out of execd_params."},
    {"mem_request", "Name the site's memory resource in sge_memory_resources."},
    {"mem_peak", "Take ACCT_RESERVED_USAGE out of execd_params."},
    {"gpus", "Name the site's GPU resource in sge_gpu_resources."},
    {NULL, NULL},
};

static const SchedulerTraits sge = {
    .name = "sge",
    .title = "Grid Engine",
    .task_mark = ".",
    .stamps_by_start = true,
    .counts_slots = true,
    .records_failed_starts = true,
    .writes_output_live = true,
    .check_command = "qacct -j",
    .check_task_option = " -t ",
    .own_jobs =
        {
            .name = "the accounting file",
            .variable = "SGE_ROOT",
            .command = "cd \"$SGE_ROOT/${SGE_CELL:-default}/common\" && file=accounting"
                       " && { [ ! -f accounting.jsonl ] || file=accounting.jsonl; }"
                       " && exec awk -F: -v user=\"$user\""
                       " '/^[{]/ ? index($0, \"\\\"owner\\\":\\\"\" user \"\\\"\") : $4 == user' "
                       "\"$file\"",
        },
    .cures = sge_cures,
};

static const SchedulerCure condor_cures[] = {
    {"user", "Load job ads that have Owner."},
    {"name", "Load job ads that have Cmd."},
    {"submit", "Load job ads that have QDate."},
    {"wait", "Load job ads that have QDate and JobCurrentStartDate."},
    {"wall", "Load job ads that have RemoteWallClockTime."},
    {"time_request", "Load job ads that have AllowedExecuteDuration, or an attribute named in "
                     "condor_time_attributes."},
    {"cores", "Load job ads that have RequestCpus."},
    {"cpu", "Load job ads that have RemoteUserCpu and RemoteSysCpu."},
    {"mem_request", "Load job ads that have RequestMemory."},
    {"mem_peak", "Load job ads that have ResidentSetSize_RAW."},
    {"gpus", "Load job ads that have RequestGPUs."},
    {"gpu_use", "Load job ads that have GPUsAverageUsage, from the GPU monitor."},
    {"workdir", "Load whole job ads, with Iwd, Out, Err and UserLog."},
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
    .check_gpu_options = " RequestGPUs GPUsAverageUsage GPUsMemoryUsage",
    .own_jobs =
        {
            .name = "condor_history",
            .program = "condor_history",
            .command = "condor_history \"$user\" -long -completedsince \"$since\""
                       " && { condor_q \"$user\" -long 2>/dev/null || true; }",
        },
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

char *scheduler_check_command(Scheduler scheduler, const char *job_id, bool shows_gpus)
{
    const SchedulerTraits *traits = scheduler_traits(scheduler);
    if (traits->check_command == NULL) {
        return NULL;
    }
    g_auto(GStrv) parts = g_strsplit(job_id, traits->task_mark, 2);
    g_autofree char *id = g_strjoinv(
        traits->check_task_option != NULL ? traits->check_task_option : traits->task_mark, parts);
    return g_strconcat(traits->check_command, " ", id, traits->check_options,
                       shows_gpus ? traits->check_gpu_options : NULL, NULL);
}

int64_t time_attribute_unit_s(Text name)
{
    static const struct {
        const char *ending;
        int64_t unit_s;
    } units[] = {{"mins", MINUTE_S}, {"minutes", MINUTE_S}, {"hours", HOUR_S}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        size_t length = strlen(units[i].ending);
        if (name.length >= length
            && g_ascii_strncasecmp(name.data + name.length - length, units[i].ending, length)
                   == 0) {
            return units[i].unit_s;
        }
    }
    return 1;
}
