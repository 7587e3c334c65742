/* Reads a period's jobs once, into the summary tables of sql/statements/analysis.sql. */
#pragma once

#include "analyze/rules/rulebook.h"
#include "analyze/sizing/sizing.h"
#include "analyze/summary/census.h"

/* The census gets its runs. The tables must be empty, the store in the transaction in which the
 * census was taken, and the site's facts learnt. */
bool summarize_period(Census *census, Store *store, const Config *config,
                      const Selection *selection, const Rulebook *book, Sizing *sizing,
                      GError **error);
