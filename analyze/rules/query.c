#include "analyze/rules/query.h"

struct RuleQuery {
    const Rule *rule;
    Statement *statement;
    GHashTable *columns; /* name -> index + 1 */
};

static int allow_reading(void *data G_GNUC_UNUSED, int action, const char *first G_GNUC_UNUSED,
                         const char *second G_GNUC_UNUSED, const char *database G_GNUC_UNUSED,
                         const char *view G_GNUC_UNUSED)
{
    return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION
                   || action == SQLITE_RECURSIVE
               ? SQLITE_OK
               : SQLITE_DENY;
}

static bool prepare(RuleQuery *query, sqlite3 *connection, const char *sql, GError **error)
{
    g_autoptr(Statement) second = NULL;
    const char *rest = NULL;
    sqlite3_set_authorizer(connection, allow_reading, NULL);
    int result = sqlite3_prepare_v2(connection, sql, -1, &query->statement, &rest);
    if (result == SQLITE_OK) {
        result = sqlite3_prepare_v2(connection, rest, -1, &second, NULL);
    }
    sqlite3_set_authorizer(connection, NULL, NULL);
    if (result != SQLITE_OK && result != SQLITE_AUTH) {
        return sqlite_failure(connection, error);
    }
    return (result == SQLITE_OK && second == NULL && sqlite3_column_count(query->statement) > 0)
           || failure(error, "each part of a rule must be one SELECT");
}

RuleQuery *rule_query_new(Store *store, const Selection *selection, const Rule *rule, RulePart part,
                          GError **error)
{
    g_autoptr(RuleQuery) query = g_new(RuleQuery, 1);
    *query = (RuleQuery){rule, NULL, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (!prepare(query, store_connection(store), rule->sql[part], error)) {
        g_prefix_error(error, "%s: ", rule->origin);
        return NULL;
    }
    selection_bind(selection, query->statement);
    for (int i = 0; i < sqlite3_column_count(query->statement); i++) {
        g_hash_table_insert(query->columns,
                            g_ascii_strdown(sqlite3_column_name(query->statement, i), -1),
                            GINT_TO_POINTER(i + 1));
    }
    return g_steal_pointer(&query);
}

void rule_query_free(RuleQuery *query)
{
    sqlite3_finalize(query->statement);
    g_hash_table_unref(query->columns);
    g_free(query);
}

bool rule_query_require(const RuleQuery *query, const char *column, GError **error)
{
    return g_hash_table_contains(query->columns, column)
           || failure(error, "%s: the SELECT needs a column named %s", query->rule->origin, column);
}

Step rule_query_step(RuleQuery *query, GError **error)
{
    Step step = statement_step(query->statement, error);
    if (step == STEP_FAILED) {
        g_prefix_error(error, "%s: ", query->rule->origin);
    }
    return step;
}

/* -1 where it is missing or NULL. */
static int find_column(const RuleQuery *query, const char *column)
{
    int index = GPOINTER_TO_INT(g_hash_table_lookup(query->columns, column)) - 1;
    return index >= 0 && sqlite3_column_type(query->statement, index) != SQLITE_NULL ? index : -1;
}

const char *rule_query_text(const RuleQuery *query, const char *column, const char *otherwise)
{
    int index = find_column(query, column);
    return index >= 0 ? statement_string(query->statement, index) : otherwise;
}

double rule_query_number(const RuleQuery *query, const char *column, double otherwise)
{
    int index = find_column(query, column);
    return index >= 0 ? statement_number(query->statement, index) : otherwise;
}

int64_t rule_query_integer(const RuleQuery *query, const char *column, int64_t otherwise)
{
    int index = find_column(query, column);
    return index >= 0 ? statement_integer(query->statement, index) : otherwise;
}

Text rule_query_runs(const RuleQuery *query)
{
    int index = find_column(query, "runs");
    if (index < 0 || sqlite3_column_type(query->statement, index) != SQLITE_BLOB) {
        return (Text){0};
    }
    const char *data = sqlite3_column_blob(query->statement, index);
    return (Text){data, (size_t)sqlite3_column_bytes(query->statement, index)};
}
