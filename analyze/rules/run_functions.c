#include "analyze/rules/run_functions.h"

#include "analyze/summary/traffic.h"
#include "core/sql_define.h"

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
    static const size_t size = offsetof(Burst, submissions);
    static const size_t start = offsetof(Burst, time);
    static const size_t seconds = offsetof(Burst, seconds);
    static const SqlFunction functions[] = {
        {"doubted", -1, .call = call_doubted},
        {"these_runs", 1, .call = add_run, .finish = give_runs},
        {"these_runs", 2, .call = add_run, .finish = give_runs},
        {"burst_size", 2, .call = add_submission, .finish = give_burst, .data = &size},
        {"burst_start", 2, .call = add_submission, .finish = give_burst, .data = &start},
        {"burst_seconds", 2, .call = add_submission, .finish = give_burst, .data = &seconds},
    };
    return sql_define(store_connection(store), functions, G_N_ELEMENTS(functions), NULL, error);
}
