#include "analyze/rules/findings.h"

#include "analyze/rules/request_row.h"

/* What all the rules together say of one workload's request. */
typedef struct {
    unsigned parts; /* of Advises */
    int64_t bundle_items;
    int64_t bundle_wall_s;
} Faults;

struct Findings {
    GArray *all;        /* of Finding */
    GHashTable *faults; /* workload -> Faults */
    GStringChunk *strings;
};

/* The further columns of rules/request. */
enum {
    REQUEST_ADVISED_CORES = REQUEST_COLUMN_COUNT,
    REQUEST_ADVISED_MEM_BYTES,
    REQUEST_ADVISED_WALL_S,
    REQUEST_SITE_PE,
    REQUEST_SITE_MEM_RESOURCE,
    REQUEST_SITE_SCRATCH,
};

Findings *findings_new(void)
{
    Findings *findings = g_new(Findings, 1);
    *findings =
        (Findings){g_array_new(FALSE, FALSE, sizeof(Finding)),
                   g_hash_table_new_full(NULL, NULL, NULL, g_free), g_string_chunk_new(65536)};
    return findings;
}

void findings_free(Findings *findings)
{
    g_array_unref(findings->all);
    g_hash_table_unref(findings->faults);
    g_string_chunk_free(findings->strings);
    g_free(findings);
}

const char *findings_keep(Findings *findings, const char *text)
{
    return text != NULL ? g_string_chunk_insert_const(findings->strings, text) : NULL;
}

static void note_fault(Findings *findings, const Finding *finding)
{
    Faults *faults = g_hash_table_lookup(findings->faults, finding->workload);
    if (faults == NULL) {
        faults = g_new0(Faults, 1);
        g_hash_table_insert(findings->faults, (gpointer)finding->workload, faults);
    }
    faults->parts |= finding->rule->advises;
    if (finding->fix.bundle_items > 0) {
        faults->bundle_items = finding->fix.bundle_items;
        faults->bundle_wall_s = finding->fix.bundle_wall_s;
    }
}

static int worst_first(gconstpointer left, gconstpointer right)
{
    const Finding *a = left;
    const Finding *b = right;
    if (a->severity != b->severity) {
        return a->severity > b->severity ? -1 : 1;
    }
    return a->cost != b->cost ? (a->cost > b->cost ? -1 : 1) : g_strcmp0(a->workload, b->workload);
}

static void fold(Finding *rest, const Finding *finding)
{
    if (rest->rule == NULL) {
        *rest = *finding;
        rest->workload = NULL;
        rest->path = NULL;
        rest->fix_text = NULL;
        rest->fix = (Fix){0};
        return;
    }
    rest->harm += finding->harm;
    rest->cost += finding->cost;
    rest->jobs =
        is_known(rest->jobs) && is_known(finding->jobs) ? rest->jobs + finding->jobs : UNKNOWN;
}

void findings_add(Findings *findings, GArray *found, int64_t most_workloads)
{
    g_array_sort(found, worst_first);
    Finding rest = {0};
    int64_t subjects = 0;
    bool has_workloads = false;
    for (unsigned i = 0; i < found->len; i++) {
        const Finding *finding = &g_array_index(found, Finding, i);
        if (finding->workload != NULL) {
            note_fault(findings, finding);
            has_workloads = true;
        }
        bool is_one_of_many = finding->workload != NULL || finding->path != NULL;
        subjects += is_one_of_many;
        if (!is_one_of_many || subjects <= most_workloads
            || (rest.rule == NULL && i + 1 == found->len)) {
            g_array_append_vals(findings->all, finding, 1);
        } else {
            fold(&rest, finding);
        }
    }
    if (rest.rule != NULL) {
        g_autofree char *summary = g_strdup_printf(
            "The same goes for %s more of your %s, with %s %s in all.",
            human_number((double)(subjects - most_workloads)).text,
            has_workloads ? "workloads" : "directories", human_number(rest.harm).text, rest.unit);
        rest.summary = findings_keep(findings, summary);
        g_array_append_val(findings->all, rest);
    }
}

/* Texts are borrowed from the row. */
static void complete_fix(Fix *fix, Statement *row)
{
    fix->present = request_row_read(row);
    fix->site.pe = statement_string(row, REQUEST_SITE_PE);
    fix->site.mem_resource = statement_string(row, REQUEST_SITE_MEM_RESOURCE);
    fix->site.scratch = statement_string(row, REQUEST_SITE_SCRATCH);
}

/* A limit that fits one job would kill the bundles that another fix asks for. */
static void leave_room_for_bundles(Fix *fix, const Faults *faults)
{
    int64_t present_s = fix->present.sizes.wall_s;
    bool is_cut = fix->advised.wall_s < present_s;
    if (is_cut && (faults->bundle_wall_s <= 0 || faults->bundle_wall_s >= present_s)) {
        fix->advised.wall_s = UNKNOWN;
    } else if (faults->bundle_wall_s > fix->advised.wall_s) {
        fix->advised.wall_s = faults->bundle_wall_s;
        fix->bundle_items = faults->bundle_items;
    }
}

static void combine_advice(Fix *fix, Statement *row, const Faults *faults)
{
    if (faults->parts & ADVISES_CORES) {
        fix->advised.cores = statement_integer(row, REQUEST_ADVISED_CORES);
    }
    if (faults->parts & ADVISES_MEMORY) {
        fix->advised.mem_bytes = statement_integer(row, REQUEST_ADVISED_MEM_BYTES);
    }
    if (faults->parts & ADVISES_TIME) {
        fix->advised.wall_s = statement_integer(row, REQUEST_ADVISED_WALL_S);
    }
    if (faults->bundle_items > 0 && fix->advised.wall_s > 0) {
        leave_room_for_bundles(fix, faults);
    }
}

static bool bind_fix(const Findings *findings, const Finding *finding, Statement *request,
                     Statement *insert, GError **error)
{
    Fix fix = finding->fix;
    g_autofree char *rendered = NULL;
    if (fix.kind != NULL) {
        statement_bind_text(request, ":workload", text_of(finding->workload));
        statement_bind_text(request, ":cluster", text_of(finding->cluster));
        statement_bind_text(request, ":user", text_of(finding->user));
        if (statement_step(request, error) != STEP_ROW) {
            return false;
        }
        complete_fix(&fix, request);
        const Faults *faults = g_hash_table_lookup(findings->faults, finding->workload);
        if (faults != NULL && finding->rule->advises != 0) {
            combine_advice(&fix, request, faults);
        }
        rendered = dialect_render(&fix);
        sqlite3_reset(request);
    }
    statement_bind_text(insert, ":fix",
                        text_of(finding->fix_text != NULL ? finding->fix_text : rendered));
    statement_bind_text(insert, ":fix_kind", text_of(fix.kind));
    statement_bind_integer(insert, ":advised_cores", fix.advised.cores);
    statement_bind_integer(insert, ":advised_mem_bytes", fix.advised.mem_bytes);
    statement_bind_integer(insert, ":advised_wall_s", fix.advised.wall_s);
    return true;
}

static void bind_finding(const Finding *finding, Statement *insert)
{
    statement_bind_text(insert, ":rule", text_of(finding->rule->name));
    statement_bind_text(insert, ":severity", text_of(severity_name(finding->severity)));
    statement_bind_text(insert, ":evidence", text_of(finding->evidence));
    statement_bind_text(insert, ":audience", text_of(finding->audience));
    statement_bind_text(insert, ":cluster", text_of(finding->cluster));
    statement_bind_text(insert, ":user", text_of(finding->user));
    statement_bind_text(insert, ":group", text_of(finding->group));
    statement_bind_text(insert, ":workload", text_of(finding->workload));
    statement_bind_text(insert, ":path", text_of(finding->path));
    statement_bind_text(insert, ":summary", text_of(finding->summary));
    statement_bind_text(insert, ":gain", text_of(finding->gain));
    statement_bind_text(insert, ":unit", text_of(finding->unit));
    statement_bind_integer(insert, ":jobs", finding->jobs);
    statement_bind_number(insert, ":harm", finding->harm);
    statement_bind_number(insert, ":cost", finding->cost);
}

bool findings_write(Findings *findings, Store *store, Period period, GError **error)
{
    g_autoptr(Statement) request = statement_new(store, "rules/request", error);
    g_autoptr(Statement) insert =
        request != NULL ? statement_new(store, "rules/add_finding", error) : NULL;
    if (insert == NULL) {
        return false;
    }
    if (!period_is_all(period)) {
        statement_bind_integer(insert, ":period_start", period.start);
        statement_bind_integer(insert, ":period_end", period.end);
    }
    for (unsigned i = 0; i < findings->all->len; i++) {
        const Finding *finding = &g_array_index(findings->all, Finding, i);
        bind_finding(finding, insert);
        if (!bind_fix(findings, finding, request, insert, error) || !statement_run(insert, error)) {
            return false;
        }
    }
    return true;
}
