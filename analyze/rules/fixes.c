#include "analyze/rules/fixes.h"

#include "analyze/rules/request_row.h"

/* What all the rules together say of one workload's request. */
typedef struct {
    unsigned parts; /* of Advises */
    int64_t bundle_items;
    int64_t bundle_wall_s;
} Faults;

struct Fixes {
    GHashTable *faults; /* workload -> Faults */
    Statement *request;
    Statement *update;
};

/* The further columns of fixes/request. */
enum {
    REQUEST_ADVISED_CORES = REQUEST_COLUMN_COUNT,
    REQUEST_ADVISED_MEM_BYTES,
    REQUEST_ADVISED_WALL_S,
    REQUEST_SITE_PE,
    REQUEST_SITE_MEM_RESOURCE,
    REQUEST_SITE_SCRATCH,
};

Fixes *fixes_new(void)
{
    Fixes *fixes = g_new0(Fixes, 1);
    fixes->faults = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return fixes;
}

void fixes_free(Fixes *fixes)
{
    g_hash_table_unref(fixes->faults);
    sqlite3_finalize(fixes->request);
    sqlite3_finalize(fixes->update);
    g_free(fixes);
}

void fixes_note(Fixes *fixes, const Finding *finding)
{
    Faults *faults = g_hash_table_lookup(fixes->faults, finding->workload);
    if (faults == NULL) {
        faults = g_new0(Faults, 1);
        g_hash_table_insert(fixes->faults, (gpointer)finding->workload, faults);
    }
    faults->parts |= finding->rule->advises;
    if (finding->fix.bundle_items > 0) {
        faults->bundle_items = finding->fix.bundle_items;
        faults->bundle_wall_s = finding->fix.bundle_wall_s;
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

static bool bind_fix(const Fixes *fixes, const Finding *finding, Statement *request,
                     Statement *update, GError **error)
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
        const Faults *faults = g_hash_table_lookup(fixes->faults, finding->workload);
        if (faults != NULL && finding->rule->advises != 0) {
            combine_advice(&fix, request, faults);
        }
        rendered = dialect_render(&fix);
        sqlite3_reset(request);
    }
    statement_bind_text(update, ":fix",
                        text_of(finding->fix_text != NULL ? finding->fix_text : rendered));
    statement_bind_text(update, ":fix_kind", text_of(fix.kind));
    statement_bind_integer(update, ":advised_cores", fix.advised.cores);
    statement_bind_integer(update, ":advised_mem_bytes", fix.advised.mem_bytes);
    statement_bind_integer(update, ":advised_wall_s", fix.advised.wall_s);
    return true;
}

bool fixes_write(Fixes *fixes, Store *store, const Finding *finding, int64_t rowid, GError **error)
{
    if (fixes->update == NULL
        && ((fixes->request = statement_new(store, "fixes/request", error)) == NULL
            || (fixes->update = statement_new(store, "fixes/update", error)) == NULL)) {
        return false;
    }
    statement_bind_integer(fixes->update, ":rowid", rowid);
    return bind_fix(fixes, finding, fixes->request, fixes->update, error)
           && statement_run(fixes->update, error);
}
