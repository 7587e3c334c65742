#include "report/html/contents.h"

#include "core/coverage.h"
#include "report/html/page_name.h"
#include "report/plot/finding_plot.h"
#include "report/plot/scatter.h"
#include "report/values.h"

#define TREND_HEIGHT 250

struct Contents {
    Store *store;
    const Selection *selection;
    GHashTable *statements; /* by name: each is prepared once */
    Statement *finding_bars;
    json_t *heading;
};

/* A page being filled. */
typedef struct {
    Contents *contents;
    PageKind kind;
    const char *owner;
    Plots *plots;
    json_t *values;
} Draft;

/* Statements whose rows a page has, as a list named like the statement; has.NAME tells whether
 * there are any. */
static const char *const *const lists[] = {
    [PAGE_CLUSTER] =
        (const char *const[]){"page/days", "page/ended", "page_cluster/attention",
                              "page_cluster/rules", "page_cluster/repeaters", "page_cluster/users",
                              "page_cluster/groups", "page_cluster/queues",
                              "page_cluster/file_servers", "page_cluster/directories",
                              "page_cluster/directory_owners", "page_cluster/stale",
                              "page_cluster/clusters", "page_cluster/blind_rules", NULL},
    [PAGE_USER] = (const char *const[]){"page/days", "page/ended", "page/topics", "page/workloads",
                                        "page/unchecked", NULL},
    [PAGE_GROUP] = (const char *const[]){"page/days", "page/ended", "page/topics", "page/workloads",
                                         "page/unchecked", "page/members", NULL},
};

const char *page_kind_name(PageKind kind)
{
    static const char *const names[] = {
        [PAGE_CLUSTER] = "cluster",
        [PAGE_USER] = "user",
        [PAGE_GROUP] = "group",
    };
    return names[kind];
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/* With the selection bound. Borrowed. */
static Statement *find_statement(Contents *contents, const char *name, GError **error)
{
    Statement *statement = g_hash_table_lookup(contents->statements, name);
    if (statement == NULL) {
        statement = statement_new(contents->store, name, error);
        if (statement != NULL) {
            selection_bind(contents->selection, statement);
            g_hash_table_insert(contents->statements, g_strdup(name), statement);
        }
    }
    return statement;
}

static json_t *read_rows(const Draft *draft, const char *name, GError **error)
{
    Statement *statement = find_statement(draft->contents, name, error);
    if (statement == NULL) {
        return NULL;
    }
    statement_offer_text(statement, ":kind", text_of(page_kind_name(draft->kind)));
    statement_offer_text(statement, ":owner", text_of(draft->owner));
    return values_of_rows(statement, error);
}

static bool add_list(const Draft *draft, const char *name, GError **error)
{
    json_t *rows = read_rows(draft, name, error);
    if (rows == NULL) {
        return false;
    }
    const char *key = strchr(name, '/') + 1;
    json_object_set_new(draft->values, key, rows);
    json_object_set_new(json_object_get(draft->values, "has"), key,
                        json_boolean(json_array_size(rows) > 0));
    return true;
}

static bool add_row(const Draft *draft, const char *name, GError **error)
{
    json_auto_t *rows = read_rows(draft, name, error);
    if (rows != NULL) {
        json_object_set(draft->values, strchr(name, '/') + 1, json_array_get(rows, 0));
    }
    return rows != NULL;
}

static void call_page_name(sqlite3_context *context, int count G_GNUC_UNUSED,
                           sqlite3_value **arguments)
{
    const char *name = (const char *)sqlite3_value_text(arguments[0]);
    if (name != NULL) {
        sqlite3_result_text(context, page_name(name), -1, g_free);
    }
}

static bool prepare_tables(Contents *contents, const Config *config, int64_t now, GError **error)
{
    GTimeZone *zone = config_zone(config);
    sqlite3 *connection = store_connection(contents->store);
    if (sqlite3_create_function(connection, "page_name", 1, SQLITE_UTF8, NULL, call_page_name, NULL,
                                NULL)
        != SQLITE_OK) {
        return sqlite_failure(connection, error);
    }
    if (!coverage_find_gaps(contents->store, contents->selection, zone, now, error)
        || !coverage_find_spans(contents->store, config, contents->selection->cluster, now, error)
        || !store_run(contents->store, "page/prepare", error)) {
        return false;
    }
    Statement *calendar = find_statement(contents, "page/fill_calendar", error);
    if (calendar == NULL) {
        return false;
    }
    Period period = contents->selection->period;
    if (!period_is_all(period)) {
        statement_bind_integer(calendar, ":first_day", zone_day_start(zone, period.start, 0));
        statement_bind_integer(calendar, ":last_day", zone_day_start(zone, period.end - 1, 0));
    }
    return statement_run(calendar, error);
}

/* "November 2026", "3 November 2026", "1 November 2026 to 15 November 2026"... */
static json_t *period_words(Period period, GTimeZone *zone)
{
    if (period_is_all(period)) {
        return json_string("All records");
    }
    if (period.start == zone_month_start(zone, period.start, 0)
        && period.end == zone_month_start(zone, period.start, 1)) {
        return json_string(zone_format(zone, period.start, "%B %Y").text);
    }
    bool is_whole_days = period.start == zone_day_start(zone, period.start, 0)
                         && period.end == zone_day_start(zone, period.end, 0);
    const char *layout = is_whole_days ? "%-d %B %Y" : "%-d %B %Y, %H:%M";
    Label first = zone_format(zone, period.start, layout);
    Label last = zone_format(zone, period.end - is_whole_days, layout);
    g_autofree char *range = g_strconcat(first.text, " to ", last.text, NULL);
    return json_string(strcmp(first.text, last.text) == 0 ? first.text : range);
}

Contents *contents_new(Store *store, const Config *config, const Selection *selection,
                       GError **error)
{
    GTimeZone *zone = config_zone(config);
    int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    g_autoptr(Contents) contents = g_new0(Contents, 1);
    contents->store = store;
    contents->selection = selection;
    contents->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
    contents->heading =
        json_pack("{ss sI ss}", "period", period_label(selection->period, zone).text,
                  "written_time", (json_int_t)now, "version", JOBAUDIT_VERSION);
    json_object_set_new(contents->heading, "period_words", period_words(selection->period, zone));
    Draft heading = {.contents = contents, .values = contents->heading};
    if (!prepare_tables(contents, config, now, error) || !add_row(&heading, "page/calendar", error)
        || !add_row(&heading, "page/scope", error)) {
        return NULL;
    }
    contents->finding_bars = finding_plot_statement(store, error);
    return contents->finding_bars != NULL ? g_steal_pointer(&contents) : NULL;
}

void contents_free(Contents *contents)
{
    g_hash_table_unref(contents->statements);
    sqlite3_finalize(contents->finding_bars);
    json_decref(contents->heading);
    g_free(contents);
}

GPtrArray *contents_owners(Contents *contents, PageKind kind, GError **error)
{
    Statement *statement = find_statement(contents, "page/owners", error);
    if (statement == NULL) {
        return NULL;
    }
    statement_offer_text(statement, ":kind", text_of(page_kind_name(kind)));
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func(g_free);
    Step step = statement_step(statement, error);
    for (; step == STEP_ROW; step = statement_step(statement, error)) {
        g_ptr_array_add(owners, g_strdup(statement_string(statement, 0)));
    }
    return step == STEP_DONE ? g_steal_pointer(&owners) : NULL;
}

json_t *contents_heading(const Contents *contents)
{
    return contents->heading;
}

static void list_plot(const Draft *draft, json_t *plot)
{
    if (json_is_object(plot)) {
        json_array_append(json_object_get(draft->values, "plots"), plot);
    }
}

/* A topic gains its `worst` finding, with a plot if it is one of the first few, and the `others`.
 */
static bool add_findings(const Draft *draft, json_t *topic, GError **error)
{
    Statement *statement = find_statement(draft->contents, "page/findings", error);
    if (statement == NULL) {
        return false;
    }
    statement_bind_number(statement, ":topic", values_number(topic, "id"));
    json_t *findings = values_of_rows(statement, error);
    if (findings == NULL) {
        return false;
    }
    json_t *worst = json_array_get(findings, 0);
    json_object_set(topic, "worst", worst);
    json_array_remove(findings, 0);
    json_object_set_new(topic, "others", findings);
    if (values_number(topic, "is_leading") == 0) {
        return true;
    }
    bool added = finding_plot_add(draft->plots, draft->contents->finding_bars, worst, error);
    list_plot(draft, json_object_get(worst, "plot"));
    return added;
}

/* Sets `name`_plot to what plot/`name`.gp draws of the days, or to null if `total` is 0. */
static bool add_trend(const Draft *draft, const char *name, const char *total, GError **error)
{
    json_t *plot = json_null();
    if (json_array_size(json_object_get(draft->values, "days")) > 0
        && values_number(json_object_get(draft->values, "totals"), total) > 0) {
        g_autofree char *script = g_strdup_printf("plot/%s.gp", name);
        plot = plots_add(draft->plots, script, draft->values, TREND_HEIGHT, error);
    }
    list_plot(draft, plot);
    g_autofree char *key = g_strconcat(name, "_plot", NULL);
    return plot != NULL && json_object_set_new(draft->values, key, plot) == 0;
}

static bool add_cluster_plots(const Draft *draft, GError **error)
{
    json_t *scatter =
        scatter_plot_add(draft->plots, json_object_get(draft->values, "users"), error);
    if (scatter == NULL) {
        return false;
    }
    list_plot(draft, scatter);
    json_object_set_new(draft->values, "scatter_plot", scatter);
    return add_trend(draft, "memory", "mem_reserved_gib_hours", error)
           && add_trend(draft, "jobs", "jobs", error);
}

static bool fill(const Draft *draft, GError **error)
{
    if (!add_row(draft, "page/totals", error) || !add_row(draft, "page/verdict", error)
        || !add_list(draft, "page/gaps", error)) {
        return false;
    }
    for (const char *const *name = lists[draft->kind]; *name != NULL; name++) {
        if (!add_list(draft, *name, error)) {
            return false;
        }
    }
    json_t *topics = json_object_get(draft->values, "topics");
    for (size_t i = 0; i < json_array_size(topics); i++) {
        if (!add_findings(draft, json_array_get(topics, i), error)) {
            return false;
        }
    }
    return add_trend(draft, "usage", "core_hours", error)
           && (draft->kind != PAGE_CLUSTER || add_cluster_plots(draft, error));
}

json_t *contents_of_page(Contents *contents, PageKind kind, const char *owner, Plots *plots,
                         GError **error)
{
    json_auto_t *values = json_pack("{so s[] s{} sb}", "owner", values_text(owner), "plots", "has",
                                    "names_users", kind != PAGE_USER);
    json_object_update(values, contents->heading);
    Draft draft = {contents, kind, owner, plots, values};
    return fill(&draft, error) ? json_incref(values) : NULL;
}
