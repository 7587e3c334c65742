#include "analyze/sizing/sized_runs.h"

#include "analyze/rules/rulebook.h"
#include "analyze/sizing/process.h"

/* What a row of the table `contexts` says on one cluster. */
typedef struct {
    const char *cluster;
    bool caps_address_space;
    bool pe_spans_nodes;
} SizedContext;

/* Where the statement `runs` has each column. */
typedef struct {
    int workload, context, state, flags, submit_time, end_time, wall_s, cpu_ms, cores, nodes,
        mem_peak_bytes, peak_basis, io_bytes, task_name, is_selected;
} SizedColumns;

/* Likewise for `workload`: every job may be a workload of its own. */
typedef struct {
    int cluster, scheduler, user, queue, stem, cores_req, gpus, mem_req_bytes, wall_req_s;
} SizedWorkloadColumns;

/* The keys of the configuration that bear on the measure. */
typedef struct {
    double sampled_s;
    const char *interactive_names;
    const char *distributed_pes;
} ClusterKeys;

struct SizedRuns {
    const Config *config;
    Statement *runs;
    Statement *workload;
    Statement *context;
    SizedColumns columns;
    SizedWorkloadColumns workload_columns;
    GHashTable *workloads; /* id -> SizedWorkload */
    GHashTable *contexts;  /* id -> SizedContext */
    GHashTable *clusters;  /* name -> ClusterKeys */
    GStringChunk *strings;
};

#define FIND_COLUMN(name) .name = statement_column(statement, #name)

static SizedColumns find_columns(Statement *statement)
{
    return (SizedColumns){
        FIND_COLUMN(workload), FIND_COLUMN(context),        FIND_COLUMN(state),
        FIND_COLUMN(flags),    FIND_COLUMN(submit_time),    FIND_COLUMN(end_time),
        FIND_COLUMN(wall_s),   FIND_COLUMN(cpu_ms),         FIND_COLUMN(cores),
        FIND_COLUMN(nodes),    FIND_COLUMN(mem_peak_bytes), FIND_COLUMN(peak_basis),
        FIND_COLUMN(io_bytes), FIND_COLUMN(task_name),      FIND_COLUMN(is_selected),
    };
}

static SizedWorkloadColumns find_workload_columns(Statement *statement)
{
    return (SizedWorkloadColumns){
        FIND_COLUMN(cluster), FIND_COLUMN(scheduler),     FIND_COLUMN(user),
        FIND_COLUMN(queue),   FIND_COLUMN(stem),          FIND_COLUMN(cores_req),
        FIND_COLUMN(gpus),    FIND_COLUMN(mem_req_bytes), FIND_COLUMN(wall_req_s),
    };
}

SizedRuns *sized_runs_new(Store *store, const Config *config, GError **error)
{
    g_autoptr(SizedRuns) runs = g_new(SizedRuns, 1);
    *runs = (SizedRuns){
        .config = config,
        .workloads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .contexts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .clusters = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .strings = g_string_chunk_new(4096),
    };
    if ((runs->runs = statement_new(store, "sizing/runs", error)) == NULL
        || (runs->workload = statement_new(store, "sizing/workload", error)) == NULL
        || (runs->context = statement_new(store, "sizing/context", error)) == NULL) {
        return NULL;
    }
    runs->columns = find_columns(runs->runs);
    runs->workload_columns = find_workload_columns(runs->workload);
    return g_steal_pointer(&runs);
}

void sized_runs_free(SizedRuns *runs)
{
    sqlite3_finalize(runs->runs);
    sqlite3_finalize(runs->workload);
    sqlite3_finalize(runs->context);
    g_hash_table_unref(runs->workloads);
    g_hash_table_unref(runs->contexts);
    g_hash_table_unref(runs->clusters);
    g_string_chunk_free(runs->strings);
    g_free(runs);
}

static ClusterKeys keys_of_section(const Config *config, const char *section)
{
    return (ClusterKeys){config_number(config, section, "sizing_sampled_s"),
                         config_text(config, section, "interactive_names"),
                         config_text(config, section, "distributed_pes")};
}

static void describe_section(const Config *config, const char *section, GString *out)
{
    ClusterKeys keys = keys_of_section(config, section);
    g_string_append_printf(out, "[%s] %g %.*s; %.*s ", section, keys.sampled_s,
                           TEXT_ARGS(text_of(keys.interactive_names)),
                           TEXT_ARGS(text_of(keys.distributed_pes)));
}

char *sized_runs_settings(const Config *config)
{
    GString *settings = g_string_new(NULL);
    describe_section(config, "site", settings);
    g_auto(GStrv) clusters = config_sections(config, "cluster");
    for (char **section = clusters; *section != NULL; section++) {
        describe_section(config, *section, settings);
    }
    return g_string_free(settings, FALSE);
}

static const ClusterKeys *keys_of_cluster(SizedRuns *runs, const char *cluster)
{
    ClusterKeys *keys = g_hash_table_lookup(runs->clusters, cluster);
    if (keys == NULL) {
        g_autofree char *section = g_strconcat("cluster ", cluster, NULL);
        keys = g_new(ClusterKeys, 1);
        *keys = keys_of_section(runs->config, section);
        g_hash_table_insert(runs->clusters, (gpointer)cluster, keys);
    }
    return keys;
}

static const char *intern(SizedRuns *runs, const char *text)
{
    return g_string_chunk_insert_const(runs->strings, text != NULL ? text : "");
}

static SizedWorkload read_workload(SizedRuns *runs, Statement *row, int64_t id)
{
    const SizedWorkloadColumns *at = &runs->workload_columns;
    const char *cluster = intern(runs, statement_string(row, at->cluster));
    const char *stem = statement_string(row, at->stem);
    const ClusterKeys *keys = keys_of_cluster(runs, cluster);
    int64_t cores = statement_integer(row, at->cores_req);
    return (SizedWorkload){
        .id = id,
        .cluster = cluster,
        .user = intern(runs, statement_string(row, at->user)),
        .queue = intern(runs, statement_string(row, at->queue)),
        .stem = g_string_chunk_insert(runs->strings, text_of(stem).data),
        .scheduler = scheduler_by_name(statement_string(row, at->scheduler)),
        .program = name_hash(text_of(stem), (uint64_t)known_or(cores, 0) << 8),
        .requests[NEED_MEMORY] = MAX(statement_integer(row, at->mem_req_bytes), 0),
        .requests[NEED_TIME] = MAX(statement_integer(row, at->wall_req_s), 0),
        .cores_req = is_known(cores) ? (double)cores : NAN,
        .gpus = statement_number(row, at->gpus),
        .setting.sampled_s = keys->sampled_s,
        .setting.is_session = name_is_listed(keys->interactive_names, stem),
    };
}

const SizedWorkload *sized_runs_workload(SizedRuns *runs, int64_t id, GError **error)
{
    SizedWorkload *workload = g_hash_table_lookup(runs->workloads, GSIZE_TO_POINTER(id));
    if (workload != NULL) {
        return workload;
    }
    statement_bind_integer(runs->workload, ":workload", id);
    Step step = statement_step(runs->workload, error);
    if (step == STEP_ROW) {
        workload = g_new(SizedWorkload, 1);
        *workload = read_workload(runs, runs->workload, id);
        g_hash_table_insert(runs->workloads, GSIZE_TO_POINTER(id), workload);
        sqlite3_reset(runs->workload);
    } else if (step == STEP_DONE) {
        failure(error, "the database is damaged: a run has no workload");
    }
    return workload;
}

static const SizedContext *find_context(SizedRuns *runs, int64_t id, const char *cluster,
                                        GError **error)
{
    SizedContext *context = g_hash_table_lookup(runs->contexts, GSIZE_TO_POINTER(id));
    if (context != NULL && context->cluster == cluster) {
        return context;
    }
    Statement *row = runs->context;
    statement_bind_integer(row, ":context", id);
    if (statement_step(row, error) == STEP_FAILED) {
        return NULL;
    }
    context = g_new(SizedContext, 1);
    *context = (SizedContext){
        cluster, mem_resource_caps_address_space(row_text(row, "mem_resource")),
        name_is_listed(keys_of_cluster(runs, cluster)->distributed_pes, row_string(row, "pe"))};
    sqlite3_reset(row);
    g_hash_table_insert(runs->contexts, GSIZE_TO_POINTER(id), context);
    return context;
}

static double request_of(const SizedWorkload *workload, Need need)
{
    return workload->requests[need] > 0 ? (double)workload->requests[need] : NAN;
}

static SizedRun read_run(const SizedRuns *runs, const SizedWorkload *workload,
                         const SizedContext *context)
{
    Statement *row = runs->runs;
    const SizedColumns *at = &runs->columns;
    RunFacts facts = {
        .scheduler = workload->scheduler,
        .state = (JobState)sqlite3_column_int(row, at->state),
        .flags = (uint64_t)sqlite3_column_int64(row, at->flags),
        .cores_req = workload->cores_req,
        .cores = statement_number(row, at->cores),
        .nodes = statement_number(row, at->nodes),
        .wall_req_s = request_of(workload, NEED_TIME),
        .wall_s = statement_number(row, at->wall_s),
        .cpu_s = statement_number(row, at->cpu_ms) / 1000,
        .mem_req_bytes = request_of(workload, NEED_MEMORY),
        .mem_peak_bytes = statement_number(row, at->mem_peak_bytes),
        .peak_basis = (PeakBasis)sqlite3_column_int(row, at->peak_basis),
        .io_bytes = statement_number(row, at->io_bytes),
        .gpus = workload->gpus,
        .caps_address_space = context->caps_address_space,
    };
    RunSetting setting = workload->setting;
    setting.pe_spans_nodes = context->pe_spans_nodes;
    SizedRun run = {
        .workload = workload,
        .is_selected = sqlite3_column_int(row, at->is_selected) == 1,
        .submit_time = statement_integer(row, at->submit_time),
        .end_time = statement_integer(row, at->end_time),
    };
    if (facts.flags & (JOB_NEXTFLOW | JOB_SNAKEMAKE)) {
        Text name = statement_text(row, at->task_name);
        run.process = name_hash(process_of_task(facts.flags, name, text_of(workload->stem)), 0);
    }
    sized_run_measure(&run, &facts, &setting);
    return run;
}

bool sized_runs_visit(SizedRuns *runs, const Selection *selection, SizedRunVisit visit, void *state,
                      GError **error)
{
    Statement *row = runs->runs;
    selection_bind(selection, row);
    statement_bind_integer(row, ":undated", selection->period.start == SPAN_UNDATED.start);
    Step step;
    while ((step = statement_step(row, error)) == STEP_ROW) {
        const SizedWorkload *workload =
            sized_runs_workload(runs, sqlite3_column_int64(row, runs->columns.workload), error);
        const SizedContext *context =
            workload != NULL ? find_context(runs, sqlite3_column_int64(row, runs->columns.context),
                                            workload->cluster, error)
                             : NULL;
        if (context == NULL) {
            sqlite3_reset(row);
            return false;
        }
        SizedRun run = read_run(runs, workload, context);
        visit(state, &run);
    }
    return step == STEP_DONE;
}
