/* Runs the rules over the summaries. */
#pragma once

#include "analyze/rules/advice_scope.h"
#include "analyze/rules/functions.h"
#include "analyze/summary/census.h"

/* What the rules are run with. All is borrowed. */
typedef struct {
    Store *store;
    const Config *config;
    const Selection *selection;
    const Rulebook *book;
    RuleFunctions *functions;
    AdviceScope advice;
} RuleInputs;

/* Fills the TEMP tables rules, blind_rules, rule_totals, findings, finding_examples and
 * reserved_hours. The census must be the one behind measured_runs. */
bool judge_all(const RuleInputs *inputs, const Census *census, GError **error);

/* Fills only rules and blind_rules. */
bool judge_blindness(const RuleInputs *inputs, GError **error);
