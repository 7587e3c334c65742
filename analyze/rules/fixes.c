#include "analyze/rules/fixes.h"

#include "analyze/rules/requests.h"
#include "analyze/rules/wishes.h"

struct Fixes {
    GHashTable *workload_wishes; /* workload -> Wish */
    GHashTable *user_wishes;     /* cluster and user -> Wish, of findings with no workload */
    GHashTable *usual_work;      /* cluster and user -> workload, or NULL */
    GStringChunk *strings;
    Dialects *dialects;
    Requests *requests; /* this and the statements are made for the first fix */
    Statement *site;
    Statement *usual;
    Statement *update;
};

static void wish_free(gpointer wish)
{
    wish_clear(wish);
    g_free(wish);
}

Fixes *fixes_new(void)
{
    Fixes *fixes = g_new0(Fixes, 1);
    fixes->workload_wishes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, wish_free);
    fixes->user_wishes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, wish_free);
    fixes->usual_work = g_hash_table_new(g_str_hash, g_str_equal);
    fixes->strings = g_string_chunk_new(4096);
    fixes->dialects = dialects_new();
    return fixes;
}

void fixes_free(Fixes *fixes)
{
    g_hash_table_unref(fixes->workload_wishes);
    g_hash_table_unref(fixes->user_wishes);
    g_hash_table_unref(fixes->usual_work);
    g_string_chunk_free(fixes->strings);
    dialects_free(fixes->dialects);
    g_clear_pointer(&fixes->requests, requests_free);
    sqlite3_finalize(fixes->site);
    sqlite3_finalize(fixes->usual);
    sqlite3_finalize(fixes->update);
    g_free(fixes);
}

static const char *kept_column(Findings *findings, const RuleQuery *row, const char *column)
{
    return findings_keep(findings, rule_query_text(row, column, NULL));
}

Fix fix_of_row(Findings *findings, const Rule *rule, const RuleQuery *row)
{
    int64_t gpus = rule_query_integer(row, "advised_gpus", UNKNOWN);
    return (Fix){
        .kind = findings_keep(findings, rule_query_text(row, "fix_kind", rule->fix_kind)),
        .advised = {rule_query_integer(row, "advised_cores", UNKNOWN),
                    rule_query_integer(row, "advised_mem_bytes", UNKNOWN),
                    rule_query_integer(row, "advised_wall_s", UNKNOWN)},
        .gpus = {gpus, kept_column(findings, row, "fix_gpu_type"), gpus == 0},
        .site.queue = kept_column(findings, row, "fix_queue"),
        .items = rule_query_integer(row, "items", rule_query_integer(row, "jobs", UNKNOWN)),
        .bundle_items = rule_query_integer(row, "bundle_items", UNKNOWN),
        .bundle_wall_s = rule_query_integer(row, "bundle_wall_s", UNKNOWN),
        .max_running = rule_query_integer(row, "max_running", UNKNOWN),
        .path = kept_column(findings, row, "path"),
        .own = {kept_column(findings, row, "fix"), kept_column(findings, row, "fix_instructions"),
                kept_column(findings, row, "fix_script"),
                kept_column(findings, row, "fix_command")},
    };
}

static const char *keep(Fixes *fixes, const char *text)
{
    return text != NULL ? g_string_chunk_insert_const(fixes->strings, text) : NULL;
}

static const char *owner_of(Fixes *fixes, const Finding *finding)
{
    g_autofree char *key =
        g_strconcat(text_of(finding->cluster).data, "\n", text_of(finding->user).data, NULL);
    return keep(fixes, key);
}

static bool is_about_arrays(const Finding *finding)
{
    return fix_has_kind(&finding->fix, "throttle") || fix_has_kind(&finding->fix, "pause");
}

/* What only admins may see stays out of the user's fix. */
static bool is_shared(const Finding *finding)
{
    return dialect_changes_request(&finding->fix) && strcmp(finding->audience, "user") == 0
           && (finding->workload != NULL || is_about_arrays(finding));
}

void fixes_note(Fixes *fixes, const Finding *finding)
{
    if (!is_shared(finding)) {
        return;
    }
    GHashTable *wishes = finding->workload != NULL ? fixes->workload_wishes : fixes->user_wishes;
    const char *key = finding->workload != NULL ? finding->workload : owner_of(fixes, finding);
    Wish *wish = g_hash_table_lookup(wishes, key);
    if (wish == NULL) {
        wish = g_new0(Wish, 1);
        g_hash_table_insert(wishes, (gpointer)key, wish);
    }
    wish_add_finding(wish, finding);
}

static bool prepare(Fixes *fixes, Store *store, GError **error)
{
    return fixes->update != NULL
           || ((fixes->requests = requests_new(store, error)) != NULL
               && (fixes->site = statement_new(store, "fixes/site", error)) != NULL
               && (fixes->usual = statement_new(store, "fixes/usual_work", error)) != NULL
               && (fixes->update = statement_new(store, "fixes/update", error)) != NULL);
}

static bool find_usual_work(Fixes *fixes, const Finding *finding, const char **workload,
                            GError **error)
{
    const char *owner = owner_of(fixes, finding);
    if (g_hash_table_lookup_extended(fixes->usual_work, owner, NULL, (gpointer *)workload)) {
        return true;
    }
    statement_bind_text(fixes->usual, ":cluster", text_of(finding->cluster));
    statement_bind_text(fixes->usual, ":user", text_of(finding->user));
    Step step = statement_step(fixes->usual, error);
    *workload = step == STEP_ROW ? keep(fixes, row_string(fixes->usual, "workload")) : NULL;
    sqlite3_reset(fixes->usual);
    g_hash_table_insert(fixes->usual_work, (gpointer)owner, (gpointer)*workload);
    return step != STEP_FAILED;
}

static bool add_site(Fixes *fixes, const Finding *finding, Fix *fix, GError **error)
{
    Statement *row = fixes->site;
    statement_bind_text(row, ":cluster", text_of(finding->cluster));
    statement_bind_text(row, ":user", text_of(finding->user));
    if (statement_step(row, error) != STEP_ROW) {
        return false;
    }
    if (fix->present.scheduler == 0) {
        fix->present.scheduler = scheduler_by_name(row_string(row, "scheduler"));
    }
    fix->site.pe = keep(fixes, row_string(row, "pe"));
    fix->site.mem_resource = keep(fixes, row_string(row, "mem_resource"));
    fix->site.scratch = keep(fixes, row_string(row, "scratch"));
    sqlite3_reset(row);
    return true;
}

/* Adds the wishes for a workload and for the other attempts of its process. `request` becomes that
 * of the first attempt that has any. */
static bool gather_wishes(Fixes *fixes, const char *workload, Wish *sum, WorkloadRequest *request,
                          GError **error)
{
    const GPtrArray *siblings = requests_siblings(fixes->requests, workload);
    int64_t busy_cores = 0;
    for (unsigned i = siblings != NULL ? siblings->len : 1; i-- > 0;) {
        const char *id = siblings != NULL ? g_ptr_array_index(siblings, i) : workload;
        const Wish *wish = g_hash_table_lookup(fixes->workload_wishes, id);
        WorkloadRequest sibling = *request;
        if (siblings != NULL && !requests_read(fixes->requests, id, &sibling, error)) {
            return false;
        }
        if (wish == NULL || !wish_has_cores(wish)) {
            busy_cores = MAX(busy_cores, sibling.busy_cores);
        }
        if (wish != NULL) {
            wish_add(sum, wish);
            wish_take_advice(sum, wish->parts, &sibling.fix);
            *request = sibling;
        }
    }
    /* The process's line also holds for the attempts that no rule faults for their cores. */
    if (sum->fix.advised.cores > 0) {
        sum->fix.advised.cores = MAX(sum->fix.advised.cores, busy_cores);
    }
    return true;
}

/* A script takes one array line, so the array of a user's bundles also carries their throttle. */
static bool takes_throttle(const Fixes *fixes, const char *workload, const WorkloadRequest *request)
{
    const Wish *wish = g_hash_table_lookup(fixes->workload_wishes, workload);
    return wish != NULL && fix_kinds_include(wish->kinds->str, "bundle")
           && (request->fix.present.flags & (JOB_NEXTFLOW | JOB_SNAKEMAKE)) == 0;
}

/* The workload that a finding's fix is for, and its request. A finding with no workload learns only
 * which engine submits the user's jobs, unless its array line belongs to a workload's bundles. */
static bool read_subject(Fixes *fixes, const Finding *finding, const char **workload,
                         WorkloadRequest *request, GError **error)
{
    const char *usual = NULL;
    *workload = finding->workload;
    *request = (WorkloadRequest){0};
    if (finding->workload != NULL) {
        return requests_read(fixes->requests, finding->workload, request, error);
    }
    if (!find_usual_work(fixes, finding, &usual, error)
        || (usual != NULL && !requests_read(fixes->requests, usual, request, error))) {
        return false;
    }
    if (usual != NULL && is_shared(finding) && takes_throttle(fixes, usual, request)) {
        *workload = usual;
    } else {
        uint64_t engine = request->fix.present.flags & (JOB_NEXTFLOW | JOB_SNAKEMAKE);
        *request = (WorkloadRequest){.fix.present.flags = engine};
    }
    return true;
}

/* Those of the workload, and the user's own wishes for an array where they belong to it. */
static bool sum_wishes(Fixes *fixes, const Finding *finding, const char *workload, Wish *sum,
                       WorkloadRequest *request, GError **error)
{
    const Wish *of_user = g_hash_table_lookup(fixes->user_wishes, owner_of(fixes, finding));
    const char *usual = NULL;
    if (workload != NULL
        && (!gather_wishes(fixes, workload, sum, request, error)
            || (of_user != NULL && !find_usual_work(fixes, finding, &usual, error)))) {
        return false;
    }
    if (of_user != NULL
        && (workload == NULL
            || (g_strcmp0(usual, workload) == 0 && takes_throttle(fixes, workload, request)))) {
        wish_add(sum, of_user);
    }
    return true;
}

static Fix fix_of_wish(const Wish *wish, const WorkloadRequest *request)
{
    Fix fix = wish->fix;
    fix.kind = wish->kinds->str;
    fix.present = request->fix.present;
    fix.site.node = request->fix.site.node;
    return fix;
}

/* Whether the shared fix has a line for what the finding is about. */
static bool answers(const Fix *shared, const Fix *own)
{
    if (!fix_has_kind(own, "request") && !fix_has_kind(own, "checkpoint")) {
        return true;
    }
    Fix unlimited = *shared;
    unlimited.site.node = (FixNode){0}; /* a fix can also say that no node is large enough */
    FixSizes changes = fix_changes(&unlimited);
    changes.mem_bytes = MAX(changes.mem_bytes, shared->try_mem_bytes[0]);
    unsigned parts = sizes_known(&own->advised) | (own->try_mem_bytes[0] > 0 ? ADVISES_MEMORY : 0);
    return (parts & sizes_known(&changes)) != 0;
}

/* `wish` holds the texts of the result. */
static bool make_fix(Fixes *fixes, const Finding *finding, Wish *wish, Fix *fix, GError **error)
{
    const char *workload = NULL;
    WorkloadRequest request;
    if (!read_subject(fixes, finding, &workload, &request, error)) {
        return false;
    }
    /* The finding's own fix, which stands unless a shared one answers it. */
    Wish own = {.fix = finding->fix};
    wish_take_advice(&own, finding->rule->advises & ~sizes_known(&own.fix.advised), &request.fix);
    *fix = own.fix;
    fix->present = request.fix.present;
    fix->site.node = request.fix.site.node;
    if (is_shared(finding) && !sum_wishes(fixes, finding, workload, wish, &request, error)) {
        return false;
    }
    if (wish->kinds != NULL) {
        Fix shared = fix_of_wish(wish, &request);
        if (answers(&shared, fix)) {
            *fix = shared;
        } else {
            fix->advised = (FixSizes){0};
        }
    }
    return add_site(fixes, finding, fix, error)
           && (request.cluster == NULL
               || requests_choose_queue(fixes->requests, &request, fix, error));
}

static void bind_size(Statement *update, const char *parameter, int64_t size)
{
    statement_bind_integer(update, parameter, size > 0 ? size : UNKNOWN);
}

bool fixes_write(Fixes *fixes, Store *store, const Finding *finding, int64_t rowid, GError **error)
{
    if (finding->fix.kind == NULL && !fix_has_own_text(&finding->fix)
        && sizes_known(&finding->fix.advised) == 0) {
        return true;
    }
    g_auto(Wish) wish = {0};
    Fix fix;
    if (!prepare(fixes, store, error) || !make_fix(fixes, finding, &wish, &fix, error)) {
        return false;
    }
    g_autoptr(FixText) text = dialects_render(fixes->dialects, &fix);
    const FixText *parts = text != NULL ? text : &(FixText){0};
    bool gives_sizes = finding->rule->advises != 0 || sizes_known(&finding->fix.advised) != 0;
    FixSizes sizes = gives_sizes ? fix_changes(&fix) : (FixSizes){0};
    Statement *update = fixes->update;
    statement_bind_integer(update, ":rowid", rowid);
    statement_bind_text(update, ":fix", text_of(parts->whole));
    statement_bind_text(update, ":instructions", text_of(parts->instructions));
    statement_bind_text(update, ":script", text_of(parts->script));
    statement_bind_text(update, ":command", text_of(parts->command));
    statement_bind_text(update, ":kind", text_of(finding->fix.kind));
    bind_size(update, ":cores", sizes.cores);
    bind_size(update, ":mem_bytes", sizes.mem_bytes);
    bind_size(update, ":wall_s", sizes.wall_s);
    return statement_run(update, error);
}
