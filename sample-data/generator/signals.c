/* What the Slurm cluster's node, login node, controller and Lmod would have logged. */
#include "sample-data/generator/habits.h"
#include "sample-data/generator/writers.h"

#include <inttypes.h>

#define BYTES_PER_OP (256 * KIB)
#define BACKUP_HOUR 3

static const MadeJob *job_at(const GArray *jobs, guint index)
{
    return &g_array_index(jobs, MadeJob, index);
}

/* The start of the day on which the first job was submitted. */
static int64_t first_hour(const GArray *jobs)
{
    return job_at(jobs, 0)->submit_time / DAY_S * DAY_S;
}

static int64_t last_hour(const GArray *jobs)
{
    return job_at(jobs, jobs->len - 1)->submit_time / DAY_S * DAY_S + DAY_S;
}

static void write_nfs_snapshot(FILE *stream, const GPtrArray *visitors, int64_t boot_time,
                               int64_t time)
{
    int64_t backups = (time - boot_time + DAY_S - BACKUP_HOUR * HOUR_S) / DAY_S;
    int64_t meta_ops = (time - boot_time) / MINUTE_S + backups * 9000;
    int64_t bytes = backups * 300 * MIB;
    for (guint i = 0; i < visitors->len; i++) {
        const MadeJob *job = visitors->pdata[i];
        int64_t ran_s = CLAMP(time - job->start_time, 0, job->wall_s);
        meta_ops += ran_s * MAX(job->habit->meta_ops_per_s, 1);
        bytes += job->io_bytes / job->wall_s * ran_s;
    }
    fprintf(stream,
            "# %" PRId64 " node%03d 00000000-0000-4000-8000-000000000001\n"
            "device /dev/sda1 mounted on / with fstype ext4\n"
            "device filer:/export/home mounted on /home with fstype nfs statvers=1.1\n"
            "\topts:\trw,vers=3\n\tage:\t%" PRId64 "\n\tbytes:\t0 0 0 0 %" PRId64 " %" PRId64
            " 0 0\n\tper-op statistics\n\t     GETATTR: %" PRId64 " 0 0 0 0 0 0 0\n"
            "\t        READ: %" PRId64 " 0 0 0 0 0 0 0\n\t       WRITE: %" PRId64
            " 0 0 0 0 0 0 0\n\n",
            time, WATCHED_NODE, time - boot_time, bytes / 4 * 3, bytes / 4, meta_ops,
            bytes / 4 * 3 / BYTES_PER_OP, bytes / 4 / BYTES_PER_OP);
}

static int by_time(gconstpointer a, gconstpointer b)
{
    return (*(const int64_t *)a > *(const int64_t *)b)
           - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Each hour, and from the prolog and the epilog. */
void write_mountstats(const Writer *writer, const GArray *jobs)
{
    g_autoptr(GPtrArray) visitors = g_ptr_array_new();
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < jobs->len; i++) {
        const MadeJob *job = job_at(jobs, i);
        if (job->node == WATCHED_NODE && job->wall_s > 0) {
            g_ptr_array_add(visitors, (gpointer)job);
            g_array_append_vals(times, &job->start_time, 1);
            g_array_append_vals(times, &job->end_time, 1);
        }
    }
    for (int64_t time = first_hour(jobs); time <= last_hour(jobs); time += HOUR_S) {
        g_array_append_val(times, time);
    }
    g_array_sort(times, by_time);
    for (guint i = 0; i < times->len; i++) {
        write_nfs_snapshot(writer->stream, visitors, first_hour(jobs) - DAY_S,
                           g_array_index(times, int64_t, i));
    }
}

void write_ps(const Writer *writer, const GArray *jobs)
{
    static const struct {
        const char *name;
        int user;
        int every_days;
        int hours; /* from nine o'clock */
        int cpu_pct;
        int rss_mib;
    } programs[] = {
        {"vim", 2, 1, 8, 1, 30},      {"rsync", 4, 3, 5, 130, 60},     {"R", 5, 9, 4, 640, 9000},
        {"python3", 6, 2, 6, 4, 900}, {"tmux: server", 8, 1, 9, 0, 6},
    };
    for (int64_t time = first_hour(jobs); time < last_hour(jobs); time += HOUR_S) {
        fprintf(writer->stream,
                "# %" PRId64 " login1\n1 0 0 %" PRId64 " 9 12000 170000 1 Ss init\n", time,
                time - first_hour(jobs) + DAY_S);
        int day = (int)(time / DAY_S);
        int elapsed_s = (int)(time % DAY_S - 9 * HOUR_S);
        for (int i = 0; i < (int)G_N_ELEMENTS(programs); i++) {
            if (day % programs[i].every_days == 0 && elapsed_s > 0
                && elapsed_s <= programs[i].hours * HOUR_S) {
                int user = programs[i].user;
                fprintf(writer->stream, "%d 1 %d %d %d %d %d 1 S %s\nuid %d user%02d\n",
                        day * 10 + i, 1000 + user, elapsed_s, elapsed_s * programs[i].cpu_pct / 100,
                        programs[i].rss_mib * 1024, programs[i].rss_mib * 2048, programs[i].name,
                        1000 + user, user);
            }
        }
    }
}

static void write_sdiag_row(FILE *stream, const char *name, int id, int64_t count)
{
    fprintf(stream, "\t%-24s (%8d) count:%-6" PRId64 " ave_time:800 total_time:%" PRId64 "\n", name,
            id, count, count * 800);
}

/* user08 looks every ten minutes; user13 leaves "watch squeue" running on Tuesdays. */
void write_sdiag(const Writer *writer, const GArray *jobs)
{
    int64_t own = 0;
    int64_t patient = 0;
    int64_t impatient = 0;
    for (int64_t time = first_hour(jobs); time < last_hour(jobs); time += 6 * HOUR_S) {
        own += 4000;
        patient += 108;
        impatient += time / DAY_S % 7 == 5 ? 32400 : 12;
        g_autoptr(GDateTime) moment = g_date_time_new_from_unix_utc(time);
        g_autofree char *date = g_date_time_format(moment, "%a %b %d %T %Y");
        fprintf(writer->stream,
                "sdiag output at %s (%" PRId64 ")\n\n"
                "Remote Procedure Call statistics by message type\n",
                date, time);
        write_sdiag_row(writer->stream, "REQUEST_JOB_USER_INFO", 2039, patient + impatient);
        write_sdiag_row(writer->stream, "MESSAGE_EPILOG_COMPLETE", 6012, own);
        fputs("\nRemote Procedure Call statistics by user\n", writer->stream);
        write_sdiag_row(writer->stream, "root", 0, own);
        write_sdiag_row(writer->stream, "user08", 1008, patient);
        write_sdiag_row(writer->stream, "user13", 1013, impatient);
        fputs("\n", writer->stream);
    }
}

/* The loads of jobs, and one at a login each morning. */
void write_lmod(const Writer *writer, const GArray *jobs)
{
    for (int64_t day = first_hour(jobs); day < last_hour(jobs); day += DAY_S) {
        fprintf(writer->stream,
                "ModuleUsageTracking: user=user02 module=git/2.43 path=/apps/git/2.43.lua "
                "host=login1 time=%" PRId64 ".000000\n",
                day + 9 * HOUR_S);
    }
    for (guint i = 0; i < jobs->len; i++) {
        const MadeJob *job = job_at(jobs, i);
        const char *module = job->habit->module;
        if (module != NULL && job->wall_s > 0) {
            JobTexts texts = job_texts(writer, job);
            fprintf(writer->stream,
                    "ModuleUsageTracking: user=%s module=%s path=/apps/%s.lua host=%s time=%" PRId64
                    ".%06d\n",
                    texts.user, module, module, texts.host, job->start_time + 1, job->serial);
        }
    }
}
