/* What the hours behind a finding cost, at the configuration's prices. */
#pragma once

#include "analyze/rules/rule.h"
#include "analyze/summary/census.h"

/* `runs` are the places of one workload's runs, and `cost` is rules/price. Gives NAN where there is
 * no price, or the rule is not about hours. */
bool finding_price(const Rule *rule, const Census *census, const uint32_t *runs, size_t count,
                   Statement *cost, double *price, GError **error);
