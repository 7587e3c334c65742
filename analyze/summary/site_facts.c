#include "analyze/summary/site_facts.h"

#include "analyze/summary/runs.h"
#include "core/name_list.h"

static const char *queue_kind(const Queue *queue, const Config *config, const char *section)
{
    static const char *const kinds[] = {"requeue", "test", "gpu"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *key = g_strconcat(kinds[i], "_queues", NULL);
        if (name_is_listed(config_text(config, section, key), queue->name)) {
            return kinds[i];
        }
    }
    return "production";
}

static bool configure_queue(Queue *queue, const Config *config, Statement *row, GError **error)
{
    Cluster *cluster = queue->cluster;
    g_autofree char *section = config_cluster_section(cluster->name);
    cluster->sampled_s = config_number(config, section, "sampled_s");
    cluster->interactive_names = config_text(config, section, "interactive_names");
    cluster->distributed_pes = config_text(config, section, "distributed_pes");
    queue->kind = queue_kind(queue, config, section);
    queue->is_for_gpus = name_is_listed(config_text(config, section, "gpu_queues"), queue->name);
    queue->default_wall_s = NAN;
    queue->default_job_mem_bytes = NAN;
    queue->default_core_mem_bytes = NAN;
    queue->fewest_cores = NAN;
    queue->node_cores = NAN;

    statement_bind_text(row, ":cluster", text_of(cluster->name));
    statement_bind_text(row, ":queue", text_of(queue->name));
    if (statement_step(row, error) != STEP_ROW) {
        return false;
    }
    queue->thresholds = (Thresholds){
        .overload_ratio = row_number(row, "overload_ratio"),
        .overload_margin_cores = row_number(row, "overload_margin_cores"),
        .underload_ratio = row_number(row, "underload_ratio"),
        .underload_min_cores = row_number(row, "underload_min_cores"),
        .mem_per_core_bytes = row_number(row, "mem_per_core_bytes"),
        .mem_exceeded_ratio = row_number(row, "mem_exceeded_ratio"),
        .short_s = row_number(row, "short_s"),
        .very_short_s = row_number(row, "very_short_s"),
        .min_limit_s = row_number(row, "min_limit_s"),
        .max_cores = row_number(row, "max_cores"),
        .gpu_idle_pct = row_number(row, "gpu_idle_pct"),
        .burst_rate = row_number(row, "burst_rate"),
    };
    sqlite3_reset(row);
    return true;
}

static bool store_sample(Statement *insert, const RunSample *sample, GError **error)
{
    for (unsigned i = 0; i < sample->ids->len; i++) {
        statement_bind_integer(insert, ":id", g_array_index(sample->ids, int64_t, i));
        if (!statement_run(insert, error)) {
            return false;
        }
    }
    return true;
}

static bool store_queue_kinds(const Census *census, const Cluster *cluster, Store *store,
                              GError **error)
{
    g_autoptr(Statement) insert = statement_new(store, "site_facts/add_queue", error);
    bool succeeded = insert != NULL;
    for (unsigned i = 0; succeeded && i < census->queues->len; i++) {
        const Queue *queue = g_ptr_array_index(census->queues, i);
        statement_bind_text(insert, ":queue", text_of(queue->name));
        statement_bind_text(insert, ":kind", text_of(queue->kind));
        succeeded = queue->cluster != cluster || statement_run(insert, error);
    }
    return succeeded;
}

static bool learn_defaults(Census *census, Cluster *cluster, Store *store, GError **error)
{
    g_autoptr(Statement) defaults = statement_new(store, "site_facts/defaults", error);
    Step step = STEP_FAILED;
    while (defaults != NULL && (step = statement_step(defaults, error)) == STEP_ROW) {
        Queue *queue = census_queue(census, cluster, row_string(defaults, "queue"));
        queue->default_wall_s = row_number(defaults, "wall_s");
        queue->default_job_mem_bytes = row_number(defaults, "job_mem_bytes");
        queue->default_core_mem_bytes = row_number(defaults, "core_mem_bytes");
        queue->fewest_cores = row_number(defaults, "fewest_cores");
    }
    return step == STEP_DONE;
}

static bool learn_cluster(Census *census, Cluster *cluster, Store *store, GError **error)
{
    if (!store_run(store, "site_facts/begin", error)) {
        return false;
    }
    g_autoptr(Statement) sample = statement_new(store, "site_facts/add_run", error);
    g_autoptr(Statement) summary =
        sample != NULL ? statement_new(store, "site_facts/summarize", error) : NULL;
    if (summary == NULL) {
        return false;
    }
    statement_bind_text(summary, ":cluster", text_of(cluster->name));
    statement_bind_text(summary, ":scheduler", text_of(scheduler_name(cluster->scheduler)));
    statement_bind_integer(summary, ":jobs", (int64_t)cluster->runs.offered);
    return store_sample(sample, &cluster->runs, error)
           && store_sample(sample, &cluster->first_runs, error)
           && store_queue_kinds(census, cluster, store, error) && statement_run(summary, error)
           && learn_defaults(census, cluster, store, error);
}

bool site_facts_learn(Census *census, Store *store, const Config *config,
                      const Selection *selection, GError **error)
{
    g_autoptr(Statement) thresholds = statement_new(store, "summary/thresholds", error);
    bool succeeded = thresholds != NULL;
    for (unsigned i = 0; succeeded && i < census->queues->len; i++) {
        succeeded =
            configure_queue(g_ptr_array_index(census->queues, i), config, thresholds, error);
    }
    for (unsigned i = 0; succeeded && i < census->clusters->len; i++) {
        Cluster *cluster = g_ptr_array_index(census->clusters, i);
        succeeded = (selection->cluster != NULL && strcmp(selection->cluster, cluster->name) != 0)
                    || learn_cluster(census, cluster, store, error);
    }
    return succeeded;
}

static Statement *cluster_statement(Store *store, const char *name, const Cluster *cluster,
                                    Period period, GError **error)
{
    Statement *statement = statement_new(store, name, error);
    if (statement != NULL) {
        selection_bind(&(Selection){.period = period, .cluster = cluster->name}, statement);
    }
    return statement;
}

static void note_reading(Cluster *cluster, const char *gpu_type, bool is_sum)
{
    g_hash_table_add(cluster->read_gpu_types, NULL);
    g_hash_table_add(cluster->read_gpu_types, (gpointer)gpu_type);
    cluster->sums_gpus = cluster->sums_gpus || is_sum;
}

static bool fetch_readings(Census *census, Cluster *cluster, Store *store, Period period,
                           GError **error)
{
    g_autoptr(Statement) row =
        cluster_statement(store, "site_facts/gpu_readings", cluster, period, error);
    Step step = STEP_FAILED;
    while (row != NULL && (step = statement_step(row, error)) == STEP_ROW) {
        note_reading(cluster, census_keep(census, row_string(row, "gpu_type")),
                     row_integer(row, "is_sum") == 1);
    }
    return step == STEP_DONE;
}

/* As site_facts/gpu_readings, of the selected runs. Returns whether the readings of other
 * runs could change what one of theirs means. */
static bool note_selected_readings(const Census *census, Cluster *cluster)
{
    bool has_zero = false;
    bool has_several = false;
    for (unsigned i = 0; i < census->selected->len; i++) {
        const Workload *workload = g_ptr_array_index(census->selected, i);
        if (!(workload->gpus > 0) || workload->queue->cluster != cluster) {
            continue;
        }
        for (const Run *run = workload->runs; run < runs_end(workload); run++) {
            has_zero = has_zero || run->gpu_use_pct == 0;
            has_several = has_several || (run->gpu_use_pct >= 0 && workload->gpus > 1);
            if (run->gpu_use_pct > 0 && run->gpu_use_basis <= GPU_USE_MEAN) {
                note_reading(cluster, run->context->gpu_type, run->gpu_use_pct > 100);
            }
        }
    }
    return has_zero || (has_several && !cluster->sums_gpus);
}

static bool learn_gpus(Census *census, Cluster *cluster, Store *store, const Selection *selection,
                       GError **error)
{
    g_autoptr(Statement) first =
        cluster_statement(store, "site_facts/first_gpu", cluster, selection->period, error);
    if (first == NULL || statement_step(first, error) != STEP_ROW) {
        return false;
    }
    cluster->first_gpu_time = row_number(first, "time");
    if (note_selected_readings(census, cluster) && !selects_whole_clusters(selection)
        && !fetch_readings(census, cluster, store, selection->period, error)) {
        return false;
    }
    GHashTableIter contexts;
    g_hash_table_iter_init(&contexts, cluster->contexts);
    for (gpointer value; g_hash_table_iter_next(&contexts, NULL, &value);) {
        RunContext *context = value;
        context->gpu_type_is_read =
            g_hash_table_contains(cluster->read_gpu_types, context->gpu_type);
    }
    return true;
}

/* Its jobs become ones that asked for a number of GPUs which the records do not show. */
static void forget_slots_gpus(const GPtrArray *workloads, const Cluster *cluster)
{
    for (unsigned i = 0; i < workloads->len; i++) {
        Workload *workload = g_ptr_array_index(workloads, i);
        if (workload->queue->cluster == cluster && workload->cores_req > 1
            && workload->gpus >= workload->cores_req) {
            workload->gpus = NAN;
            for (size_t j = 0; j < workload->run_count; j++) {
                workload->runs[j].flags |= JOB_GPUS_ASKED;
            }
        }
    }
}

/* Where one job's GPUs cannot have been granted for each slot, no parallel job's count is sure. */
static bool doubt_gpu_counts(Census *census, Cluster *cluster, Store *store, Period period,
                             GError **error)
{
    g_autoptr(Statement) row =
        cluster_statement(store, "site_facts/overcounts_gpus", cluster, period, error);
    Step step = row != NULL ? statement_step(row, error) : STEP_FAILED;
    if (step == STEP_ROW) {
        forget_slots_gpus(census->selected, cluster);
        forget_slots_gpus(census->shares, cluster);
    }
    return step != STEP_FAILED;
}

static bool has_peak_over_request(const Census *census, const Cluster *cluster)
{
    for (unsigned i = 0; i < census->selected->len; i++) {
        const Workload *workload = g_ptr_array_index(census->selected, i);
        for (const Run *run = workload->runs; run < runs_end(workload); run++) {
            if (run->mem_peak_bytes > workload->mem_req_bytes
                && workload->queue->cluster == cluster) {
                return true;
            }
        }
    }
    return false;
}

/* It can cost a pass over the period, and matters only to a peak that is over its request. */
static bool learn_memory(const Census *census, Cluster *cluster, Store *store, Period period,
                         GError **error)
{
    if (!has_peak_over_request(census, cluster)) {
        return true;
    }
    g_autoptr(Statement) kill =
        cluster_statement(store, "site_facts/memory_kill", cluster, period, error);
    Step step = kill != NULL ? statement_step(kill, error) : STEP_FAILED;
    cluster->kills_for_memory = step == STEP_ROW;
    return step != STEP_FAILED;
}

static bool learn_nodes(Census *census, Store *store, GError **error)
{
    g_autoptr(Statement) row = statement_new(store, "site_facts/node_cores", error);
    for (unsigned i = 0; row != NULL && i < census->queues->len; i++) {
        Queue *queue = g_ptr_array_index(census->queues, i);
        statement_bind_text(row, ":cluster", text_of(queue->cluster->name));
        statement_bind_text(row, ":queue", text_of(queue->name));
        if (statement_step(row, error) != STEP_ROW) {
            return false;
        }
        queue->node_cores = row_number(row, "cores");
        sqlite3_reset(row);
    }
    return row != NULL;
}

bool site_facts_learn_from_runs(Census *census, Store *store, const Selection *selection,
                                GError **error)
{
    bool succeeded = learn_nodes(census, store, error);
    for (unsigned i = 0; succeeded && i < census->clusters->len; i++) {
        Cluster *cluster = g_ptr_array_index(census->clusters, i);
        succeeded = (!cluster->grants_gpus
                     || (doubt_gpu_counts(census, cluster, store, selection->period, error)
                         && learn_gpus(census, cluster, store, selection, error)))
                    && learn_memory(census, cluster, store, selection->period, error);
    }
    return succeeded;
}
