#include "ingest/condor/job_ad.h"

#include "ingest/command_line.h"
#include "ingest/condor/outcome.h"
#include "ingest/condor/outputs.h"
#include "ingest/gpu_type.h"
#include "ingest/launcher.h"
#include "ingest/reader_values.h"

#include <math.h>

#define MAX_COUNT 1000000 /* of cores, hosts or GPUs */

/* Values of JobUniverse. */
enum {
    UNIVERSE_SCHEDULER = 7,
    UNIVERSE_PARALLEL = 11,
    UNIVERSE_LOCAL = 12,
};

static int64_t positive(const Ad *ad, Attribute attribute)
{
    int64_t value = ad_integer(ad, attribute);
    return value > 0 ? value : UNKNOWN;
}

static int64_t count_of(const Ad *ad, Attribute attribute)
{
    int64_t value = positive(ad, attribute);
    return value <= MAX_COUNT ? value : UNKNOWN;
}

/* A date that has lost its last digit is before 1990, and so not plausible. */
static int64_t date_of(const Ad *ad, Attribute attribute)
{
    int64_t time = positive(ad, attribute);
    return is_plausible_time(time) ? time : UNKNOWN;
}

static int64_t scaled(int64_t value, int64_t unit)
{
    int64_t product = 0;
    return is_known(value) && !__builtin_mul_overflow(value, unit, &product) ? product : UNKNOWN;
}

static Text text_or(Text text, Text otherwise)
{
    return text.length > 0 ? text : otherwise;
}

static Text after_last(Text text, char separator)
{
    const char *found = text.length > 0 ? memrchr(text.data, separator, text.length) : NULL;
    return found != NULL ? text_after(text, (size_t)(found - text.data) + 1) : text;
}

/* Whether an attribute that is absent was not set, rather than left out of the dump. */
static bool is_whole_ad(const Ad *ad)
{
    return ad_has(ad, ATTR_MY_TYPE);
}

/* GlobalJobId is "schedd#cluster.proc#time". */
static bool set_identity(const Ad *ad, Job *job)
{
    Text global = ad_text(ad, ATTR_GLOBAL_JOB_ID);
    job->schedd = text_cut(&global, '#');
    if (ad_has(ad, ATTR_CLUSTER_ID) && ad_has(ad, ATTR_PROC_ID)) {
        job->number = ad_integer(ad, ATTR_CLUSTER_ID);
        job->task = ad_integer(ad, ATTR_PROC_ID);
    } else if (text_to_integer(text_cut(&global, '.'), &job->number)) {
        text_to_integer(text_cut(&global, '#'), &job->task);
    }
    return job->number >= 0 && job->task >= 0 && MAX(job->number, job->task) <= UINT32_MAX;
}

static void set_names(const Ad *ad, Job *job)
{
    Text user = ad_text(ad, ATTR_USER);
    job->user = text_or(ad_text(ad, ATTR_OWNER), text_cut(&user, '@'));
    Text charged = ad_text(ad, ATTR_ACCOUNTING_GROUP); /* "group.user" */
    size_t group_length = charged.length - after_last(charged, '.').length;
    job->group = text_or(ad_text(ad, ATTR_ACCT_GROUP),
                         group_length > 0 ? text_head(charged, group_length - 1) : charged);
    job->account = text_or(ad_text(ad, ATTR_PROJECT_NAME), job->group);
    job->workdir = ad_text(ad, ATTR_IWD);

    Text program = after_last(ad_text(ad, ATTR_CMD), '/');
    job->name = text_or(ad_text(ad, ATTR_BATCH_NAME), ad_text(ad, ATTR_DESCRIPTION));
    job->name = text_or(job->name, program);
    if (is_known(ad_integer(ad, ATTR_DAGMAN_JOB_ID))) {
        job->flags |= JOB_DAG_NODE;
        job->stem = program; /* all nodes bear the DAG's name */
    }
    Text arguments = text_or(ad_text(ad, ATTR_ARGUMENTS), ad_text(ad, ATTR_ARGS));
    bool by_snakemake =
        text_starts(program, "snakejob.") || text_contains(arguments, "--snakefile");
    launcher_describe(program, job);
    job->flags |= (by_snakemake ? JOB_SNAKEMAKE : 0U)
                  | (command_line_is_mining(arguments) ? JOB_MINER_ARGUMENTS : 0U)
                  | (ad_is_true(ad, ATTR_INTERACTIVE) ? JOB_INTERACTIVE : 0U)
                  | (ad_is_true(ad, ATTR_WHOLE_MACHINE) ? JOB_EXCLUSIVE : 0U);
}

static void set_cores(const Ad *ad, Job *job)
{
    int64_t slot = known_or(count_of(ad, ATTR_CPUS_PROVISIONED), count_of(ad, ATTR_MACHINE_CPUS));
    bool fixed =
        !ad_floats(ad, ATTR_REQUEST_CPUS) && !((job->flags & JOB_EXCLUSIVE) != 0 && is_known(slot));
    job->cores_req = known_or(fixed ? count_of(ad, ATTR_REQUEST_CPUS) : UNKNOWN, slot);
    /* A request above the slot was edited after the last start. */
    job->cores = job->cores_req = is_known(slot) ? MIN(job->cores_req, slot) : job->cores_req;
}

static void set_gpus(const Ad *ad, Job *job)
{
    Text gpus = ad->values[ATTR_REQUEST_GPUS];
    bool none = gpus.length > 0 ? text_is_caseless(gpus, "undefined") || text_is(gpus, "0")
                                : is_whole_ad(ad);
    job->gpus = none ? 0 : count_of(ad, ATTR_REQUEST_GPUS);
    if (!none && (!is_known(job->gpus) || ad_floats(ad, ATTR_REQUEST_GPUS))) {
        int64_t provisioned = ad_integer(ad, ATTR_GPUS_PROVISIONED);
        job->gpus = provisioned <= MAX_COUNT ? provisioned : UNKNOWN;
    }
    if (job->gpus > 0) {
        job->gpu_type = ad_text(ad, ATTR_MACHINE_GPU_NAME);
        bool is_slice = text_starts(ad_text(ad, ATTR_ASSIGNED_GPUS), "MIG-")
                        || gpu_type_is_slice(job->gpu_type);
        job->flags |= is_slice ? JOB_GPU_SLICE : 0;
    }
}

/* A dump that evaluates expressions shows the default request as the job's own usage. */
static bool request_echoes_usage(const Ad *ad)
{
    return !is_whole_ad(ad) && ad_has(ad, ATTR_MEMORY_USAGE)
           && text_equal(ad->values[ATTR_MEMORY_USAGE], ad->values[ATTR_REQUEST_MEMORY]);
}

static void set_memory_request(const Ad *ad, Job *job)
{
    int64_t slot_mib = positive(ad, ATTR_MEMORY_PROVISIONED);
    bool floats = ad_floats(ad, ATTR_REQUEST_MEMORY) || request_echoes_usage(ad);
    int64_t asked_mib = floats ? UNKNOWN : positive(ad, ATTR_REQUEST_MEMORY);
    bool by_slot = is_known(slot_mib) && (!is_known(asked_mib) || asked_mib > slot_mib);
    job->mem_req_bytes = scaled(by_slot ? slot_mib : asked_mib, MIB);
    job->flags |= (floats ? JOB_MEM_DEFAULT : 0U) | (by_slot ? JOB_MEM_ALLOCATED : 0U);
}

static void set_time_limit(const Ad *ad, Job *job)
{
    for (Attribute limit = ATTR_FIRST_TIME_LIMIT; limit < ad->index.count; limit++) {
        if (!ad_has(ad, limit)) {
            continue;
        }
        int64_t limit_s =
            scaled(positive(ad, limit), time_attribute_unit_s(ad->index.names[limit]));
        if (is_known(limit_s) && limit_s < known_or(job->wall_req_s, INT64_MAX)) {
            job->wall_req_s = limit_s;
            job->time_resource = ad->index.names[limit];
        }
    }
    if (!is_known(job->wall_req_s) && is_whole_ad(ad)) {
        job->flags |= JOB_TIME_DEFAULT;
    }
}

static int64_t cpu_ms_of(const Ad *ad, Attribute user, Attribute system)
{
    double user_s = ad_number(ad, user);
    double system_s = ad_number(ad, system);
    return isnan(user_s) ? UNKNOWN : llround((user_s + (isnan(system_s) ? 0 : system_s)) * 1000);
}

static int64_t seconds_between(int64_t start, int64_t end)
{
    return is_known(start) && end >= start ? end - start : UNKNOWN;
}

/* RemoteUserCpu is of the last start and RemoteWallClockTime of all, so they rarely go together. */
static void set_wall_and_cpu(const Ad *ad, AdStatus status, Job *job)
{
    int64_t total_s = ad_integer(ad, ATTR_TOTAL_WALL);
    int64_t first_start = date_of(ad, ATTR_FIRST_START_DATE);
    bool restarted =
        ad_integer(ad, ATTR_STARTS) > 1 || (is_known(first_start) && first_start < job->start_time);
    int64_t total_cpu_ms = cpu_ms_of(ad, ATTR_TOTAL_USER_CPU, ATTR_TOTAL_SYS_CPU);
    job->cpu_ms = cpu_ms_of(ad, ATTR_USER_CPU, ATTR_SYS_CPU);
    if (ad_status_is_running(status)) {
        job->wall_s = seconds_between(job->start_time, date_of(ad, ATTR_SERVER_TIME));
        job->cpu_ms = is_known(job->wall_s) ? job->cpu_ms : UNKNOWN;
        return;
    }
    job->wall_s = known_or(ad_integer(ad, ATTR_LAST_WALL), restarted ? UNKNOWN : total_s);
    if (!is_known(job->wall_s) && is_known(total_s) && is_known(total_cpu_ms)) {
        job->wall_s = total_s;
        job->cpu_ms = total_cpu_ms;
        return;
    }
    job->wall_s = known_or(job->wall_s, positive(ad, ATTR_COMMITTED_TIME));
    if (!is_known(job->wall_s)) {
        job->wall_s = seconds_between(job->start_time, job->end_time);
        job->flags |= is_known(job->wall_s) ? JOB_WALL_DERIVED : 0U;
    } else if (total_s > job->wall_s) {
        job->lost_wall_s = total_s - job->wall_s;
    }
}

static void set_usage(const Ad *ad, Job *job)
{
    /* All but the raw figure are rounded up, by as much as half. */
    job->mem_peak_bytes = scaled(positive(ad, ATTR_RSS_RAW), KIB);
    job->peak_basis = PEAK_TOTAL;
    if (!is_known(job->mem_peak_bytes)) {
        job->mem_peak_bytes = known_or(scaled(positive(ad, ATTR_RSS), KIB),
                                       scaled(positive(ad, ATTR_MEMORY_USAGE), MIB));
        job->peak_basis = is_known(job->mem_peak_bytes) ? PEAK_UPPER_BOUND : PEAK_UNKNOWN;
    }
    int64_t io_kib = known_or(ad_integer(ad, ATTR_BLOCK_READ_KIB), 0)
                     + known_or(ad_integer(ad, ATTR_BLOCK_WRITE_KIB), 0);
    job->io_bytes = io_kib > 0 ? io_kib * KIB : UNKNOWN;
}

static void set_gpu_usage(const Ad *ad, Job *job)
{
    /* The monitor fails on a MIG slice. */
    if ((job->flags & JOB_GPU_SLICE) != 0) {
        return;
    }
    double gpu_use = ad_number(ad, ATTR_GPUS_AVERAGE_USAGE);
    if (!isnan(gpu_use)) {
        job->gpu_use_pct = llround(gpu_use * 100);
        job->gpu_use_basis = GPU_USE_MEAN;
    }
    /* Of several GPUs, only the last one's memory is recorded. */
    if (job->gpus == 1) {
        job->gpu_mem_peak_bytes = scaled(ad_integer(ad, ATTR_GPUS_MEMORY_USAGE), MIB);
    }
}

static void set_run(const Ad *ad, AdStatus status, Job *job)
{
    job->submit_time = date_of(ad, ATTR_Q_DATE);
    if (status == AD_STATUS_REMOVED || status == AD_STATUS_COMPLETED) {
        job->end_time = date_of(ad, ATTR_ENTERED_STATUS);
    }
    job->end_time = known_or(date_of(ad, ATTR_COMPLETION_DATE), job->end_time);
    int64_t start =
        known_or(date_of(ad, ATTR_CURRENT_START_DATE), date_of(ad, ATTR_FIRST_START_DATE));
    /* A job can be matched, dated and charged wall time without ever starting. */
    int64_t starts = ad_integer(ad, ATTR_STARTS);
    bool charged = is_known(start) || ad_integer(ad, ATTR_TOTAL_WALL) > 0
                   || ad_integer(ad, ATTR_LAST_WALL) > 0;
    if (status != AD_STATUS_COMPLETED && (is_known(starts) ? starts == 0 : !charged)) {
        return;
    }
    job->start_time = start;
    job->nodes = 1;
    job->hosts =
        after_last(text_or(ad_text(ad, ATTR_REMOTE_HOST), ad_text(ad, ATTR_LAST_REMOTE_HOST)), '@');
    set_wall_and_cpu(ad, status, job);
    set_usage(ad, job);
    set_gpu_usage(ad, job);
}

static void apply_universe(const Ad *ad, Job *job)
{
    int64_t universe = ad_integer(ad, ATTR_UNIVERSE);
    int64_t hosts = universe == UNIVERSE_PARALLEL ? count_of(ad, ATTR_MIN_HOSTS) : 1;
    if (universe == UNIVERSE_SCHEDULER || universe == UNIVERSE_LOCAL) {
        job->flags |= JOB_NO_SLOT;
        /* DAGMan's memory request is a default that nothing grants or enforces. */
        job->mem_req_bytes = universe == UNIVERSE_SCHEDULER ? UNKNOWN : job->mem_req_bytes;
    } else if (hosts > 1) {
        /* Requests are per slot, and the usage is not known to cover every slot. */
        job->nodes = UNKNOWN;
        job->tasks = hosts;
        job->cores = job->cores_req = scaled(job->cores, hosts);
        job->gpus = scaled(job->gpus, hosts);
        job->mem_req_bytes = scaled(job->mem_req_bytes, hosts);
        job->cpu_ms = job->gpu_use_pct = job->gpu_mem_peak_bytes = UNKNOWN;
        job->gpu_use_basis = GPU_USE_UNKNOWN;
        job->peak_basis = MIN(job->peak_basis, PEAK_LOWER_BOUND);
    }
}

/* QDate tells the runs of an id apart, so a wrong one would make a second job. */
static bool has_sound_submit_time(const Ad *ad)
{
    Text written = ad->values[ATTR_Q_DATE];
    return is_known(date_of(ad, ATTR_Q_DATE)) || written.length == 0 || text_is(written, "0")
           || text_is_caseless(written, "undefined");
}

bool job_ad_submit(const Ad *ad, Reading *reading, int64_t line, GError **error)
{
    if (ad_has(ad, ATTR_EPOCH_WRITE_DATE)) {
        reading_skip(reading);
        return true;
    }
    Job job = job_blank(SCHEDULER_CONDOR);
    if (!set_identity(ad, &job)) {
        reading_reject(reading, line, "the ad has no valid ClusterId and ProcId");
        return true;
    }
    if (!has_sound_submit_time(ad)) {
        reading_reject(reading, line, "QDate is not a date; the ad may be cut short");
        return true;
    }
    AdStatus status = ad_status_of(ad);
    set_names(ad, &job);
    set_cores(ad, &job);
    set_gpus(ad, &job);
    set_memory_request(ad, &job);
    set_time_limit(ad, &job);
    set_run(ad, status, &job);
    outcome_apply(ad, status, &job);
    outputs_apply(ad, &job);
    apply_universe(ad, &job);
    return reading_job(reading, &job, line, error);
}
