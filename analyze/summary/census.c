#include "analyze/summary/census.h"

#include "analyze/summary/runs.h"
#include "core/child.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

/* More runs than this are kept in a scratch file, which the kernel can page out. */
#define RUNS_IN_MEMORY_MAX 2000000

#define SAMPLE_SIZE_MAX 4096

static RunSample sample_new(void)
{
    return (RunSample){g_array_new(FALSE, FALSE, sizeof(int64_t)), 0, 1};
}

static void sample_offer(RunSample *sample, int64_t id)
{
    if ((sample->offered++ & (sample->stride - 1)) != 0) {
        return;
    }
    if (sample->ids->len == SAMPLE_SIZE_MAX) {
        for (unsigned i = 0; i < SAMPLE_SIZE_MAX / 2; i++) {
            g_array_index(sample->ids, int64_t, i) = g_array_index(sample->ids, int64_t, 2 * i);
        }
        g_array_set_size(sample->ids, SAMPLE_SIZE_MAX / 2);
        sample->stride *= 2;
    }
    g_array_append_val(sample->ids, id);
}

static void cluster_free(gpointer data)
{
    Cluster *cluster = data;
    g_hash_table_unref(cluster->queues);
    g_hash_table_unref(cluster->contexts);
    g_hash_table_unref(cluster->read_gpu_types);
    g_array_unref(cluster->runs.ids);
    g_array_unref(cluster->first_runs.ids);
    g_free(cluster);
}

static void queue_free(gpointer queue)
{
    series_clear(&((Queue *)queue)->waits_s);
    g_free(queue);
}

const char *census_keep(Census *census, const char *text)
{
    return text_keep(census->strings, text);
}

static Cluster *cluster_named(Census *census, const char *name, Scheduler scheduler)
{
    for (unsigned i = 0; i < census->clusters->len; i++) {
        Cluster *cluster = g_ptr_array_index(census->clusters, i);
        if (strcmp(cluster->name, name) == 0) {
            return cluster;
        }
    }
    Cluster *cluster = g_new(Cluster, 1);
    *cluster = (Cluster){
        .name = census_keep(census, name),
        .scheduler = scheduler,
        .queues = g_hash_table_new(NULL, NULL),
        .contexts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .runs = sample_new(),
        .first_runs = sample_new(),
        .first_gpu_time = NAN,
        .read_gpu_types = g_hash_table_new(NULL, NULL),
    };
    g_ptr_array_add(census->clusters, cluster);
    return cluster;
}

Queue *census_queue(Census *census, Cluster *cluster, const char *name)
{
    name = census_keep(census, name);
    Queue *queue = g_hash_table_lookup(cluster->queues, name);
    if (queue == NULL) {
        queue = g_new(Queue, 1);
        *queue = (Queue){.cluster = cluster, .name = name};
        g_hash_table_insert(cluster->queues, (gpointer)name, queue);
        g_ptr_array_add(census->queues, queue);
    }
    return queue;
}

static Workload *add_workload(Census *census, Statement *row, int64_t id, GError **error)
{
    statement_bind_integer(row, ":id", id);
    Step step = statement_step(row, error);
    if (step != STEP_ROW) {
        if (step == STEP_DONE) {
            failure(error, "the database is damaged: a run has no workload");
        }
        return NULL;
    }
    Scheduler scheduler = scheduler_by_name(row_string(row, "scheduler"));
    Cluster *cluster = cluster_named(census, row_string(row, "cluster"), scheduler);
    Workload *workload = g_new(Workload, 1);
    *workload = (Workload){
        .id = id,
        .scheduler = scheduler,
        .queue = census_queue(census, cluster, row_string(row, "queue")),
        .user = census_keep(census, row_string(row, "user")),
        .stem = census_keep(census, row_string(row, "stem")),
        .hash = row_integer(row, "hash"),
        .cores_req = row_number(row, "cores_req"),
        .gpus = row_number(row, "gpus"),
        .mem_req_bytes = row_number(row, "mem_req_bytes"),
        .wall_req_s = row_number(row, "wall_req_s"),
    };
    sqlite3_reset(row);
    cluster->grants_gpus = cluster->grants_gpus || workload->gpus > 0;
    g_ptr_array_set_size(census->workloads, (int)MAX(id + 1, census->workloads->len));
    census->workloads->pdata[id] = workload;
    return workload;
}

static bool is_selected(const Workload *workload, const Selection *selection)
{
    return (selection->user == NULL || g_strcmp0(selection->user, workload->user) == 0)
           && (selection->cluster == NULL
               || strcmp(selection->cluster, workload->queue->cluster->name) == 0);
}

typedef struct {
    Census *census;
    const Selection *selection;
    Statement *lookup;
} Counter;

static void count_run(const Counter *counter, Workload *workload, int64_t run)
{
    Census *census = counter->census;
    sample_offer(&workload->queue->cluster->runs, run);
    if (workload->period_runs++ == 0) {
        sample_offer(&workload->queue->cluster->first_runs, run);
        workload->is_selected = is_selected(workload, counter->selection);
        if (workload->is_selected) {
            g_ptr_array_add(census->selected, workload);
        }
    }
    if (workload->is_selected) {
        CountedRun counted = {run, (uint32_t)workload->id, (uint32_t)workload->period_runs - 1};
        g_array_append_val(census->selected_runs, counted);
    }
}

static bool visit_run(void *state, sqlite3_value **values, GError **error)
{
    const Counter *counter = state;
    int64_t id = sqlite3_value_int64(values[1]);
    Workload *workload = census_workload(counter->census, id);
    if (workload == NULL
        && (workload = add_workload(counter->census, counter->lookup, id, error)) == NULL) {
        return false;
    }
    count_run(counter, workload, sqlite3_value_int64(values[0]));
    return true;
}

static bool count_runs(Census *census, Store *store, const Selection *selection, GError **error)
{
    g_autoptr(Statement) lookup = statement_new(store, "summary/workload", error);
    g_autoptr(Statement) runs =
        lookup != NULL ? statement_new(store, "summary/census", error) : NULL;
    if (runs == NULL) {
        return false;
    }
    selection_bind(selection, runs);
    return statement_visit(runs, visit_run, &(Counter){census, selection, lookup}, error);
}

static int compare_kept(const char *a, const char *b)
{
    return a == b ? 0 : g_strcmp0(a, b);
}

static int compare_workloads(gconstpointer left, gconstpointer right)
{
    const Workload *a = *(const Workload *const *)left;
    const Workload *b = *(const Workload *const *)right;
    int order = compare_kept(a->queue->cluster->name, b->queue->cluster->name);
    order = order != 0 ? order : compare_kept(a->user, b->user);
    order = order != 0 ? order : compare_kept(a->stem, b->stem);
    return order != 0 ? order : (a->hash > b->hash) - (a->hash < b->hash);
}

Census *census_take(Store *store, const Selection *selection, GError **error)
{
    g_autoptr(Census) census = g_new(Census, 1);
    *census = (Census){
        .clusters = g_ptr_array_new_with_free_func(cluster_free),
        .queues = g_ptr_array_new_with_free_func(queue_free),
        .workloads = g_ptr_array_new_with_free_func(g_free),
        .shares = g_ptr_array_new_with_free_func(g_free),
        .day_times = g_array_new(FALSE, FALSE, sizeof(double)),
        .selected = g_ptr_array_new(),
        .selected_runs = g_array_new(FALSE, FALSE, sizeof(CountedRun)),
        .strings = g_string_chunk_new(65536),
    };
    if (!count_runs(census, store, selection, error)) {
        return NULL;
    }
    g_ptr_array_sort(census->selected, compare_workloads);
    return g_steal_pointer(&census);
}

static bool map_runs(Census *census, GError **error)
{
    FILE *file = scratch_file_new(error);
    if (file == NULL) {
        return false;
    }
    size_t size = census->run_places * sizeof(Run);
    errno = posix_fallocate(fileno(file), 0, (off_t)size);
    void *runs = errno == 0 ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0)
                            : MAP_FAILED;
    census->runs_are_mapped = runs != MAP_FAILED
                              || errno_failure(error, "a period of %zu jobs needs %s in TMPDIR",
                                               census->run_places, human_bytes((double)size).text);
    census->runs = census->runs_are_mapped ? runs : NULL;
    fclose(file);
    return census->runs_are_mapped;
}

bool census_make_places(Census *census, GError **error)
{
    census->run_places = census->selected_runs->len;
    if (census->run_places <= RUNS_IN_MEMORY_MAX) {
        census->runs = g_new0(Run, census->run_places);
    } else if (!map_runs(census, error)) {
        return false;
    }
    Run *place = census->runs;
    for (unsigned i = 0; i < census->selected->len; i++) {
        Workload *workload = g_ptr_array_index(census->selected, i);
        workload->runs = place;
        place += workload->period_runs;
    }
    return true;
}

void census_free(Census *census)
{
    g_ptr_array_unref(census->clusters);
    g_ptr_array_unref(census->queues);
    g_ptr_array_unref(census->workloads);
    g_ptr_array_unref(census->shares);
    g_ptr_array_unref(census->selected);
    g_array_unref(census->day_times);
    if (census->runs_are_mapped) {
        munmap(census->runs, census->run_places * sizeof(Run));
    } else {
        g_free(census->runs);
    }
    g_clear_pointer(&census->selected_runs, g_array_unref);
    g_string_chunk_free(census->strings);
    g_free(census);
}
