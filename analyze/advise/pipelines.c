#include "analyze/advise/advise.h"
#include "analyze/advise/name_filter.h"
#include "analyze/dialect/dialect.h"
#include "analyze/rules/process_request.h"
#include "analyze/rules/requests.h"
#include "analyze/sizing/sizing.h"

/* A process's part of one workload. */
typedef struct {
    Fix fix; /* with that one process, and the workload's reasons as its remark */
    const char *workload;
} ProcessPart;

typedef struct {
    Store *store;
    const Config *config;
    const Selection *selection;
    const AdviseOptions *options;
    Requests *requests;
    Dialects *dialects;
    Sizing *sizing; /* NULL until a workload holds several processes */
    Statement *add_file;
    Statement *add_workload;
    GStringChunk *strings;

    /* The file that is being gathered. */
    const char *user;
    const char *engine;
    GArray *parts; /* of ProcessPart */
} Pipelines;

static void pipelines_clear(Pipelines *pipelines)
{
    g_clear_pointer(&pipelines->requests, requests_free);
    g_clear_pointer(&pipelines->sizing, sizing_free);
    dialects_free(pipelines->dialects);
    sqlite3_finalize(pipelines->add_file);
    sqlite3_finalize(pipelines->add_workload);
    g_string_chunk_free(pipelines->strings);
    g_array_unref(pipelines->parts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pipelines, pipelines_clear)

/* A workload's advice is for the largest of its processes, and a file can tell them apart. */
static bool size_alone(Pipelines *pipelines, int64_t workload, Fix *fix, GError **error)
{
    if (pipelines->sizing == NULL) {
        pipelines->sizing =
            sizing_new(pipelines->store, pipelines->config, pipelines->selection, error);
    }
    WorkloadSizes sizes;
    if (pipelines->sizing == NULL
        || !sizing_advise_process(pipelines->sizing, workload, fix->present.processes, &sizes,
                                  error)) {
        return false;
    }
    fix->advised.mem_bytes = sizes.memory.value;
    fix->present.later_mem_bytes = sizes.memory.later_use;
    fix->try_mem_bytes[0] = sizes.first_try_mem_bytes;
    fix->try_mem_bytes[1] = sizes.retry_mem_bytes;
    fix->try_mem_bytes[2] = sizes.last_try_mem_bytes;
    fix->remark =
        sizes.memory.reason[0] != '\0' ? text_keep(pipelines->strings, sizes.memory.reason) : NULL;
    return true;
}

static bool gather_workload(Pipelines *pipelines, Statement *row, GError **error)
{
    const char *workload = text_keep(pipelines->strings, row_string(row, "workload"));
    WorkloadRequest request;
    if (!requests_read(pipelines->requests, workload, &request, error)) {
        return false;
    }
    request.fix.advised =
        (FixSizes){row_integer(row, "advised_cores"), row_integer(row, "advised_mem_bytes"),
                   row_integer(row, "advised_wall_s")};
    request.fix.try_mem_bytes[0] = row_integer(row, "first_try_mem_bytes");
    request.fix.try_mem_bytes[1] = row_integer(row, "retry_mem_bytes");
    request.fix.try_mem_bytes[2] = row_integer(row, "last_try_mem_bytes");
    request.fix.site.retry_limit_bytes = row_integer(row, "retry_limit_bytes");
    request.fix.site.retry_limit_s = row_integer(row, "retry_limit_s");
    g_auto(GStrv) processes = g_strsplit(text_of(request.fix.present.processes).data, " ", -1);
    for (GStrv process = processes; *process != NULL; process++) {
        if (!name_is_wanted(pipelines->options->name, *process)) {
            continue;
        }
        ProcessPart part = {request.fix, workload};
        part.fix.present.processes = text_keep(pipelines->strings, *process);
        part.fix.remark = text_keep(pipelines->strings, row_string(row, "reasons"));
        if (processes[1] != NULL && row_integer(row, "overrules_memory") != 1
            && !size_alone(pipelines, row_integer(row, "id"), &part.fix, error)) {
            return false;
        }
        g_array_append_val(pipelines->parts, part);
    }
    return true;
}

static int by_process(gconstpointer a, gconstpointer b)
{
    const ProcessPart *left = a;
    const ProcessPart *right = b;
    return strcmp(left->fix.present.processes, right->fix.present.processes);
}

static bool note_workloads(Pipelines *pipelines, const ProcessPart *parts, size_t count,
                           GError **error)
{
    bool noted = true;
    for (size_t i = 0; noted && i < count; i++) {
        statement_bind_text(pipelines->add_workload, ":workload", text_of(parts[i].workload));
        noted = statement_run(pipelines->add_workload, error);
    }
    return noted;
}

/* Appends the process's request to `merged`, if the engine's file can make it. */
static bool add_process(Pipelines *pipelines, const ProcessPart *parts, size_t count,
                        GArray *merged, GError **error)
{
    g_autofree Fix *fixes = g_new(Fix, count);
    for (size_t i = 0; i < count; i++) {
        fixes[i] = parts[i].fix;
    }
    Fix fix = process_request_merge(fixes, count);
    g_autofree char *alone = dialects_configure(pipelines->dialects, &fix, 1);
    if (alone == NULL) {
        return true;
    }
    /* The reasons are the first workload's, and explain only its own figures. */
    bool is_first_ones =
        MAX(fixes[0].try_mem_bytes[0], 0) == fix.try_mem_bytes[0]
        && MAX(fixes[0].try_mem_bytes[1], 0) == fix.try_mem_bytes[1]
        && (fix.try_mem_bytes[0] > 0 || MAX(fixes[0].advised.mem_bytes, 0) == fix.advised.mem_bytes)
        && MAX(fixes[0].advised.cores, 0) == fix.advised.cores
        && MAX(fixes[0].advised.wall_s, 0) == fix.advised.wall_s;
    fix.remark = is_first_ones ? fix.remark : NULL;
    g_array_append_val(merged, fix);
    return note_workloads(pipelines, parts, count, error);
}

static bool write_file(Pipelines *pipelines, GError **error)
{
    GArray *parts = pipelines->parts;
    if (parts->len == 0) {
        return true;
    }
    g_array_sort(parts, by_process); /* stable: each process's busiest workload stays first */
    g_autoptr(GArray) merged = g_array_new(FALSE, FALSE, sizeof(Fix));
    const ProcessPart *all = &g_array_index(parts, ProcessPart, 0);
    int64_t processes = 0;
    for (guint first = 0, end = 1; first < parts->len; end++) {
        if (end == parts->len || by_process(&all[first], &all[end]) != 0) {
            if (!add_process(pipelines, all + first, end - first, merged, error)) {
                return false;
            }
            processes++;
            first = end;
        }
    }
    g_autofree char *text =
        dialects_configure(pipelines->dialects, (const Fix *)(void *)merged->data, merged->len);
    g_array_set_size(parts, 0);
    Statement *add = pipelines->add_file;
    statement_bind_text(add, ":user", text_of(pipelines->user));
    statement_bind_text(add, ":engine", text_of(pipelines->engine));
    statement_bind_integer(add, ":processes", processes);
    statement_bind_integer(add, ":changed_processes", merged->len);
    statement_bind_text(add, ":text", text_of(text));
    return statement_run(add, error);
}

static bool write_files(Pipelines *pipelines, Statement *row, GError **error)
{
    statement_bind_integer(row, ":is_each_user", pipelines->options->is_each_user);
    Step step;
    while ((step = statement_step(row, error)) == STEP_ROW) {
        const char *user = text_keep(pipelines->strings, row_string(row, "owner"));
        const char *engine = text_keep(pipelines->strings, row_string(row, "engine"));
        if ((user != pipelines->user || engine != pipelines->engine)
            && !write_file(pipelines, error)) {
            return false;
        }
        pipelines->user = user;
        pipelines->engine = engine;
        if (!gather_workload(pipelines, row, error)) {
            return false;
        }
    }
    return step == STEP_DONE && write_file(pipelines, error);
}

bool advise_pipelines(Store *store, const Config *config, const Selection *selection,
                      const AdviseOptions *options, GError **error)
{
    g_auto(Pipelines) pipelines = {
        .store = store,
        .config = config,
        .selection = selection,
        .options = options,
        .dialects = dialects_new(),
        .strings = g_string_chunk_new(4096),
        .parts = g_array_new(FALSE, FALSE, sizeof(ProcessPart)),
    };
    g_autoptr(Statement) row = NULL;
    return store_run(store, "advise/create_pipelines", error)
           && (pipelines.requests = requests_new(store, error)) != NULL
           && (pipelines.add_file = statement_new(store, "advise/add_file", error)) != NULL
           && (pipelines.add_workload = statement_new(store, "advise/add_workload", error)) != NULL
           && (row = statement_new(store, "advise/engine_workloads", error)) != NULL
           && write_files(&pipelines, row, error);
}
