/* Reads a period's selected runs into its census. */
#pragma once

#include "analyze/summary/runs.h"

/* Surveys the nodes too: see capacity.h. */
bool runs_read(Census *census, Store *store, const Config *config, const Selection *selection,
               GError **error);
