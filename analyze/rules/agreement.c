#include "analyze/rules/agreement.h"

#include "analyze/rules/process_request.h"

#define ALL_SIZES (ADVISES_CORES | ADVISES_MEMORY | ADVISES_TIME)

struct Agreements {
    GHashTable *workload_wishes; /* workload -> Wish */
    GHashTable *session_wishes;  /* likewise: a session's line is no part of a script */
    GHashTable *user_wishes;     /* cluster and user -> Wish, of findings with no workload */
    GHashTable *usual_work;      /* cluster and user -> workload, or NULL */
    GHashTable *processes;       /* the list of a process's workloads -> their Agreement */
    GStringChunk *strings;
    Requests *requests;
    Statement *usual;
};

static void wish_free(gpointer wish)
{
    wish_clear(wish);
    g_free(wish);
}

static GHashTable *wishes_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, wish_free);
}

Agreements *agreements_new(void)
{
    Agreements *agreements = g_new(Agreements, 1);
    *agreements = (Agreements){
        .workload_wishes = wishes_new(),
        .session_wishes = wishes_new(),
        .user_wishes = wishes_new(),
        .usual_work = g_hash_table_new(g_str_hash, g_str_equal),
        .processes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .strings = g_string_chunk_new(4096),
    };
    return agreements;
}

void agreements_free(Agreements *agreements)
{
    g_hash_table_unref(agreements->workload_wishes);
    g_hash_table_unref(agreements->session_wishes);
    g_hash_table_unref(agreements->user_wishes);
    g_hash_table_unref(agreements->usual_work);
    g_hash_table_unref(agreements->processes);
    g_string_chunk_free(agreements->strings);
    g_clear_pointer(&agreements->requests, requests_free);
    sqlite3_finalize(agreements->usual);
    g_free(agreements);
}

bool agreements_open(Agreements *agreements, Store *store, GError **error)
{
    return (agreements->requests = requests_new(store, error)) != NULL
           && (agreements->usual = statement_new(store, "fixes/usual_work", error)) != NULL;
}

static const char *owner_of(Agreements *agreements, const char *cluster, const char *user)
{
    g_autofree char *key = g_strconcat(text_of(cluster).data, "\n", text_of(user).data, NULL);
    return text_keep(agreements->strings, key);
}

static bool is_about_arrays(const Finding *finding)
{
    return fix_has_kind(&finding->fix, "throttle") || fix_has_kind(&finding->fix, "pause");
}

static bool is_about_session(const Finding *finding)
{
    return finding->workload != NULL && fix_has_kind(&finding->fix, "session")
           && !fix_has_own_text(&finding->fix);
}

/* What only admins may see stays out of the user's fix. */
bool agreements_cover(const Finding *finding)
{
    return (dialect_changes_request(&finding->fix) || is_about_session(finding))
           && strcmp(finding->audience, "user") == 0
           && (finding->workload != NULL || is_about_arrays(finding));
}

void agreements_note(Agreements *agreements, const Finding *finding)
{
    if (!agreements_cover(finding)) {
        return;
    }
    GHashTable *wishes = finding->workload == NULL   ? agreements->user_wishes
                         : is_about_session(finding) ? agreements->session_wishes
                                                     : agreements->workload_wishes;
    const char *key = finding->workload != NULL
                          ? finding->workload
                          : owner_of(agreements, finding->cluster, finding->user);
    Wish *wish = g_hash_table_lookup(wishes, key);
    if (wish == NULL) {
        wish = g_new0(Wish, 1);
        g_hash_table_insert(wishes, (gpointer)key, wish);
    }
    wish_add_finding(wish, finding);
}

bool agreements_have_wish(const Agreements *agreements, const char *workload)
{
    return g_hash_table_contains(agreements->workload_wishes, workload)
           || g_hash_table_contains(agreements->session_wishes, workload);
}

static bool find_usual_work(Agreements *agreements, const char *cluster, const char *user,
                            const char **workload, GError **error)
{
    const char *owner = owner_of(agreements, cluster, user);
    if (g_hash_table_lookup_extended(agreements->usual_work, owner, NULL, (gpointer *)workload)) {
        return true;
    }
    Statement *row = agreements->usual;
    statement_bind_text(row, ":cluster", text_of(cluster));
    statement_bind_text(row, ":user", text_of(user));
    Step step = statement_step(row, error);
    *workload =
        step == STEP_ROW ? text_keep(agreements->strings, row_string(row, "workload")) : NULL;
    sqlite3_reset(row);
    g_hash_table_insert(agreements->usual_work, (gpointer)owner, (gpointer)*workload);
    return step != STEP_FAILED;
}

/* A script takes one array line, so the array of a user's bundles also carries their throttle. */
static bool takes_throttle(const Agreements *agreements, const WorkloadRequest *request)
{
    const Wish *wish = request->workload != NULL
                           ? g_hash_table_lookup(agreements->workload_wishes, request->workload)
                           : NULL;
    return wish != NULL && fix_kinds_include(wish->kinds->str, "bundle")
           && (request->fix.present.flags & (JOB_NEXTFLOW | JOB_SNAKEMAKE)) == 0;
}

static bool add_throttle(Agreements *agreements, const WorkloadRequest *request, Wish *sum,
                         GError **error)
{
    if (!takes_throttle(agreements, request)) {
        return true;
    }
    const Wish *of_user = g_hash_table_lookup(
        agreements->user_wishes, owner_of(agreements, request->cluster, request->user));
    const char *usual = NULL;
    if (of_user != NULL
        && !find_usual_work(agreements, request->cluster, request->user, &usual, error)) {
        return false;
    }
    if (usual != NULL && strcmp(usual, request->workload) == 0) {
        wish_add(sum, of_user);
    }
    return true;
}

static unsigned sizes_spoken_of(const Fix *fix)
{
    return sizes_known(&fix->advised) | (fix->try_mem_bytes[0] > 0 ? ADVISES_MEMORY : 0);
}

/* The sizes that a workload is advised to raise. */
static unsigned sizes_lacking(const Fix *advice)
{
    const FixSizes *present = &advice->present.sizes;
    int64_t mem_bytes = MAX(advice->advised.mem_bytes, advice->try_mem_bytes[0]);
    return (mem_bytes >= present->mem_bytes ? ADVISES_MEMORY : 0)
           | (advice->advised.wall_s >= present->wall_s ? ADVISES_TIME : 0);
}

/* Turns the sum of the wishes into a fix for `request`, with all that the site adds to it. */
static bool conclude(Agreements *agreements, const Wish *sum, const WorkloadRequest *request,
                     Agreement *agreement, GError **error)
{
    Fix *fix = &agreement->fix;
    agreement->is_wish = sum->kinds != NULL;
    *fix = sum->fix;
    fix->kind = sum->kinds != NULL ? text_keep(agreements->strings, sum->kinds->str) : "request";
    return requests_place(agreements->requests, request, fix, error);
}

/* The own advice that suits all of a process's workloads, as seen from the busiest. */
static Fix common_advice(const WorkloadRequest *attempts, size_t count, size_t *busiest)
{
    g_autofree Fix *fixes = g_new(Fix, count);
    *busiest = 0;
    for (size_t i = 0; i < count; i++) {
        fixes[i] = attempts[i].fix;
        *busiest = attempts[i].jobs > attempts[*busiest].jobs ? i : *busiest;
    }
    fixes[*busiest] = attempts[0].fix;
    fixes[0] = attempts[*busiest].fix;
    return process_request_merge(fixes, count);
}

/* A process has one setting for its cores. If some tasks use 1 of 16 and others 31 of 32, then 31
 * would raise the idle ones, so no number is given, unless some tasks lack cores. */
static void withhold_raised_cores(GHashTable *wishes, const WorkloadRequest *attempts, size_t count,
                                  Fix *fix)
{
    bool raises = false;
    for (size_t i = 0; i < count; i++) {
        const Wish *wish = g_hash_table_lookup(wishes, attempts[i].workload);
        const Fix *own = &attempts[i].fix;
        int64_t present = own->present.sizes.cores;
        if (MAX(own->advised.cores, wish != NULL ? wish->fix.advised.cores : 0) > present) {
            return;
        }
        raises |= fix->advised.cores > present;
    }
    if (raises) {
        fix->process_cores = fix->advised.cores;
        fix->advised.cores = 0;
    }
}

/* `attempts` is one workload, or those of one process. The fix starts from the request of the
 * first that has a wish. A session's line holds its sizes, so other fixes add none to theirs. */
static bool agree(Agreements *agreements, GHashTable *wishes, const WorkloadRequest *attempts,
                  size_t count, Agreement *agreement, GError **error)
{
    size_t leader = 0;
    Fix advice = count > 1 ? common_advice(attempts, count, &leader) : attempts[0].fix;
    g_auto(Wish) sum = {0};
    int64_t busy_cores = 0;
    for (size_t i = count; i-- > 0;) {
        const Wish *wish = g_hash_table_lookup(wishes, attempts[i].workload);
        const Fix *own = &attempts[i].fix;
        if (count > 1 && (wish == NULL || !wish_has_cores(wish))) {
            busy_cores = MAX(busy_cores, attempts[i].busy_cores);
        }
        if (wish != NULL) {
            wish_add(&sum, wish);
            wish_take_advice(&sum, wish->parts & (ADVISES_CORES | sizes_lacking(own)), own);
            wish_take_advice(&sum, wish->parts, &advice);
            leader = i;
        }
    }
    wish_keep_to_gpu_share(&sum, &attempts[leader].fix.present);
    /* The process's line also holds for the attempts that no rule faults for their cores. */
    if (sum.fix.advised.cores > 0) {
        sum.fix.advised.cores = MAX(sum.fix.advised.cores, busy_cores);
    }
    if (wishes == agreements->session_wishes
        || !g_hash_table_contains(agreements->session_wishes, attempts[leader].workload)) {
        wish_take_advice(&sum, ALL_SIZES & ~sizes_spoken_of(&sum.fix), &advice);
    }
    withhold_raised_cores(wishes, attempts, count, &sum.fix);
    return add_throttle(agreements, &attempts[leader], &sum, error)
           && conclude(agreements, &sum, &attempts[leader], agreement, error);
}

static bool agree_for_process(Agreements *agreements, const GPtrArray *siblings,
                              Agreement *agreement, GError **error)
{
    const Agreement *known = g_hash_table_lookup(agreements->processes, siblings);
    if (known != NULL) {
        *agreement = *known;
        return true;
    }
    g_autofree WorkloadRequest *attempts = g_new(WorkloadRequest, siblings->len);
    for (guint i = 0; i < siblings->len; i++) {
        if (!requests_read(agreements->requests, siblings->pdata[i], &attempts[i], error)) {
            return false;
        }
    }
    if (!agree(agreements, agreements->workload_wishes, attempts, siblings->len, agreement,
               error)) {
        return false;
    }
    Agreement *kept = g_new(Agreement, 1);
    *kept = *agreement;
    g_hash_table_insert(agreements->processes, (gpointer)siblings, kept);
    return true;
}

static bool agree_on(Agreements *agreements, const WorkloadRequest *request, bool is_session,
                     Agreement *agreement, GError **error)
{
    const GPtrArray *siblings = requests_siblings(agreements->requests, request->workload);
    GHashTable *wishes = is_session ? agreements->session_wishes : agreements->workload_wishes;
    bool agreed = !is_session && siblings != NULL && siblings->len > 1
                      ? agree_for_process(agreements, siblings, agreement, error)
                      : agree(agreements, wishes, request, 1, agreement, error);
    agreement->own = request->fix;
    return agreed;
}

bool agreement_of_workload(Agreements *agreements, const char *workload, Agreement *agreement,
                           GError **error)
{
    WorkloadRequest request;
    bool is_session = g_hash_table_contains(agreements->session_wishes, workload);
    return requests_read(agreements->requests, workload, &request, error)
           && agree_on(agreements, &request, is_session, agreement, error);
}

/* The request that a finding's fix is for. A finding with no workload learns only which engine
 * submits the user's jobs, unless its array line belongs to a workload's bundles. */
static bool read_subject(Agreements *agreements, const Finding *finding, WorkloadRequest *request,
                         GError **error)
{
    const char *workload = finding->workload;
    *request = (WorkloadRequest){0};
    if ((workload == NULL
         && !find_usual_work(agreements, finding->cluster, finding->user, &workload, error))
        || (workload != NULL && !requests_read(agreements->requests, workload, request, error))) {
        return false;
    }
    if (finding->workload == NULL
        && !(agreements_cover(finding) && takes_throttle(agreements, request))) {
        uint64_t engine = request->fix.present.flags & (JOB_NEXTFLOW | JOB_SNAKEMAKE);
        *request = (WorkloadRequest){.fix.present.flags = engine};
    }
    if (request->cluster == NULL) {
        request->cluster = finding->cluster;
        request->user = finding->user;
    }
    return true;
}

/* Whether the shared fix has a line for what the finding is about. */
static bool answers(const Fix *shared, const Fix *own)
{
    if (!fix_has_kind(own, "request") && !fix_has_kind(own, "checkpoint")) {
        return true;
    }
    Fix unlimited = *shared;
    unlimited.site.node = (FixNode){0}; /* a fix can also say that no node is large enough */
    unlimited.site.time = (FixTimeLimit){0};
    FixSizes changes = fix_changes(&unlimited);
    changes.mem_bytes = MAX(changes.mem_bytes, shared->try_mem_bytes[0]);
    unsigned answered = sizes_known(&changes) | (shared->process_cores > 0 ? ADVISES_CORES : 0);
    return (sizes_spoken_of(own) & answered) != 0;
}

bool agreement_of_finding(Agreements *agreements, const Finding *finding, Agreement *agreement,
                          GError **error)
{
    WorkloadRequest request;
    if (!read_subject(agreements, finding, &request, error)) {
        return false;
    }
    Wish own = {.fix = finding->fix};
    wish_take_advice(&own, finding->rule->advises & ~sizes_known(&own.fix.advised), &request.fix);
    *agreement = (Agreement){.own = request.fix};
    if (agreements_cover(finding)) {
        const char *owner = owner_of(agreements, finding->cluster, finding->user);
        if (!(request.workload != NULL
                  ? agree_on(agreements, &request, is_about_session(finding), agreement, error)
                  : conclude(agreements, g_hash_table_lookup(agreements->user_wishes, owner),
                             &request, agreement, error))) {
            return false;
        }
        if (answers(&agreement->fix, &own.fix)) {
            return true;
        }
        own.fix.advised = (FixSizes){0};
        memset(own.fix.try_mem_bytes, 0, sizeof own.fix.try_mem_bytes);
    }
    agreement->fix = own.fix;
    agreement->is_wish = false;
    return requests_place(agreements->requests, &request, &agreement->fix, error);
}

static int64_t change_or_present(int64_t change, int64_t advised, int64_t present)
{
    return change <= 0 && advised == present ? MAX(present, 0) : change;
}

FixSizes agreement_sizes(const Agreement *agreement)
{
    const FixSizes *advised = &agreement->fix.advised;
    const FixSizes *present = &agreement->fix.present.sizes;
    FixSizes changes = fix_changes(&agreement->fix);
    return (FixSizes){
        change_or_present(changes.cores, advised->cores, present->cores),
        change_or_present(changes.mem_bytes, advised->mem_bytes, present->mem_bytes),
        change_or_present(changes.wall_s, advised->wall_s, present->wall_s),
    };
}

static unsigned if_unlike(int64_t agreed, int64_t own, Advises size)
{
    return MAX(agreed, 0) != MAX(own, 0) ? size : 0;
}

unsigned agreement_overrules(const Agreement *agreement)
{
    const Fix *own = &agreement->own;
    FixSizes sizes = agreement_sizes(agreement);
    int64_t first_try = agreement->fix.try_mem_bytes[0];
    return if_unlike(sizes.cores, own->advised.cores, ADVISES_CORES)
           | if_unlike(first_try, own->try_mem_bytes[0], ADVISES_MEMORY)
           | if_unlike(agreement->fix.try_mem_bytes[1], own->try_mem_bytes[1], ADVISES_MEMORY)
           | (first_try > 0 ? 0
                            : if_unlike(sizes.mem_bytes, own->advised.mem_bytes, ADVISES_MEMORY))
           | if_unlike(sizes.wall_s, own->advised.wall_s, ADVISES_TIME);
}
