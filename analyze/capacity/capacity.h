/* The cluster as a whole: its nodes' shapes, its bad nodes, and how full it was. */
#pragma once

#include "core/selection.h"

/* Fills the TEMP tables of sql/statements/capacity.sql, in one pass over the period's runs. The
 * selection must have been published. Shapes and bad nodes are learnt from all of a cluster's jobs,
 * whatever user, group or node is selected. */
bool capacity_survey(Store *store, const Config *config, const Selection *selection,
                     GError **error);
