#include "analyze/sizing/sized_runs.h"

#include "analyze/rules/rulebook.h"
#include "analyze/sizing/process.h"

/* What a row of the table `contexts` says on one cluster. */
typedef struct {
    const char *cluster;
    bool caps_address_space;
    bool pe_spans_nodes;
} SizedContext;

/* What sizing/runs visits. */
enum {
    SIZED_WORKLOAD,
    SIZED_CONTEXT,
    SIZED_STATE,
    SIZED_FLAGS,
    SIZED_END_TIME,
    SIZED_WALL_S,
    SIZED_CPU_MS,
    SIZED_CORES,
    SIZED_NODES,
    SIZED_MEM_PEAK_BYTES,
    SIZED_PEAK_BASIS,
    SIZED_IO_BYTES,
    SIZED_SUBMIT_TIME,
    SIZED_TASK_NAME,
    SIZED_IS_SELECTED,
};

/* Where sizing/workload has each column: every job may be a workload of its own. */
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
    SizedWorkloadColumns workload_columns;
    GHashTable *workloads; /* id -> SizedWorkload */
    GHashTable *contexts;  /* id -> SizedContext */
    GHashTable *clusters;  /* name -> ClusterKeys */
    GStringChunk *strings;
};

#define FIND_COLUMN(name) .name = statement_column(statement, #name)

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
        g_autofree char *section = config_cluster_section(cluster);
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
        .name = name_hash(text_of(stem), 0),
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

static SizedRun read_run(sqlite3_value **values, const SizedWorkload *workload,
                         const SizedContext *context)
{
    RunFacts facts = {
        .scheduler = workload->scheduler,
        .state = (JobState)sqlite3_value_int(values[SIZED_STATE]),
        .flags = (uint64_t)sqlite3_value_int64(values[SIZED_FLAGS]),
        .cores_req = workload->cores_req,
        .cores = value_number(values[SIZED_CORES]),
        .nodes = value_number(values[SIZED_NODES]),
        .wall_req_s = request_of(workload, NEED_TIME),
        .wall_s = value_number(values[SIZED_WALL_S]),
        .cpu_s = value_number(values[SIZED_CPU_MS]) / 1000,
        .mem_req_bytes = request_of(workload, NEED_MEMORY),
        .mem_peak_bytes = value_number(values[SIZED_MEM_PEAK_BYTES]),
        .peak_basis = (PeakBasis)sqlite3_value_int(values[SIZED_PEAK_BASIS]),
        .io_bytes = value_number(values[SIZED_IO_BYTES]),
        .gpus = workload->gpus,
        .caps_address_space = context->caps_address_space,
    };
    RunSetting setting = workload->setting;
    setting.pe_spans_nodes = context->pe_spans_nodes;
    SizedRun run = {
        .workload = workload,
        .is_selected = sqlite3_value_int(values[SIZED_IS_SELECTED]) == 1,
        .submit_time = value_integer(values[SIZED_SUBMIT_TIME]),
        .end_time = value_integer(values[SIZED_END_TIME]),
    };
    if (facts.flags & (JOB_NEXTFLOW | JOB_SNAKEMAKE)) {
        Text name = text_of((const char *)sqlite3_value_text(values[SIZED_TASK_NAME]));
        run.process = name_hash(process_of_task(facts.flags, name, text_of(workload->stem)), 0);
    }
    sized_run_measure(&run, &facts, &setting);
    return run;
}

typedef struct {
    SizedRuns *runs;
    SizedRunVisit visit;
    void *state;
} SizedVisitor;

static bool visit_row(void *state, sqlite3_value **values, GError **error)
{
    const SizedVisitor *visitor = state;
    if (job_state_is_open((JobState)sqlite3_value_int(values[SIZED_STATE]))) {
        return true;
    }
    const SizedWorkload *workload =
        sized_runs_workload(visitor->runs, sqlite3_value_int64(values[SIZED_WORKLOAD]), error);
    const SizedContext *context =
        workload != NULL ? find_context(visitor->runs, sqlite3_value_int64(values[SIZED_CONTEXT]),
                                        workload->cluster, error)
                         : NULL;
    if (context != NULL) {
        SizedRun run = read_run(values, workload, context);
        visitor->visit(visitor->state, &run);
    }
    return context != NULL;
}

bool sized_runs_visit(SizedRuns *runs, const Selection *selection, WorkPart part,
                      SizedRunVisit visit, void *state, GError **error)
{
    Statement *rows = runs->runs;
    selection_bind(selection, rows);
    statement_bind_integer(rows, ":undated", selection->period.start == SPAN_UNDATED.start);
    statement_bind_integer(rows, ":part", part.index);
    statement_bind_integer(rows, ":parts", part.count);
    return statement_visit(rows, visit_row, &(SizedVisitor){runs, visit, state}, error);
}
