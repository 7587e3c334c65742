#include "analyze/rules/functions.h"

#include "analyze/rules/run_functions.h"
#include "core/setting.h"
#include "core/sql_define.h"

#include <math.h>

struct RuleFunctions {
    sqlite3 *connection;
    const Config *config;
    const Rulebook *book;
    const Rule *rule;
    GHashTable *site_values; /* "KEY CLUSTER" -> RuleSetting: the configuration is slow to ask */
};

static const char *text_at(int count, sqlite3_value **arguments, int index)
{
    return index < count ? (const char *)sqlite3_value_text(arguments[index]) : NULL;
}

static void give_setting(sqlite3_context *context, const char *key, const RuleSetting *setting)
{
    if (setting == NULL) {
        g_autofree char *message = g_strdup_printf("there is no setting \"%s\"", key);
        sqlite3_result_error(context, message, -1);
    } else if (!isnan(setting->number)) {
        sqlite3_result_double(context, setting->number);
    } else if (text_of(setting->text).length > 0) {
        sqlite3_result_text(context, setting->text, -1, SQLITE_TRANSIENT);
    }
}

static void call_setting(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const RuleFunctions *functions = sqlite3_user_data(context);
    const char *key = text_of(text_at(count, arguments, 0)).data;
    Subject subject = {.cluster = text_at(count, arguments, 1),
                       .queue = text_at(count, arguments, 2)};
    give_setting(context, key,
                 rulebook_setting(functions->book, functions->rule->name, key, &subject));
}

static void call_rule_setting(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const RuleFunctions *functions = sqlite3_user_data(context);
    const char *rule = text_of(text_at(count, arguments, 0)).data;
    const char *key = text_of(text_at(count, arguments, 1)).data;
    Subject subject = {.cluster = text_at(count, arguments, 2),
                       .queue = text_at(count, arguments, 3)};
    give_setting(context, key, rulebook_setting(functions->book, rule, key, &subject));
}

static void call_applies(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const RuleFunctions *functions = sqlite3_user_data(context);
    Subject subject = {text_at(count, arguments, 0), text_at(count, arguments, 1),
                       text_at(count, arguments, 2), text_at(count, arguments, 3),
                       text_at(count, arguments, 4)};
    sqlite3_result_int(context, rulebook_applies(functions->book, functions->rule->name, &subject));
}

static RuleSetting *read_site_value(const Config *config, const char *key, const char *cluster)
{
    Setting declared;
    bool is_per_cluster = setting_find(text_of("cluster"), key, &declared);
    if (!setting_find(text_of("site"), key, &declared)) {
        return NULL;
    }
    g_autofree char *section = is_per_cluster ? config_cluster_section(cluster) : g_strdup("site");
    RuleSetting *value = g_new(RuleSetting, 1);
    *value = (RuleSetting){.text = config_text(config, section, key), .number = NAN};
    if (text_is(declared.type, "flag")) {
        value->number = config_flag(config, section, key);
    } else if (text_is(declared.type, "integer") || text_is(declared.type, "number")) {
        value->number = config_number(config, section, key);
    }
    return value;
}

static void call_site(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    RuleFunctions *functions = sqlite3_user_data(context);
    const char *key = text_of(text_at(count, arguments, 0)).data;
    const char *cluster = text_of(text_at(count, arguments, 1)).data;
    g_autofree char *name = g_strconcat(key, " ", cluster, NULL);
    RuleSetting *value = g_hash_table_lookup(functions->site_values, name);
    if (value == NULL) {
        value = read_site_value(functions->config, key, cluster);
        g_hash_table_insert(functions->site_values, g_steal_pointer(&name), value);
    }
    give_setting(context, key, value);
}

static void call_listed(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    sqlite3_result_int(context,
                       name_is_listed(text_at(count, arguments, 0), text_at(count, arguments, 1)));
}

static void call_some_jobs(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    double some = sqlite3_value_double(arguments[0]);
    double all = sqlite3_value_double(arguments[1]);
    const char *name = text_at(count, arguments, 2);
    GString *text = g_string_new(NULL);
    if (some < all) {
        g_string_printf(text, "%s of your %s jobs", human_number(some).text,
                        human_number(all).text);
    } else if (some > 1) {
        g_string_printf(text, "Your %s jobs", human_number(some).text);
    } else {
        g_string_assign(text, "Your job");
    }
    /* Of a name that is just a number, the stem "#" says nothing. */
    if (name != NULL && name[strspn(name, "#_-. ")] != '\0') {
        g_string_append_printf(text, " named \"%s\"", name);
    }
    sqlite3_result_text(context, g_string_free(text, FALSE), -1, g_free);
}

static const SqlFunction table[] = {
    {"setting", 1, .call = call_setting},     {"setting", 2, .call = call_setting},
    {"setting", 3, .call = call_setting},     {"site", 1, .call = call_site},
    {"site", 2, .call = call_site},           {"listed", 2, .call = call_listed},
    {"some_jobs", 3, .call = call_some_jobs}, {"rule_setting", 4, .call = call_rule_setting},
    {"applies", 5, .call = call_applies},
};

RuleFunctions *rule_functions_new(Store *store, const Config *config, const Rulebook *book,
                                  GError **error)
{
    g_autoptr(RuleFunctions) functions = g_new(RuleFunctions, 1);
    *functions = (RuleFunctions){store_connection(store), config, book, NULL,
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    bool are_defined =
        sql_define(functions->connection, table, G_N_ELEMENTS(table), functions, error)
        && run_functions_add(store, error);
    return are_defined ? g_steal_pointer(&functions) : NULL;
}

void rule_functions_free(RuleFunctions *functions)
{
    sql_undefine(functions->connection, table, G_N_ELEMENTS(table));
    g_hash_table_unref(functions->site_values);
    g_free(functions);
}

void rule_functions_serve(RuleFunctions *functions, const Rule *rule)
{
    functions->rule = rule;
}
