/* The selected runs of a period, in memory. */
#pragma once

#include "analyze/summary/census.h"
#include "core/measure.h"

/* What many runs of one cluster share. */
typedef struct {
    const Cluster *cluster;
    const char *group; /* by the selection's `group_by` */
    const char *account;
    const char *qos;
    const char *pe;
    const char *resources;
    const char *mem_resource;
    const char *gpu_type;
    bool pe_spans_nodes;
    bool caps_address_space;
    bool gpu_type_is_read;
} RunContext;

/* A million of these are held at once: hence the narrow types. */
struct Run {
    int64_t id;
    int64_t number;
    int64_t flags;
    const RunContext *context; /* NULL in an empty place of the census's `runs` */
    double submit_time;
    double start_time;
    double end_time;
    double mem_peak_bytes;
    float io_bytes;
    float held_s;
    float wall_s;
    float cpu_s;
    float lost_wall_s;
    float cores; /* those asked for, if the grant is not known; 0 on the access point */
    float nodes;
    float tasks;
    float idle_nodes;
    float gpu_use_pct;
    float gpu_mem_peak_bytes;
    float idle_gpus;
    float billing;
    uint32_t workload;
    int32_t task; /* -1 if there is none */
    uint32_t workdir;
    uint32_t hosts;
    uint16_t day; /* a place in the census's `day_times` */
    uint16_t origin;
    uint8_t state;
    uint8_t peak_basis;
    uint8_t gpu_use_basis;
    bool is_on_bad_node;
};

static inline const Run *runs_end(const Workload *workload)
{
    return workload->runs + workload->run_count;
}

static inline Run *census_run(const Census *census, const CountedRun *counted)
{
    return census_workload(census, counted->workload)->runs + counted->rank;
}

/* Once a workload has all its runs: learns what they say of each other, and makes its shares. */
void runs_arrange(Census *census, Workload *workload);

/* The one that most of a workload's runs have. It must have a run. */
const RunContext *run_usual_context(const Workload *workload);

/* What the measure needs to know of a run. */
RunFacts run_facts(const Workload *workload, const Run *run);
RunSetting run_setting(const Workload *workload, const Run *run);
Measure run_measure(const Workload *workload, const Run *run);

static inline Label run_job_id(const Workload *workload, const Run *run)
{
    return scheduler_job_id(workload->scheduler, run->number, run->task,
                            run->flags & JOB_HET_COMPONENT);
}

static inline double run_hours(const Run *run)
{
    return run->wall_s > 0 ? (double)run->wall_s / HOUR_S : 0;
}

static inline double run_core_hours(const Run *run)
{
    return run->cores > 0 ? run->cores * run_hours(run) : 0;
}

/* Of earlier starts that have no record of their own. */
static inline double run_earlier_core_hours(const Run *run)
{
    return run->cores > 0 ? (double)run->cores * run->lost_wall_s / HOUR_S : 0;
}

/* Those, and this start's too if it ended in the state `killed`. */
static inline double run_lost_core_hours(const Run *run, JobState killed)
{
    return run_earlier_core_hours(run) + (run->state == killed ? run_core_hours(run) : 0);
}

static inline bool run_started(const Run *run)
{
    return run->wall_s > 0 || !isnan(run->start_time);
}

/* When holds, dependencies and throttles let it go. */
static inline double run_ready_time(const Run *run)
{
    return run->submit_time + run->held_s;
}

static inline double run_wait_s(const Run *run)
{
    double wait_s = run->start_time - run_ready_time(run);
    return wait_s < 0 ? 0 : wait_s;
}
