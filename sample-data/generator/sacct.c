#include "sample-data/generator/writers.h"

#include <inttypes.h>
#include <time.h>

static const char header[] =
    "JobID|JobIDRaw|Cluster|User|Group|Account|Partition|QOS|State|ExitCode|Submit|Start|End|"
    "Elapsed|NNodes|ReqCPUS|AllocCPUS|AllocTRES|NodeList|TotalCPU|NTasks|MaxRSS|TRESUsageInTot|"
    "TRESUsageOutTot|Timelimit|ReqMem|JobName|WorkDir\n";

static Label time_label(int64_t seconds)
{
    Label label;
    time_t time = seconds;
    struct tm parts;
    strftime(label.text, sizeof label.text, "%FT%T", gmtime_r(&time, &parts));
    return label;
}

static Label duration_label(int64_t seconds)
{
    Label label;
    int days = (int)(seconds / DAY_S);
    int length = days > 0 ? snprintf(label.text, sizeof label.text, "%d-", days) : 0;
    snprintf(label.text + length, sizeof label.text - (size_t)length, "%02d:%02d:%02d",
             (int)(seconds % DAY_S / HOUR_S), (int)(seconds % HOUR_S / 60), (int)(seconds % 60));
    return label;
}

static Label cpu_label(double seconds)
{
    if (seconds >= HOUR_S) {
        return duration_label((int64_t)seconds);
    }
    Label label;
    int ms = (int)(seconds * 1000);
    snprintf(label.text, sizeof label.text, "%02d:%02d.%03d", ms / 60000, ms / 1000 % 60,
             ms % 1000);
    return label;
}

/* State and exit code of the job's row, and of its batch step. */
static const char *const outcomes[][2] = {
    [JOB_COMPLETED] = {"COMPLETED|0:0", "COMPLETED|0:0"},
    [JOB_FAILED] = {"FAILED|1:0", "FAILED|1:0"},
    [JOB_TIMEOUT] = {"TIMEOUT|0:0", "CANCELLED|0:15"},
    [JOB_OUT_OF_MEMORY] = {"OUT_OF_MEMORY|0:125", "OUT_OF_MEMORY|0:125"},
};

/* The columns from Start to NodeList, which a job and its steps share. */
static char *allocation_columns(const MadeJob *job, const JobTexts *texts)
{
    const Habit *habit = job->habit;
    int cores = habit->exclusive ? NODE_CORES : habit->cores;
    char gpus[48] = "";
    if (habit->gpus > 0) {
        snprintf(gpus, sizeof gpus, "gres/gpu:a100=%d,gres/gpu=%d,", habit->gpus, habit->gpus);
    }
    return g_strdup_printf("%s|%s|%s|1|%d|%d|cpu=%d,%smem=%" PRId64 "G,node=1|%s",
                           time_label(job->start_time).text, time_label(job->end_time).text,
                           duration_label(job->wall_s).text, habit->cores, cores, cores, gpus,
                           habit->mem_req_bytes / GIB, texts->host);
}

static void write_job(const Writer *writer, const MadeJob *job)
{
    const Habit *habit = job->habit;
    JobTexts texts = job_texts(writer, job);
    g_autofree char *id = job->task > 0 ? g_strdup_printf("%" PRId64 "_%d", job->number, job->task)
                                        : g_strdup_printf("%" PRId64, job->number);
    g_autofree char *allocation = allocation_columns(job, &texts);
    Label cpu = cpu_label(job->cpu_s);
    Label start = time_label(job->start_time);
    int64_t peak_kib = job->mem_peak_bytes / KIB;
    char gpu_use[32] = "";
    if (habit->gpus > 0) {
        snprintf(gpu_use, sizeof gpu_use, "gres/gpuutil=%d,", habit->gpu_use_pct);
    }
    fprintf(writer->stream,
            "%s|%" PRId64 "|demo|%s|%s|%s|%s|normal|%s|%s|%s|%s|||||%s|%" PRId64 "G|%s|%s\n", id,
            job->raw_number, texts.user, texts.group, texts.group, habit->queue,
            outcomes[job->state][0], time_label(job->submit_time).text, allocation, cpu.text,
            duration_label(habit->wall_req_s).text, habit->mem_req_bytes / GIB, texts.name,
            texts.workdir);
    fprintf(writer->stream,
            "%s.batch|%" PRId64 ".batch|demo|||%s|||%s|%s|%s|%s|1|%" PRId64
            "K|cpu=%s,energy=0,fs/disk=%" PRId64 ",%smem=%" PRId64 "K,pages=0,vmem=%" PRId64
            "K|energy=0,fs/disk=%" PRId64 "|||batch|\n",
            id, job->raw_number, texts.group, outcomes[job->state][1], start.text, allocation,
            cpu.text, peak_kib, duration_label((int64_t)job->cpu_s).text, job->io_bytes * 3 / 4,
            gpu_use, peak_kib, peak_kib, job->io_bytes / 4);
    fprintf(writer->stream,
            "%s.extern|%" PRId64 ".extern|demo|||%s|||COMPLETED|0:0|%s|%s|00:00.001|1|256K|"
            "cpu=00:00:00,energy=0,fs/disk=2012,mem=256K,pages=0,vmem=256K|energy=0,fs/disk=1|||"
            "extern|\n",
            id, job->raw_number, texts.group, start.text, allocation);
}

void write_sacct(const Writer *writer, const GArray *jobs)
{
    fputs(header, writer->stream);
    for (guint i = 0; i < jobs->len; i++) {
        write_job(writer, &g_array_index(jobs, MadeJob, i));
    }
}
