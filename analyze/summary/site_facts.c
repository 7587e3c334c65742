#include "analyze/summary/site_facts.h"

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

static void configure_queue(Queue *queue, const Config *config, const Rulebook *book)
{
    g_autofree char *section = g_strconcat("cluster ", queue->cluster->name, NULL);
    const Subject *here = &(Subject){.cluster = queue->cluster->name, .queue = queue->name};
    queue->kind = queue_kind(queue, config, section);
    queue->thresholds = (Thresholds){
        .sampled_s = config_number(config, section, "sampled_s"),
        .overload_ratio = rulebook_number(book, "cpu-oversubscribed", "ratio", here),
        .overload_margin_cores = rulebook_number(book, "cpu-oversubscribed", "margin_cores", here),
        .underload_ratio = rulebook_number(book, "cpu-idle", "ratio", here),
        .underload_min_cores = rulebook_number(book, "cpu-idle", "min_cores", here),
        .mem_per_core_bytes = rulebook_number(book, "cpu-idle", "gib_per_core", here) * GIB,
        .mem_exceeded_ratio = rulebook_number(book, "memory-under-requested", "ratio", here),
        .short_s = rulebook_number(book, "short-jobs", "short_s", here),
        .very_short_s = rulebook_number(book, "short-jobs", "very_short_s", here),
        .min_limit_s = rulebook_number(book, "short-time-request", "min_limit_s", here),
        .max_cores = rulebook_number(book, "too-many-cores", "max_cores", here),
        .gpu_idle_pct = rulebook_number(book, "gpu-idle", "idle_pct", here),
        .interactive_names = config_text(config, section, "interactive_names"),
        .distributed_pes = config_text(config, section, "distributed_pes"),
    };
    queue->default_wall_s = NAN;
    queue->default_job_mem_bytes = NAN;
    queue->default_core_mem_bytes = NAN;
    queue->fewest_cores = NAN;
}

static bool store_sample(Statement *insert, const Sample *sample, GError **error)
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

static bool learn_defaults(Census *census, const Cluster *cluster, Store *store, GError **error)
{
    g_autoptr(Statement) defaults = statement_new(store, "site_facts/defaults", error);
    Step step = STEP_FAILED;
    while (defaults != NULL && (step = statement_step(defaults, error)) == STEP_ROW) {
        Queue *queue = census_queue(census, cluster->name, statement_string(defaults, 0));
        queue->default_wall_s = statement_number(defaults, 1);
        queue->default_job_mem_bytes = statement_number(defaults, 2);
        queue->default_core_mem_bytes = statement_number(defaults, 3);
        queue->fewest_cores = statement_number(defaults, 4);
    }
    return step == STEP_DONE;
}

static bool learn_cluster(Census *census, const Cluster *cluster, Store *store, GError **error)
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
    statement_bind_text(summary, ":scheduler", text_of(cluster->scheduler));
    statement_bind_integer(summary, ":jobs", (int64_t)cluster->runs.offered);
    return store_sample(sample, &cluster->runs, error)
           && store_sample(sample, &cluster->first_runs, error)
           && store_queue_kinds(census, cluster, store, error) && statement_run(summary, error)
           && learn_defaults(census, cluster, store, error);
}

bool site_facts_learn(Census *census, Store *store, const Config *config,
                      const Selection *selection, const Rulebook *book, GError **error)
{
    for (unsigned i = 0; i < census->queues->len; i++) {
        configure_queue(g_ptr_array_index(census->queues, i), config, book);
    }
    for (unsigned i = 0; i < census->clusters->len; i++) {
        const Cluster *cluster = g_ptr_array_index(census->clusters, i);
        if ((selection->cluster == NULL || strcmp(selection->cluster, cluster->name) == 0)
            && !learn_cluster(census, cluster, store, error)) {
            return false;
        }
    }
    return true;
}
