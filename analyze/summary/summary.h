/* Reads a period's jobs once, into the summary tables of sql/statements/analysis.sql. */
#pragma once

#include "analyze/rules/rulebook.h"
#include "analyze/sizing/sizing.h"

/* The tables must be empty, the store in a transaction, and the rules' SQL functions in place. */
bool summarize_period(Store *store, const Config *config, const Selection *selection,
                      const Rulebook *book, Sizing *sizing, GError **error);
