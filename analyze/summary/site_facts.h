/* What holds for a whole cluster or queue: from the configuration, else from a sample of its jobs.
 */
#pragma once

#include "analyze/summary/census.h"

/* Fills cluster_summary, and each queue's kind, thresholds and defaults. */
bool site_facts_learn(Census *census, Store *store, const Config *config,
                      const Selection *selection, GError **error);

/* Once the runs are read: what the measure needs, and each queue's `node_cores`. These go by all of
 * a cluster's runs in the period, whoever is selected. */
bool site_facts_learn_from_runs(Census *census, Store *store, const Selection *selection,
                                GError **error);
