#include "analyze/dialect/syntax.h"

#define NEUTRAL_WORDING "analyze/dialect/neutral.txt"
#define MAX_ARRAY_TASKS 1000 /* Slurm's default limit, and the lowest */
#define DEFAULT_BUNDLE_ITEMS 50
#define DEFAULT_MAX_RUNNING 100

static void neutral_request(const Fix *fix, Values *values)
{
    values_set_count(values, "cores", fix->advised.cores);
    if (fix->advised.mem_bytes > 0) {
        values_set(values, "memory", "%siB", size_label(fix->advised.mem_bytes).text);
    }
}

static const Syntax neutral_syntax = {NEUTRAL_WORDING, "#", clock_label, neutral_request};

static const Syntax *syntax_of(const FixRequest *request)
{
    if (request->flags & JOB_NEXTFLOW) {
        return &nextflow_syntax;
    }
    if (request->flags & JOB_SNAKEMAKE) {
        return &snakemake_syntax;
    }
    switch (request->scheduler) {
    case SCHEDULER_SLURM:
        return &slurm_syntax;
    case SCHEDULER_SGE:
        return &sge_syntax;
    case SCHEDULER_CONDOR:
        return &condor_syntax;
    default:
        return &neutral_syntax;
    }
}

static int64_t change_to(int64_t advised, int64_t present)
{
    return advised > 0 && advised != present ? advised : 0;
}

static void set_request(const Syntax *syntax, const Fix *fix, Values *values)
{
    Fix change = *fix;
    change.advised = (FixSizes){change_to(fix->advised.cores, fix->present.sizes.cores),
                                change_to(fix->advised.mem_bytes, fix->present.sizes.mem_bytes),
                                change_to(fix->advised.wall_s, fix->present.sizes.wall_s)};
    if (change.advised.wall_s > 0) {
        values_set(values, "time", "%s", syntax->duration(change.advised.wall_s).text);
    }
    if (change.advised.cores > 0 || change.advised.mem_bytes > 0 || change.advised.wall_s > 0) {
        values_set_flag(values, "changes", true);
        syntax->size_request(&change, values);
    }
}

static void set_arrays(const Syntax *syntax, const Fix *fix, Values *values)
{
    int64_t per_task = fix->bundle_items > 0 ? fix->bundle_items : DEFAULT_BUNDLE_ITEMS;
    int64_t items = fix->items > 0 ? fix->items : MAX_ARRAY_TASKS;
    bool fits = divide_up(items, per_task) <= MAX_ARRAY_TASKS;
    int64_t bundled = fits ? items : MAX_ARRAY_TASKS * per_task;
    values_set_count(values, "per_task", per_task);
    values_set_count(values, "bundled_items", bundled);
    values_set_count(values, "bundles", divide_up(bundled, per_task));
    values_set_count(values, "array_tasks", MIN(items, MAX_ARRAY_TASKS));
    values_set_count(values, "max_running",
                     fix->max_running > 0 ? fix->max_running : DEFAULT_MAX_RUNNING);
    if (fix->bundle_wall_s > 0 && fix->bundle_wall_s > fix->present.sizes.wall_s) {
        values_set(values, "bundle_time", "%s", syntax->duration(fix->bundle_wall_s).text);
    }
    values_set_flag(values, "bundle_time_unknown", fix->bundle_wall_s <= 0);
}

/* A site may name its scratch through variables, as in /scratch/$USER. */
static void set_scratch(const char *scratch, Values *values)
{
    values_set(values, "scratch", "\"${TMPDIR:-/tmp}\"");
    values_set_quoted(values, "scratch", scratch);
    if (scratch != NULL && strchr(scratch, '$') != NULL
        && g_regex_match_simple("^([\\w/.-]|\\$\\w|\\$\\{\\w+\\})+\\z", scratch, G_REGEX_RAW, 0)) {
        values_set(values, "scratch", "\"%s\"", scratch);
    }
}

static void set_interactive(const Fix *fix, Values *values)
{
    int64_t cores = MAX(fix->advised.cores, 1);
    int64_t mem_bytes = fix->advised.mem_bytes > 0 ? fix->advised.mem_bytes : 4 * GIB;
    values_set_count(values, "session_cores", cores);
    values_set_flag(values, "several_session_cores", cores > 1);
    values_set(values, "session_memory", "%s", size_label(mem_bytes).text);
    values_set(values, "session_memory_per_core", "%s",
               size_label(divide_up(mem_bytes, cores)).text);
    values_set_plain(values, "site_pe", fix->site.pe);
    values_set_plain(values, "site_mem_resource", fix->site.mem_resource);
}

static void append_section(const Syntax *syntax, const char *kind, Values *values, GString *out)
{
    Text section = wording_section(syntax->wording, kind);
    wording_expand(section.length > 0 ? section : wording_section(NEUTRAL_WORDING, kind), values,
                   out);
}

bool dialect_has_kind(const char *kind)
{
    return word_is_plain(kind) && wording_section(NEUTRAL_WORDING, kind).length > 0;
}

char *dialect_render(const Fix *fix)
{
    if (!dialect_has_kind(fix->kind)) {
        return NULL;
    }
    const Syntax *syntax = syntax_of(&fix->present);
    g_autoptr(Values) values = values_new();
    values_set(values, "#", "%s", syntax->comment);
    values_set_plain(values, "queue", fix->site.queue);
    values_set_quoted(values, "path", fix->path != NULL && fix->path[0] == '/' ? fix->path : NULL);
    set_scratch(fix->site.scratch, values);
    set_arrays(syntax, fix, values);
    set_interactive(fix, values);
    set_request(syntax, fix, values);

    GString *out = g_string_new(NULL);
    bool is_request = strcmp(fix->kind, "request") == 0;
    if (!is_request) {
        append_section(syntax, fix->kind, values, out);
    }
    if ((is_request || strcmp(fix->kind, "checkpoint") == 0)
        && g_hash_table_contains(values, "changes")) {
        if (fix->bundle_items > 0) {
            append_section(syntax, "room for bundles", values, out);
        }
        append_section(syntax, "request", values, out);
    }
    g_strchomp(out->str);
    return g_string_free(out, out->str[0] == '\0');
}
