#include "analyze/rules/requests.h"

#include "analyze/sizing/process.h"

typedef struct {
    Scheduler scheduler;
    FixSite site;
} KnownSite;

struct Requests {
    Statement *workload;
    Statement *node;
    Statement *queue; /* this and the next three are made when first needed */
    Statement *site;
    Statement *time_limit;
    Statement *largest_grant;
    Store *store;
    GStringChunk *strings;
    GHashTable *nodes;       /* a queue and a job's needs -> FixNode */
    GHashTable *sites;       /* cluster and user -> KnownSite */
    GHashTable *time_limits; /* cluster and queue -> FixTimeLimit */
    GHashTable *grants;      /* cluster and queue -> the most bytes that a job got */
    GHashTable *processes;   /* workload -> their names, separated by spaces */
    GHashTable *siblings;    /* workload -> a GPtrArray that its siblings share */
};

/* Empty if the row's job is no engine's task. A space would make two names of one, so it becomes a
 * mark that no dialect accepts in a name. Free with g_free. */
static char *process_in(Statement *row)
{
    Text process = process_of_task((uint64_t)row_integer(row, "flags"), row_text(row, "name"),
                                   row_text(row, "stem"));
    return g_strdelimit(text_copy(process), " \t\n\v\f\r", '?');
}

/* Keeps the names in order, so that equal sets are equal texts. */
static void add_process(Requests *requests, const char *workload, const char *process)
{
    const char *names = g_hash_table_lookup(requests->processes, workload);
    size_t at = 0;
    for (Text rest = text_of(names); rest.length > 0;) {
        Text name = text_cut(&rest, ' ');
        if (text_is(name, process)) {
            return;
        }
        at += strncmp(name.data, process, name.length) <= 0 ? name.length + 1 : 0;
    }
    g_autoptr(GString) longer = g_string_new(names);
    g_string_append(longer, names != NULL ? " " : "");
    g_string_insert_c(longer, (gssize)at, ' ');
    g_string_insert(longer, (gssize)at, process);
    g_hash_table_insert(requests->processes, (gpointer)text_keep(requests->strings, workload),
                        (gpointer)text_keep(requests->strings, g_strchomp(longer->str)));
}

static bool read_processes(Requests *requests, Store *store, GError **error)
{
    g_autoptr(Statement) names = statement_new(store, "fixes/task_names", error);
    Step step = STEP_FAILED;
    while (names != NULL && (step = statement_step(names, error)) == STEP_ROW) {
        g_autofree char *process = process_in(names);
        if (process[0] != '\0') {
            add_process(requests, row_string(names, "workload"), process);
        }
    }
    return step == STEP_DONE;
}

static bool read_siblings(Requests *requests, Store *store, GError **error)
{
    g_autoptr(Statement) rows = statement_new(store, "fixes/engine_workloads", error);
    g_autoptr(GHashTable) families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Step step = STEP_FAILED;
    while (rows != NULL && (step = statement_step(rows, error)) == STEP_ROW) {
        const char *workload = text_keep(requests->strings, row_string(rows, "workload"));
        const char *names = g_hash_table_lookup(requests->processes, workload);
        if (names == NULL) {
            continue;
        }
        char *key = g_strconcat(row_string(rows, "owner"), "\n", names, NULL);
        GPtrArray *family = g_hash_table_lookup(families, key);
        family = family != NULL ? g_ptr_array_ref(family) : g_ptr_array_new();
        g_ptr_array_add(family, (gpointer)workload);
        g_hash_table_insert(families, key, family);
        g_hash_table_insert(requests->siblings, (gpointer)workload, family);
    }
    return step == STEP_DONE;
}

Requests *requests_new(Store *store, GError **error)
{
    g_autoptr(Requests) requests = g_new0(Requests, 1);
    requests->store = store;
    requests->strings = g_string_chunk_new(4096);
    requests->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    requests->sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    requests->time_limits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    requests->grants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    requests->processes = g_hash_table_new(g_str_hash, g_str_equal);
    requests->siblings =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    bool is_ready = (requests->workload = statement_new(store, "fixes/workload", error)) != NULL
                    && (requests->node = statement_new(store, "fixes/node", error)) != NULL
                    && read_processes(requests, store, error)
                    && read_siblings(requests, store, error);
    return is_ready ? g_steal_pointer(&requests) : NULL;
}

void requests_free(Requests *requests)
{
    sqlite3_finalize(requests->workload);
    sqlite3_finalize(requests->node);
    sqlite3_finalize(requests->queue);
    sqlite3_finalize(requests->site);
    sqlite3_finalize(requests->time_limit);
    sqlite3_finalize(requests->largest_grant);
    g_hash_table_unref(requests->grants);
    g_hash_table_unref(requests->sites);
    g_hash_table_unref(requests->time_limits);
    g_hash_table_unref(requests->siblings);
    g_hash_table_unref(requests->processes);
    g_hash_table_unref(requests->nodes);
    g_string_chunk_free(requests->strings);
    g_free(requests);
}

/* The cores of --cpus-per-gpu are granted but not recorded as asked for. So are those of a whole
 * node, and the records cannot tell the two apart. */
static void count_cores_of_gpus(FixRequest *request)
{
    if (request->gpus > 0 && request->least_cores > request->sizes.cores) {
        request->flags |=
            request->least_cores > 2 * MAX(request->sizes.cores, 1) ? JOB_EXCLUSIVE : 0;
        request->sizes.cores = request->least_cores;
    }
}

static FixRequest request_in(Statement *row, GStringChunk *strings)
{
    FixRequest request = {
        .scheduler = scheduler_by_name(row_string(row, "scheduler")),
        .flags = (uint64_t)row_integer(row, "flags"),
        .sizes = {row_integer(row, "cores_req"), row_integer(row, "mem_req_bytes"),
                  row_integer(row, "wall_req_s")},
        .nodes = row_integer(row, "nodes"),
        .least_nodes = row_integer(row, "least_nodes"),
        .least_cores = row_integer(row, "least_cores"),
        .tasks = row_integer(row, "tasks"),
        .gpus = row_integer(row, "gpus"),
        .component = row_integer(row, "task"),
        .pe = text_keep(strings, row_string(row, "pe")),
        .resources = text_keep(strings, row_string(row, "resources")),
        .mem_resource = text_keep(strings, row_string(row, "mem_resource")),
        .time_resource = text_keep(strings, row_string(row, "time_resource")),
    };
    count_cores_of_gpus(&request);
    return request;
}

/* The largest node of `queue` among those that could hold the present request. */
static bool find_node(Requests *requests, const char *cluster, const char *queue, Fix *fix,
                      GError **error)
{
    int64_t nodes = MAX(fix->present.nodes, 1);
    int64_t cores = MAX(fix->present.sizes.cores, 0) / nodes;
    int64_t gpus = MAX(fix->present.gpus, 0) / nodes;
    g_autofree char *key = g_strdup_printf("%s\n%s\n%" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                                           cluster, text_of(queue).data, cores, gpus);
    FixNode *node = g_hash_table_lookup(requests->nodes, key);
    if (node == NULL) {
        Statement *row = requests->node;
        statement_bind_text(row, ":cluster", text_of(cluster));
        statement_bind_text(row, ":queue", text_of(queue));
        statement_bind_integer(row, ":cores", cores);
        statement_bind_integer(row, ":gpus", gpus);
        if (statement_step(row, error) != STEP_ROW) {
            return false;
        }
        node = g_new(FixNode, 1);
        *node = (FixNode){row_integer(row, "cores"), row_integer(row, "mem_bytes"),
                          row_integer(row, "is_estimate") > 0};
        sqlite3_reset(row);
        g_hash_table_insert(requests->nodes, g_steal_pointer(&key), node);
    }
    fix->site.node = *node;
    return true;
}

bool requests_read(Requests *requests, const char *workload, WorkloadRequest *request,
                   GError **error)
{
    Statement *row = requests->workload;
    *request = (WorkloadRequest){.workload = text_keep(requests->strings, workload)};
    statement_bind_text(row, ":workload", text_of(workload));
    Step step = statement_step(row, error);
    if (step != STEP_ROW) {
        return step == STEP_DONE;
    }
    request->cluster = text_keep(requests->strings, row_string(row, "cluster"));
    request->user = text_keep(requests->strings, row_string(row, "user"));
    request->jobs = row_integer(row, "jobs");
    request->queue = text_keep(requests->strings, row_string(row, "queue"));
    request->gpu_type = text_keep(requests->strings, row_string(row, "gpu_type"));
    request->busy_cores = row_integer(row, "busy_cores");
    request->fix = (Fix){
        .present = request_in(row, requests->strings),
        .advised = {row_integer(row, "advised_cores"), row_integer(row, "advised_mem_bytes"),
                    row_integer(row, "advised_wall_s")},
        .try_mem_bytes = {row_integer(row, "first_try_mem_bytes"),
                          row_integer(row, "retry_mem_bytes"),
                          row_integer(row, "last_try_mem_bytes")},
        .site.pe = text_keep(requests->strings, row_string(row, "site_pe")),
        .site.mem_resource = text_keep(requests->strings, row_string(row, "site_mem_resource")),
    };
    request->fix.present.longest_run_s = row_integer(row, "wall_max_s");
    request->fix.present.later_mem_bytes = row_integer(row, "later_mem_bytes");
    request->fix.present.later_wall_s = row_integer(row, "later_wall_s");
    request->fix.present.processes = g_hash_table_lookup(requests->processes, workload);
    sqlite3_reset(row);
    return find_node(requests, request->cluster, request->queue, &request->fix, error);
}

static bool prepare(Requests *requests, Statement **statement, const char *name, GError **error)
{
    return *statement != NULL || (*statement = statement_new(requests->store, name, error)) != NULL;
}

static bool add_site(Requests *requests, const WorkloadRequest *request, Fix *fix, GError **error)
{
    g_autofree char *key =
        g_strconcat(text_of(request->cluster).data, "\n", text_of(request->user).data, NULL);
    KnownSite *known = g_hash_table_lookup(requests->sites, key);
    if (known == NULL) {
        if (!prepare(requests, &requests->site, "fixes/site", error)) {
            return false;
        }
        Statement *row = requests->site;
        statement_bind_text(row, ":cluster", text_of(request->cluster));
        statement_bind_text(row, ":user", text_of(request->user));
        if (statement_step(row, error) != STEP_ROW) {
            return false;
        }
        known = g_new(KnownSite, 1);
        *known = (KnownSite){
            .scheduler = scheduler_by_name(row_string(row, "scheduler")),
            .site.pe = text_keep(requests->strings, row_string(row, "pe")),
            .site.mem_resource = text_keep(requests->strings, row_string(row, "mem_resource")),
            .site.scratch = text_keep(requests->strings, row_string(row, "scratch")),
        };
        sqlite3_reset(row);
        g_hash_table_insert(requests->sites, g_steal_pointer(&key), known);
    }
    if (fix->present.scheduler == 0) {
        fix->present.scheduler = known->scheduler;
    }
    fix->site.pe = known->site.pe;
    fix->site.mem_resource = known->site.mem_resource;
    fix->site.scratch = known->site.scratch;
    return true;
}

/* It takes a pass over the workloads, and matters only to a fix that asks for longer: now, or
 * when Nextflow retries. */
static bool find_time_limit(Requests *requests, const char *cluster, const char *queue, Fix *fix,
                            GError **error)
{
    int64_t wall_s = MAX(fix_changes(fix).wall_s, fix->bundle_wall_s);
    bool grows = (fix->present.flags & JOB_NEXTFLOW) != 0;
    if (wall_s <= (grows ? 0 : MAX(fix->present.sizes.wall_s, 0))) {
        return true;
    }
    g_autofree char *key = g_strconcat(cluster, "\n", text_of(queue).data, NULL);
    FixTimeLimit *limit = g_hash_table_lookup(requests->time_limits, key);
    if (limit == NULL) {
        if (!prepare(requests, &requests->time_limit, "fixes/time_limit", error)) {
            return false;
        }
        Statement *row = requests->time_limit;
        statement_bind_text(row, ":cluster", text_of(cluster));
        statement_bind_text(row, ":queue", text_of(queue));
        if (statement_step(row, error) != STEP_ROW) {
            return false;
        }
        limit = g_new(FixTimeLimit, 1);
        *limit = (FixTimeLimit){row_integer(row, "ceiling_s"), row_integer(row, "longest_s"),
                                row_integer(row, "is_configured") > 0};
        sqlite3_reset(row);
        g_hash_table_insert(requests->time_limits, g_steal_pointer(&key), limit);
    }
    fix->site.time = *limit;
    fix->site.retry_limit_s = fix_time_limit_s(fix);
    fix_fit_bundles(fix);
    return true;
}

static bool find_largest_grant(Requests *requests, const char *cluster, const char *queue,
                               int64_t *bytes, GError **error)
{
    g_autofree char *key = g_strconcat(cluster, "\n", queue, NULL);
    int64_t *known = g_hash_table_lookup(requests->grants, key);
    if (known == NULL) {
        if (!prepare(requests, &requests->largest_grant, "fixes/largest_grant", error)) {
            return false;
        }
        Statement *row = requests->largest_grant;
        statement_bind_text(row, ":cluster", text_of(cluster));
        statement_bind_text(row, ":queue", text_of(queue));
        if (statement_step(row, error) != STEP_ROW) {
            return false;
        }
        known = g_new(int64_t, 1);
        *known = row_integer(row, "mem_bytes");
        sqlite3_reset(row);
        g_hash_table_insert(requests->grants, g_steal_pointer(&key), known);
    }
    *bytes = *known;
    return true;
}

/* What the old queue granted is no sign that the new one does, so a job that moves with `bytes` is
 * retried with no more than a job was seen to get there. */
static bool limit_retries(Requests *requests, const char *cluster, int64_t bytes, Fix *fix,
                          GError **error)
{
    int64_t present_bytes = fix->present.sizes.mem_bytes;
    int64_t most_bytes = fix->site.node.mem_bytes;
    if (fix->present.nodes > 1 || bytes >= present_bytes) {
        return true;
    }
    if (most_bytes <= 0
        && !find_largest_grant(requests, cluster, fix->site.queue, &most_bytes, error)) {
        return false;
    }
    if (most_bytes >= MAX(bytes, fix->try_mem_bytes[0]) && most_bytes < present_bytes) {
        fix->site.retry_limit_bytes = most_bytes;
    }
    return true;
}

static bool choose_queue(Requests *requests, const WorkloadRequest *request, Fix *fix,
                         GError **error)
{
    const FixRequest *present = &fix->present;
    bool may_choose = fix_has_kind(fix, "queue") || fix_has_kind(fix, "gpu-queue");
    if (!fix_moves(fix)) {
        return true;
    }
    if (!prepare(requests, &requests->queue, "fixes/queue", error)) {
        return false;
    }
    FixSizes changes = fix_changes(fix);
    int64_t nodes = MAX(present->nodes, 1);
    int64_t cores = changes.cores > 0 ? changes.cores : present->sizes.cores;
    int64_t bytes = changes.mem_bytes > 0 ? changes.mem_bytes : present->sizes.mem_bytes;
    int64_t gpus = fix->gpus.count > 0 ? fix->gpus.count : present->gpus;
    gpus = (present->flags & (JOB_GPU_SHARED | JOB_GPUS_ASKED)) != 0 ? MAX(gpus, nodes) : gpus;
    Statement *row = requests->queue;
    statement_bind_text(row, ":cluster", text_of(request->cluster));
    statement_bind_text(row, ":own", text_of(request->queue));
    statement_bind_text(row, ":wanted", text_of(fix->site.queue));
    statement_bind_text(row, ":gpu_type",
                        text_of(fix->gpus.type != NULL ? fix->gpus.type : request->gpu_type));
    statement_bind_integer(row, ":may_choose", may_choose);
    statement_bind_integer(row, ":cores", MAX(cores, 0) / nodes);
    statement_bind_integer(row, ":mem_bytes", MAX(bytes, 0) / nodes);
    statement_bind_integer(row, ":gpus", (MAX(gpus, 0) + nodes - 1) / nodes);
    Step step = statement_step(row, error);
    fix->site.queue =
        step == STEP_ROW ? text_keep(requests->strings, row_string(row, "queue")) : NULL;
    sqlite3_reset(row);
    if (step != STEP_ROW) {
        return step == STEP_DONE;
    }
    return find_node(requests, request->cluster, fix->site.queue, fix, error)
           && limit_retries(requests, request->cluster, bytes, fix, error);
}

bool requests_place(Requests *requests, const WorkloadRequest *request, Fix *fix, GError **error)
{
    fix->present = request->fix.present;
    fix->site.node = request->fix.site.node;
    if (!add_site(requests, request, fix, error)) {
        return false;
    }
    if (request->jobs <= 0) {
        return true;
    }
    if (!choose_queue(requests, request, fix, error)) {
        return false;
    }
    fix_limit_tries(fix);
    return find_time_limit(
        requests, request->cluster,
        fix_moves(fix) && fix->site.queue != NULL ? fix->site.queue : request->queue, fix, error);
}

const GPtrArray *requests_siblings(const Requests *requests, const char *workload)
{
    return g_hash_table_lookup(requests->siblings, workload);
}

bool request_of_run(Store *store, int64_t run, GStringChunk *strings, FixRequest *request,
                    GError **error)
{
    g_autoptr(Statement) row = statement_new(store, "fixes/run", error);
    if (row == NULL) {
        return false;
    }
    statement_bind_integer(row, ":run", run);
    Step step = statement_step(row, error);
    *request = step == STEP_ROW ? request_in(row, strings) : (FixRequest){0};
    if (step == STEP_ROW) {
        g_autofree char *process = process_in(row);
        request->processes = text_keep(strings, process);
    }
    return step != STEP_FAILED;
}
