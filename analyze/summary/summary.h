/* Sums up a census's runs in the summary tables of sql/statements/analysis.sql. */
#pragma once

#include "analyze/rules/rulebook.h"
#include "analyze/sizing/sizing.h"
#include "analyze/summary/census.h"

/* The census must have its runs and the site's facts. The tables must be empty, and the store in a
 * transaction. */
bool summarize_period(Census *census, Store *store, const Config *config,
                      const Selection *selection, const Rulebook *book, Sizing *sizing,
                      GError **error);
