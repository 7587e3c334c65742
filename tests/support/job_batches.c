#include "tests/support/job_batches.h"

#include "ingest/ingest.h"

#include <glib/gstdio.h>

#define HEADER                                                                            \
    "JobID|User|JobName|State|Submit|Start|End|ElapsedRaw|TimelimitRaw|AllocCPUS|NNodes|" \
    "AllocTRES|TotalCPU|"                                                                 \
    "MaxRSS|TRESUsageInTot\n"

TestSite *test_site_new(const char *settings)
{
    TestSite *site = g_new0(TestSite, 1);
    site->folder = g_dir_make_tmp("jobaudit-test-XXXXXX", NULL);
    site->config = config_parse(settings != NULL ? settings : "", "settings", NULL);
    g_autofree char *path = g_build_filename(site->folder, "db", NULL);
    site->store = store_open(path, STORE_CREATE, NULL);
    g_assert(site->config != NULL && site->store != NULL);
    sqlite3_exec(store_connection(site->store), "PRAGMA synchronous = OFF", NULL, NULL, NULL);
    return site;
}

void test_site_free(TestSite *site)
{
    store_close(site->store);
    config_free(site->config);
    g_autoptr(GDir) folder = g_dir_open(site->folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *path = g_build_filename(site->folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(site->folder);
    g_free(site->folder);
    g_free(site);
}

static int given_or(int value, int otherwise)
{
    return value != 0 ? value : otherwise;
}

static void append_job(GString *dump, const JobBatch *batch, int id, int64_t start)
{
    int wall_s = given_or(batch->wall_s, 10 * HOUR_S);
    int cores = given_or(batch->cores, 1);
    int peak_mib = given_or(batch->peak_mib, 2000);
    int cpu_s = (int)((batch->load > 0 ? batch->load : cores) * wall_s);
    g_autofree char *shared = g_strdup_printf(
        "%s|%" G_GINT64_FORMAT "|%" G_GINT64_FORMAT "|%" G_GINT64_FORMAT
        "|%d|%d|%d|%d|cpu=%d,mem=%dM|%d:%02d",
        batch->state != NULL ? batch->state : "COMPLETED", start, start, start + wall_s, wall_s,
        given_or(batch->limit_s, 12 * HOUR_S) / 60, cores, given_or(batch->nodes, 1), cores,
        given_or(batch->mem_mib, 65536), cpu_s / 60, cpu_s % 60);
    g_string_append_printf(dump, "%d|%s|%s|%s||\n%d.0||step|%s|%dM|", id,
                           batch->user != NULL ? batch->user : "ann",
                           batch->name != NULL ? batch->name : "fit", shared, id, shared, peak_mib);
    if (!batch->has_one_tasks_peak) {
        g_string_append_printf(dump, "mem=%dM,fs/disk=%dM", peak_mib, batch->io_mib);
    }
    g_string_append_c(dump, '\n');
}

void test_site_load(TestSite *site, const JobBatch *batches)
{
    g_autoptr(GString) dump = g_string_new(HEADER);
    for (const JobBatch *batch = batches; batch < batches + MOST_BATCHES && batch->count > 0;
         batch++) {
        for (int64_t i = 0; i < batch->count; i++) {
            append_job(dump, batch, ++site->jobs,
                       NOVEMBER_TIME + batch->day * DAY_S
                           + i * given_or(batch->gap_s, 12 * HOUR_S));
        }
    }
    g_autofree char *path = g_strdup_printf("%s/%d.sacct", site->folder, site->jobs);
    g_autoptr(Ingest) ingest = ingest_new(site->store, site->config, NULL, NULL);
    bool loaded = g_file_set_contents(path, dump->str, -1, NULL)
                  && ingest_path(ingest, path, &(IngestOptions){0}, NULL)
                  && ingest_commit(ingest, NULL);
    g_assert(loaded);
}

static int64_t first_workload(const TestSite *site)
{
    g_autoptr(Statement) first = statement_from_sql(
        site->store, text_of("SELECT workload FROM runs WHERE number = 1"), "test", NULL);
    Step step = statement_step(first, NULL);
    g_assert(step == STEP_ROW);
    return row_integer(first, "workload");
}

WorkloadSizes test_site_sizes(const TestSite *site, Selection selection)
{
    g_autoptr(Sizing) sizing = sizing_new(site->store, site->config, &selection, NULL);
    WorkloadSizes sizes;
    bool advised = sizing != NULL && sizing_advise(sizing, first_workload(site), &sizes, NULL);
    g_assert(advised);
    return sizes;
}
