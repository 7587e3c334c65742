/* What the rules and queries know of the evidence from outside the scheduler's accounting. */
#pragma once

#include "core/selection.h"

/* Fills the TEMP tables of sql/statements/signals.sql, signals_coverage.sql and storage.sql,
 * replacing those of an earlier call. Call it once the selection is published and the summaries are
 * filled. The store may be read-only. It adds the SQL functions of functions.h. */
bool signals_prepare(Store *store, const Selection *selection, GError **error);

/* Only the tables about file servers, for a connection that makes no analysis. The selection must
 * be published. */
bool signals_publish_load(Store *store, const Config *config, const Selection *selection,
                          GError **error);
