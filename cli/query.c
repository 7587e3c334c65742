#include "analyze/analyze.h"
#include "analyze/capacity/capacity.h"
#include "analyze/signals/signals.h"
#include "analyze/standing.h"
#include "cli/invocation.h"
#include "core/bill.h"
#include "core/totals.h"
#include "report/named_query.h"
#include "report/raw_query.h"

/* What a named query may ask for in its header "needs". It pays for nothing else. */
typedef struct {
    const char *name;
    bool (*prepare)(Store *store, const Config *config, const Selection *selection, GError **error);
} QueryNeed;

static bool compare_standings(Store *store, const Config *config, const Selection *selection,
                              GError **error)
{
    return analyze_period(store, config, selection, error)
           && standing_compare(store, selection, SINCE_LAST_PERIOD, time_now(), error);
}

static bool size_workloads(Store *store, const Config *config, const Selection *selection,
                           GError **error)
{
    return analyze_for_advice(store, config, selection, (AdviceScope){.depth = ADVICE_SIZES},
                              error);
}

static const QueryNeed query_needs[] = {
    {"analysis", analyze_period},          {"bill", bill_publish},
    {"monthly_bill", bill_publish_months}, {"totals", totals_publish},
    {"capacity", capacity_survey},         {"standings", compare_standings},
    {"servers", signals_publish_load},     {"advice", size_workloads},
};

static bool meet_need(const char *name, Store *store, const Config *config,
                      const Selection *selection, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(query_needs); i++) {
        if (strcmp(name, query_needs[i].name) == 0) {
            return query_needs[i].prepare(store, config, selection, error);
        }
    }
    g_error("a named query needs \"%s\", which is not known", name);
}

static bool run_named(const Invocation *invocation, const char *name, GError **error)
{
    const char *query = named_query_find(name);
    if (query == NULL) {
        return usage_failure(error, "no query is named \"%s\"; \"jobaudit query\" lists them",
                             name);
    }
    g_autofree char *needs = named_query_header(query, "needs");
    g_autofree char *period = named_query_header(query, "period");
    g_autofree char *required = named_query_header(query, "requires");
    if (required != NULL && !invocation_flag(invocation, required)) {
        return usage_failure(error, "the query %s needs --%s", name, required);
    }
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_READ, error);
    Selection selection;
    if (store == NULL || !invocation_select(invocation, store, period, &selection, error)
        || !selection_publish(&selection, store, error)
        || (needs != NULL && !meet_need(needs, store, invocation->config, &selection, error))) {
        return false;
    }
    g_autoptr(Statement) statement = statement_from_sql(store, text_of(query), name, error);
    if (statement == NULL) {
        return false;
    }
    selection_bind(&selection, statement);
    return table_write_statement(&invocation->output, statement, error);
}

static bool is_narrowed(const Invocation *invocation)
{
    static const char *const filters[] = {"period", "cluster", "user", "group", "node"};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        if (invocation_flag(invocation, filters[i])) {
            return true;
        }
    }
    return false;
}

/* `findings` means the kept ones, unless there are none or the question is about a selection. */
static bool analyze_if_needed(const Invocation *invocation, Store *store, const char *sql,
                              GError **error)
{
    RawQueryNeeds needs = raw_query_needs(store, sql);
    int64_t has_kept = 0;
    if (needs.reads_findings && !is_narrowed(invocation)
        && !store_read_integer(store, "query/has_kept_findings", &has_kept, error)) {
        return false;
    }
    Selection selection;
    return !(needs.lacks_table || (needs.reads_findings && !has_kept))
           || (invocation_select(invocation, store, NULL, &selection, error)
               && analyze_period(store, invocation->config, &selection, error));
}

static bool narrow_jobs(const Invocation *invocation, Store *store, GError **error)
{
    Selection selection;
    return !is_narrowed(invocation)
           || (invocation_select(invocation, store, "all", &selection, error)
               && selection_publish(&selection, store, error)
               && store_run(store, "query/narrow_jobs", error));
}

static bool run_raw(const Invocation *invocation, const char *sql, GError **error)
{
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_READ, error);
    return store != NULL && analyze_if_needed(invocation, store, sql, error)
           && narrow_jobs(invocation, store, error)
           && raw_query_write(store, sql, &invocation->output, error);
}

static bool run_query(Invocation *invocation, GError **error)
{
    const char *query = invocation->arguments[0];
    if (query == NULL) {
        named_query_list(&invocation->output);
        return true;
    }
    bool is_one_word = strpbrk(query, " \t\n(*;") == NULL;
    return is_one_word ? run_named(invocation, query, error) : run_raw(invocation, query, error);
}

const Command query_command = {
    .name = "query",
    .synopsis = "[NAME|SQL]",
    .summary = "answer a named question or run read-only SQL; alone, list the names",
    .examples = "  jobaudit query top-users --period last-month\n"
                "  jobaudit query failures --user user23 --format csv\n"
                "  jobaudit query 'SELECT state, count(*) FROM jobs GROUP BY state' --period 7d\n",
    .max_arguments = 1,
    .takes = TAKES_SELECTION | TAKES_FORMAT,
    .run = run_query,
};
