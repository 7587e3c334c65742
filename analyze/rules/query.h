/* One SELECT of a rule's file. It can only read, and its columns are found by name. */
#pragma once

#include "analyze/rules/rule.h"
#include "core/selection.h"

typedef struct RuleQuery RuleQuery;

/* The rule must have that part. */
RuleQuery *rule_query_new(Store *store, const Selection *selection, const Rule *rule, RulePart part,
                          GError **error);

void rule_query_free(RuleQuery *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleQuery, rule_query_free)

/* Fails if there is no such column. */
bool rule_query_require(const RuleQuery *query, const char *column, GError **error);

Step rule_query_step(RuleQuery *query, GError **error);

/* These give `otherwise` where the column is missing or NULL. Text lasts until the next step. */
const char *rule_query_text(const RuleQuery *query, const char *column, const char *otherwise);
double rule_query_number(const RuleQuery *query, const char *column, double otherwise);
int64_t rule_query_integer(const RuleQuery *query, const char *column, int64_t otherwise);

/* What these_runs() gave, as an array of WeighedRun that may not be aligned; else empty. */
Text rule_query_runs(const RuleQuery *query);
