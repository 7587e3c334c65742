#include "core/statement_fill.h"

Statement *statement_filled(Store *store, const char *name, GError **error, ...)
{
    g_autofree char *sql = text_copy(statement_sql(name));
    va_list pairs;
    va_start(pairs, error);
    for (const char *blank; (blank = va_arg(pairs, const char *)) != NULL;) {
        g_auto(GStrv) pieces = g_strsplit(sql, blank, -1);
        g_free(sql);
        sql = g_strjoinv(va_arg(pairs, const char *), pieces);
    }
    va_end(pairs);
    return statement_from_sql(store, text_of(sql), name, error);
}
