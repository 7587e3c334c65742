#include "cli/invocation.h"

#include "core/future.h"
#include "core/prices.h"
#include "core/sql_functions.h"
#include "core/template.h"

const char *invocation_option(const Invocation *invocation, const char *name)
{
    return g_hash_table_lookup(invocation->options, name);
}

bool invocation_flag(const Invocation *invocation, const char *name)
{
    return invocation_option(invocation, name) != NULL;
}

bool invocation_integer(const Invocation *invocation, const char *name, int64_t min, int64_t max,
                        int64_t *value, GError **error)
{
    const char *text = invocation_option(invocation, name);
    return text == NULL || (text_to_integer(text_of(text), value) && *value >= min && *value <= max)
           || usage_failure(error,
                            "--%s takes a whole number from %" G_GINT64_FORMAT
                            " to %" G_GINT64_FORMAT ", not \"%s\"",
                            name, min, max, text);
}

const char *invocation_database(const Invocation *invocation)
{
    const char *const choices[] = {
        invocation_option(invocation, "db"),
        g_getenv("JOBAUDIT_DB"),
        config_text(invocation->config, "site", "database"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        if (text_of(choices[i]).length > 0) {
            return choices[i];
        }
    }
    return "jobaudit.db";
}

/* Takes `opened`, which may be NULL, and gives it the SQL functions that the configuration shapes.
 */
static Store *configure_store(Store *opened, const Config *config, GError **error)
{
    g_autoptr(Store) store = opened;
    return store != NULL
                   && sql_functions_add_zone(store_connection(store), config_zone(config), error)
                   && prices_add_functions(store_connection(store), config, error)
               ? g_steal_pointer(&store)
               : NULL;
}

Store *invocation_open_store(const Invocation *invocation, StoreMode mode, GError **error)
{
    g_autoptr(Store) store = configure_store(
        store_open(invocation_database(invocation), mode, error), invocation->config, error);
    return store != NULL && (!store_can_commit(store) || future_facts_reject(store, error))
               ? g_steal_pointer(&store)
               : NULL;
}

Store *invocation_open_memory(const Invocation *invocation, GError **error)
{
    return configure_store(store_open_in_memory(error), invocation->config, error);
}

bool invocation_select(const Invocation *invocation, Store *store, const char *default_period,
                       Selection *selection, GError **error)
{
    *selection = (Selection){
        .cluster = invocation_option(invocation, "cluster"),
        .user = invocation_option(invocation, "user"),
        .group = invocation_option(invocation, "group"),
        .node = invocation_option(invocation, "node"),
        .group_by = config_text(invocation->config, "site", "group_by"),
    };
    GTimeZone *zone = config_zone(invocation->config);
    const char *period = invocation_option(invocation, "period");
    if (period == NULL && default_period == NULL) {
        return selection_use_default_period(selection, store, zone, error);
    }
    return period_parse(period != NULL ? period : default_period, zone, time_now(),
                        &selection->period, error);
}

G_GNUC_PRINTF(3, 0)
static void print_line(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    g_autofree char *printable = text_printable(text_of(line));
    fprintf(stream, "%s%s\n", prefix, printable);
}

void invocation_say(const Invocation *invocation, const char *format, ...)
{
    if (invocation_flag(invocation, "quiet")) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    print_line(invocation->output.format == TABLE_ALIGNED ? stdout : stderr, "", format, arguments);
    va_end(arguments);
}

bool invocation_show(const Invocation *invocation, const char *template_name, const json_t *values,
                     GError **error)
{
    g_autoptr(Templates) templates = templates_new(NULL, config_zone(invocation->config), error);
    g_autoptr(GString) text = g_string_new(NULL);
    if (templates == NULL || !templates_render(templates, template_name, values, text, error)) {
        return false;
    }
    fprintf(invocation->output.stream, "%s\n", g_strchomp(text->str));
    return true;
}

void complain(const char *format, ...)
{
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, "jobaudit: ", format, arguments);
    va_end(arguments);
}
