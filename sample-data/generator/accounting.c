#include "sample-data/generator/writers.h"

#include <inttypes.h>

/* The columns `failed` and `exit_status`. */
static const char *outcome(const MadeJob *job)
{
    if (!is_known(job->start_time)) {
        return "26:0";
    }
    if (job->state == JOB_COMPLETED) {
        return "0:0";
    }
    return job->state == JOB_FAILED ? "0:1" : "37:137";
}

static void write_job(const Writer *writer, const MadeJob *job)
{
    const Habit *habit = job->habit;
    JobTexts texts = job_texts(writer, job);
    bool ran = is_known(job->start_time);
    double peak_bytes = ran ? (double)job->mem_peak_bytes : 0;
    char parallel[32] = "";
    if (habit->cores > 1) {
        snprintf(parallel, sizeof parallel, " -pe shared %d", habit->cores);
    }
    fprintf(writer->stream,
            "%s:%s:%s:%s:%s:%" PRId64 ":sge:0:%" PRId64 ":%" PRId64 ":%" PRId64 ":%s:%" PRId64
            ":%f:%f:%f:0:0:0:0:%.0f:0:0:0.000000:16:0:0:0:%" PRId64 ":%" PRId64 ":",
            habit->queue, texts.host, texts.group, texts.user, texts.name, job->number,
            job->submit_time, ran ? job->start_time : 0, ran ? job->end_time : 0, outcome(job),
            job->wall_s, job->cpu_s * 0.98, job->cpu_s * 0.02, peak_bytes / KIB, peak_bytes / 4096,
            job->wall_s / 7, job->wall_s / 3);
    fprintf(writer->stream,
            "%s:defaultdepartment:%s:%d:%d:%f:%f:%f:-l h_data=%" PRId64 "G,h_rt=%" PRId64
            "%s:0.000000:NONE:%f:0:0\n",
            texts.group, habit->cores > 1 ? "shared" : "NONE", habit->cores, job->task, job->cpu_s,
            job->cpu_s * peak_bytes / GIB, ran ? (double)job->io_bytes / GIB : 0,
            habit->mem_req_bytes / habit->cores / GIB, habit->wall_req_s, parallel, peak_bytes);
}

void write_accounting(const Writer *writer, const GArray *jobs)
{
    fputs("# Version: 8.1.9\n# \n# DO NOT MODIFY THIS FILE MANUALLY!\n# \n", writer->stream);
    for (guint i = 0; i < jobs->len; i++) {
        write_job(writer, &g_array_index(jobs, MadeJob, i));
    }
}
