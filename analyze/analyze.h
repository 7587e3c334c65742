/* The analysis of a period: summaries of its jobs, and what the rules find in them. */
#pragma once

#include "analyze/rules/advice_scope.h"
#include "core/selection.h"

/* Checks the [rule ...] sections and the site's own rule files. Needs no database. */
bool analyze_check_config(const Config *config, GError **error);

/* Fails, naming the rules that there are, unless `name` is one. */
bool analyze_check_rule(const Config *config, const char *name, GError **error);

/* Fills the TEMP tables of sql/statements/analysis.sql, replacing those of an earlier call. The
 * store may be read-only, and must not be in a transaction. */
bool analyze_period(Store *store, const Config *config, const Selection *selection, GError **error);

/* The same, with more than a workflow engine's tasks in the view workload_advice. */
bool analyze_for_advice(Store *store, const Config *config, const Selection *selection,
                        AdviceScope advice, GError **error);

/* The same for only cluster_summary, rules and blind_rules, at a small part of the cost. */
bool analyze_blind_rules(Store *store, const Config *config, const Selection *selection,
                         GError **error);
