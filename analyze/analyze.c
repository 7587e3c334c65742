#include "analyze/analyze.h"

#include "analyze/capacity/capacity.h"
#include "analyze/rules/judge.h"
#include "analyze/signals/signals.h"
#include "analyze/summary/summary.h"

bool analyze_check_config(const Config *config, GError **error)
{
    g_autoptr(Rulebook) book = rulebook_load(config, error);
    return book != NULL;
}

bool analyze_check_rule(const Config *config, const char *name, GError **error)
{
    g_autoptr(Rulebook) book = rulebook_load(config, error);
    return book != NULL && rulebook_check_name(book, name, error);
}

static bool summarize(Store *store, const Config *config, const Selection *selection,
                      const Rulebook *book, GError **error)
{
    g_autoptr(Sizing) sizing = sizing_new(store, config, selection, error);
    return sizing != NULL && store_run(store, "analysis/begin", error)
           && store_finish(store, summarize_period(store, config, selection, book, sizing, error),
                           error);
}

bool analyze_period(Store *store, const Config *config, const Selection *selection, GError **error)
{
    g_autoptr(Rulebook) book = rulebook_load(config, error);
    g_autoptr(RuleFunctions) functions =
        book != NULL ? rule_functions_new(store, config, book, error) : NULL;
    return functions != NULL && selection_publish(selection, store, error)
           && store_run(store, "analysis/create", error)
           && capacity_survey(store, config, selection, error)
           && summarize(store, config, selection, book, error)
           && signals_prepare(store, selection, error) && store_run(store, "analysis/begin", error)
           && store_finish(store, judge_all(store, config, selection, book, functions, error),
                           error);
}
