#include "analyze/rules/run_functions.h"

#include "analyze/summary/traffic.h"

static void add_run(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    GArray **runs = sqlite3_aggregate_context(context, sizeof(GArray *));
    if (runs == NULL || sqlite3_value_type(arguments[0]) == SQLITE_NULL) {
        return;
    }
    if (*runs == NULL) {
        *runs = g_array_new(FALSE, FALSE, sizeof(WeighedRun));
    }
    WeighedRun run = {(uint32_t)sqlite3_value_int64(arguments[0]),
                      count > 1 ? (float)sqlite3_value_double(arguments[1]) : 0};
    g_array_append_val(*runs, run);
}

static void give_runs(sqlite3_context *context)
{
    GArray **runs = sqlite3_aggregate_context(context, 0);
    if (runs != NULL && *runs != NULL) {
        size_t size = (*runs)->len * sizeof(WeighedRun);
        sqlite3_result_blob64(context, g_array_free(*runs, FALSE), size, g_free);
    }
}

typedef struct {
    Series times;
    double rate;
} BurstSearch;

static void add_submission(sqlite3_context *context, int count G_GNUC_UNUSED,
                           sqlite3_value **arguments)
{
    BurstSearch *search = sqlite3_aggregate_context(context, sizeof(BurstSearch));
    if (search != NULL && sqlite3_value_type(arguments[0]) != SQLITE_NULL) {
        series_add(&search->times, sqlite3_value_double(arguments[0]));
        search->rate = sqlite3_value_double(arguments[1]);
    }
}

/* The function's user data is the offset of the member of Burst that it gives. */
static void give_burst(sqlite3_context *context)
{
    BurstSearch *search = sqlite3_aggregate_context(context, 0);
    if (search != NULL) {
        Burst burst = burst_find(&search->times, search->rate);
        const size_t *offset = sqlite3_user_data(context);
        sqlite3_result_double(context, G_STRUCT_MEMBER(double, &burst, *offset));
        series_clear(&search->times);
    }
}

static unsigned doubt_named(const char *name)
{
    for (unsigned doubt = 1; doubt < 1U << DOUBT_COUNT; doubt <<= 1) {
        if (g_strcmp0(doubt_name(doubt), name) == 0) {
            return doubt;
        }
    }
    return 0;
}

static void call_doubted(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    unsigned named = 0;
    for (int i = 1; i < count; i++) {
        unsigned doubt = GPOINTER_TO_UINT(sqlite3_get_auxdata(context, i));
        if (doubt == 0) {
            const char *name = (const char *)sqlite3_value_text(arguments[i]);
            if ((doubt = doubt_named(name)) == 0) {
                g_autofree char *message = g_strdup_printf("there is no doubt \"%s\"", name);
                sqlite3_result_error(context, message, -1);
                return;
            }
            sqlite3_set_auxdata(context, i, GUINT_TO_POINTER(doubt), NULL);
        }
        named |= doubt;
    }
    sqlite3_result_int(context, count > 0 && (sqlite3_value_int64(arguments[0]) & named) != 0);
}

bool run_functions_add(Store *store, GError **error)
{
    static const struct {
        const char *name;
        int arguments;
        void (*call)(sqlite3_context *context, int count, sqlite3_value **arguments);
        void (*step)(sqlite3_context *context, int count, sqlite3_value **arguments);
        void (*finish)(sqlite3_context *context);
        size_t offset;
    } functions[] = {
        {"doubted", -1, call_doubted, NULL, NULL, 0},
        {"these_runs", 1, NULL, add_run, give_runs, 0},
        {"these_runs", 2, NULL, add_run, give_runs, 0},
        {"burst_size", 2, NULL, add_submission, give_burst, offsetof(Burst, submissions)},
        {"burst_start", 2, NULL, add_submission, give_burst, offsetof(Burst, time)},
        {"burst_seconds", 2, NULL, add_submission, give_burst, offsetof(Burst, seconds)},
    };
    sqlite3 *connection = store_connection(store);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (sqlite3_create_function(connection, functions[i].name, functions[i].arguments,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                    (void *)&functions[i].offset, functions[i].call,
                                    functions[i].step, functions[i].finish)
            != SQLITE_OK) {
            return sqlite_failure(connection, error);
        }
    }
    return true;
}
