/* What holds for a whole cluster or queue: from the configuration, else from a sample of its jobs.
 */
#pragma once

#include "analyze/rules/rulebook.h"
#include "analyze/summary/census.h"

/* Fills cluster_summary, and each queue's kind, thresholds and defaults. */
bool site_facts_learn(Census *census, Store *store, const Config *config,
                      const Selection *selection, const Rulebook *book, GError **error);
