/* What is learnt of a census's runs once they are all in memory. */
#pragma once

#include "analyze/summary/runs.h"

/* Dates them, surveys the nodes (see capacity.h), and arranges each workload. The clusters must
 * have their configuration. */
bool runs_survey(Census *census, Store *store, const Config *config, const Selection *selection,
                 GError **error);
