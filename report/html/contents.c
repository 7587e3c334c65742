#include "report/html/contents.h"

#include "core/values.h"
#include "report/html/page_tables.h"
#include "report/plot/scatter.h"

#define PLOT_HEIGHT 240

struct Contents {
    Store *store;
    const Selection *selection;
    GHashTable *statements; /* by name: each is prepared once */
    json_t *heading;
};

/* A page being filled. */
typedef struct {
    Contents *contents;
    PageKind kind;
    const char *owner;
    Plots *plots;
    json_t *values;
} PageDraft;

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

static void bind_columns(Statement *statement, const json_t *row)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *parameter = sqlite3_bind_parameter_name(statement, i);
        const json_t *value = json_object_get(row, parameter + 1);
        if (json_is_number(value)) {
            statement_bind_number(statement, parameter, json_number_value(value));
        } else if (value != NULL) {
            statement_bind_text(statement, parameter, text_of(json_string_value(value)));
        }
    }
}

/* `parent` is the row that the part belongs to, or the page's own values. */
static json_t *read_rows(const PageDraft *draft, const PagePart *part, const json_t *parent,
                         GError **error)
{
    Statement *statement = find_statement(draft->contents, part->statement, error);
    if (statement == NULL) {
        return NULL;
    }
    statement_offer_text(statement, ":kind", text_of(page_kind_name(draft->kind)));
    statement_offer_text(statement, ":owner", text_of(draft->owner));
    if (parent != draft->values) {
        bind_columns(statement, parent);
    }
    return values_of_rows(statement, error);
}

/* Takes over `plot`, which is NULL after a failure. */
static bool set_plot(const PageDraft *draft, json_t *parent, const char *name, json_t *plot)
{
    if (json_is_object(plot)) {
        json_array_append(json_object_get(draft->values, "plots"), plot);
    }
    return plot != NULL && json_object_set_new(parent, name, plot) == 0;
}

static bool add_plot(const PageDraft *draft, json_t *row, GError **error)
{
    const char *script = values_string(row, "plot_script");
    if (script == NULL) {
        return true;
    }
    json_auto_t *values = json_copy(draft->values);
    json_object_update(values, row);
    return set_plot(draft, row, "plot",
                    plots_add(draft->plots, script, values, PLOT_HEIGHT, error));
}

static void count_rows_left_out(json_t *parent, const char *name, const json_t *rows)
{
    const json_t *all = json_object_get(json_array_get(rows, 0), "all_rows");
    if (all != NULL) {
        g_autofree char *key = g_strconcat("more_", name, NULL);
        json_int_t more = (json_int_t)json_number_value(all) - (json_int_t)json_array_size(rows);
        json_object_set_new(parent, key, json_integer(more));
    }
}

static bool add_parts(const PageDraft *draft, const PagePart *parts, json_t *parent,
                      GError **error);

static bool add_part(const PageDraft *draft, const PagePart *part, json_t *parent, GError **error)
{
    const char *name = strchr(part->statement, '/') + 1;
    json_auto_t *rows = read_rows(draft, part, parent, error);
    if (rows == NULL) {
        return false;
    }
    if (part->shape == PART_SCATTER) {
        return set_plot(draft, parent, name, scatter_plot_add(draft->plots, rows, error));
    }
    size_t count = json_array_size(rows);
    for (size_t i = 0; i < count; i++) {
        json_t *row = json_array_get(rows, i);
        if (!add_parts(draft, part->parts, row, error) || !add_plot(draft, row, error)) {
            return false;
        }
    }
    if (part->shape == PART_ROW) {
        json_object_set(parent, name, count > 0 ? json_array_get(rows, 0) : json_null());
    } else {
        g_autofree char *flag = g_strconcat("has_", name, NULL);
        json_object_set(parent, name, rows);
        json_object_set_new(parent, flag, json_integer((json_int_t)count));
        count_rows_left_out(parent, name, rows);
    }
    return true;
}

static bool add_parts(const PageDraft *draft, const PagePart *parts, json_t *parent, GError **error)
{
    for (const PagePart *part = parts; part != NULL && part->statement != NULL; part++) {
        if (!add_part(draft, part, parent, error)) {
            return false;
        }
    }
    return true;
}

Contents *contents_new(Store *store, const Config *config, const Selection *selection,
                       GError **error)
{
    static const PagePart parts[] = {
        {"page/calendar", PART_ROW, NULL},
        {"page/scope", PART_ROW, NULL},
        {NULL, PART_LIST, NULL},
    };
    int64_t now = time_now();
    g_autoptr(Contents) contents = g_new0(Contents, 1);
    contents->store = store;
    contents->selection = selection;
    contents->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
    contents->heading =
        json_pack("{ss sI ss}", "period", period_label(selection->period, config_zone(config)).text,
                  "written_time", (json_int_t)now, "version", JOBAUDIT_VERSION);
    PageDraft heading = {.contents = contents, .values = contents->heading};
    return page_tables_prepare(store, config, selection, now, error)
                   && add_parts(&heading, parts, heading.values, error)
               ? g_steal_pointer(&contents)
               : NULL;
}

void contents_free(Contents *contents)
{
    g_hash_table_unref(contents->statements);
    json_decref(contents->heading);
    g_free(contents);
}

GPtrArray *contents_owners(Contents *contents, PageKind kind, GError **error)
{
    Statement *statement = find_statement(contents, "page/owners", error);
    if (statement == NULL) {
        return NULL;
    }
    statement_bind_text(statement, ":kind", text_of(page_kind_name(kind)));
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func(g_free);
    Step step = statement_step(statement, error);
    for (; step == STEP_ROW; step = statement_step(statement, error)) {
        g_ptr_array_add(owners, g_strdup(row_string(statement, "owner")));
    }
    return step == STEP_DONE ? g_steal_pointer(&owners) : NULL;
}

json_t *contents_heading(const Contents *contents)
{
    return contents->heading;
}

json_t *contents_of_page(Contents *contents, const PageLayout *layout, const char *owner,
                         Plots *plots, GError **error)
{
    json_auto_t *values = json_pack("{so so s[] s{sb sb sb}}", "owner", values_text(owner),
                                    "section", values_text(layout->section), "plots", "is_for",
                                    "admins", layout->kind == PAGE_CLUSTER, "user",
                                    layout->kind == PAGE_USER, "group", layout->kind == PAGE_GROUP);
    json_object_update(values, contents->heading);
    PageDraft draft = {contents, layout->kind, owner, plots, values};
    return add_parts(&draft, layout->parts, values, error) ? json_incref(values) : NULL;
}
