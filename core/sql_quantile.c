#include "core/sql_quantile.h"

#include "core/sql_define.h"

#include <math.h>

typedef struct {
    GArray *values;
    double share;
} Quantile;

static void take_value(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    Quantile *quantile = sqlite3_aggregate_context(context, sizeof *quantile);
    if (quantile == NULL || sqlite3_value_type(arguments[0]) == SQLITE_NULL) {
        return;
    }
    if (quantile->values == NULL) {
        *quantile = (Quantile){g_array_new(false, false, sizeof(int64_t)),
                               CLAMP(sqlite3_value_double(arguments[1]), 0, 1)};
    }
    int64_t value = sqlite3_value_int64(arguments[0]);
    g_array_append_val(quantile->values, value);
}

static int by_value(gconstpointer a, gconstpointer b)
{
    return (*(const int64_t *)a > *(const int64_t *)b)
           - (*(const int64_t *)a < *(const int64_t *)b);
}

static void give_quantile(sqlite3_context *context)
{
    const Quantile *quantile = sqlite3_aggregate_context(context, 0);
    g_autoptr(GArray) values = quantile != NULL ? quantile->values : NULL;
    if (values != NULL) {
        g_array_sort(values, by_value);
        guint rank = (guint)ceil(quantile->share * values->len);
        sqlite3_result_int64(context, g_array_index(values, int64_t, MAX(rank, 1) - 1));
    }
}

bool sql_quantile_add(sqlite3 *connection, GError **error)
{
    const SqlFunction quantile = {"quantile", 2, .call = take_value, .finish = give_quantile};
    return sql_define(connection, &quantile, 1, NULL, error);
}
