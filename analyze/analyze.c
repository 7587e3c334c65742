#include "analyze/analyze.h"

#include "analyze/capacity/capacity.h"
#include "analyze/rules/judge.h"
#include "analyze/signals/signals.h"
#include "analyze/summary/census_tables.h"
#include "analyze/summary/run_reader.h"
#include "analyze/summary/site_facts.h"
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

/* Takes the census, which from then on belongs to the store. NULL is a failure already reported. */
static bool learn_site(const RuleInputs *inputs, Census *census, GError **error)
{
    return census != NULL && census_tables_offer(inputs->store, census, error)
           && site_facts_learn(census, inputs->store, inputs->config, inputs->selection, error);
}

static const Census *summarize(const RuleInputs *inputs, GError **error)
{
    Store *store = inputs->store;
    g_autoptr(Sizing) sizing = sizing_new(store, inputs->config, inputs->selection, error);
    Census *census = sizing != NULL ? census_take(store, inputs->selection, error) : NULL;
    if (census == NULL || !census_read_runs(census, store, inputs->selection, error)
        || !store_run(store, "analysis/begin", error)) {
        g_clear_pointer(&census, census_free);
        return NULL;
    }
    bool succeeded = learn_site(inputs, census, error)
                     && summarize_period(census, store, inputs->config, inputs->selection,
                                         inputs->book, sizing, error);
    return store_finish(store, succeeded, error) ? census : NULL;
}

static bool find_all(const RuleInputs *inputs, GError **error)
{
    Store *store = inputs->store;
    const Census *census = summarize(inputs, error);
    return census != NULL && signals_prepare(store, inputs->selection, error)
           && store_run(store, "analysis/begin", error)
           && store_finish(store, judge_all(inputs, census, error), error);
}

static bool find_blind_rules(const RuleInputs *inputs, GError **error)
{
    Store *store = inputs->store;
    return store_run(store, "analysis/begin", error)
           && store_finish(store,
                           learn_site(inputs, census_take(store, inputs->selection, error), error),
                           error)
           && signals_prepare(store, inputs->selection, error)
           && store_run(store, "analysis/begin", error)
           && store_finish(store, judge_blindness(inputs, error), error);
}

static bool analyze(Store *store, const Config *config, const Selection *selection,
                    AdviceScope advice, bool (*find)(const RuleInputs *inputs, GError **error),
                    GError **error)
{
    g_autoptr(Rulebook) book = rulebook_load(config, error);
    g_autoptr(RuleFunctions) functions =
        book != NULL ? rule_functions_new(store, config, book, error) : NULL;
    return functions != NULL && selection_publish(selection, store, error)
           && store_run(store, "analysis/create", error) && capacity_create_tables(store, error)
           && find(&(RuleInputs){store, config, selection, book, functions, advice}, error);
}

bool analyze_period(Store *store, const Config *config, const Selection *selection, GError **error)
{
    return analyze_for_advice(store, config, selection, (AdviceScope){.depth = ADVICE_OF_TASKS},
                              error);
}

bool analyze_for_advice(Store *store, const Config *config, const Selection *selection,
                        AdviceScope advice, GError **error)
{
    return analyze(store, config, selection, advice, find_all, error);
}

bool analyze_blind_rules(Store *store, const Config *config, const Selection *selection,
                         GError **error)
{
    return analyze(store, config, selection, (AdviceScope){0}, find_blind_rules, error);
}
