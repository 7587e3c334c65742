/* What holds for a whole cluster or queue: from the configuration, else from a sample of its jobs.
 */
#pragma once

#include "analyze/summary/census.h"

/* Fills cluster_summary, and each queue's kind, thresholds and defaults. */
bool site_facts_learn(Census *census, Store *store, const Config *config,
                      const Selection *selection, GError **error);

/* What the measure needs is learnt from all of a cluster's runs in the period, whoever is selected.
 * The first of these goes before the runs are read, and the second after. */
bool site_facts_learn_gpus(Census *census, Store *store, Period period, GError **error);
bool site_facts_learn_memory(Census *census, Store *store, Period period, GError **error);

/* Each queue's `node_cores`, once the nodes are surveyed. */
bool site_facts_learn_nodes(Census *census, Store *store, GError **error);
