/* Says why a job ended or waits, and what to do. The wording is in diagnoses.txt. */
#pragma once

#include "core/selection.h"

/* For the rows of temp.reviewed of the selection's cluster and user. With `has_survey`, the table
 * temp.bad_node_runs is filled for its period. */
bool diagnose_rows(Store *store, const Selection *selection, bool has_survey, GError **error);
