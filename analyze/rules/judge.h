/* Runs the rules over the summaries. */
#pragma once

#include "analyze/rules/functions.h"
#include "core/selection.h"

/* Fills the TEMP tables rules, blind_rules, rule_totals and findings. */
bool judge_all(Store *store, const Config *config, const Selection *selection, const Rulebook *book,
               RuleFunctions *functions, GError **error);
