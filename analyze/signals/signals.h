/* What the rules and queries know of the evidence from outside the scheduler's accounting. */
#pragma once

#include "core/selection.h"

/* Fills the TEMP tables of sql/statements/signals.sql, signals_coverage.sql and storage.sql,
 * replacing those of an earlier call. Call it once the selection is published and the summaries are
 * filled. The store may be read-only. It adds these SQL functions:
 *
 *   path_under(list, path)   1 if the path is, or lies below, a directory of the list
 *   has_address(user)        0 for root, for NULL, and for a uid without a name
 *   first_host(hosts)        the first short name of a host list, in lower case
 */
bool signals_prepare(Store *store, const Selection *selection, GError **error);

/* Only the tables about file servers, for a connection that makes no analysis. The selection must
 * be published. */
bool signals_publish_load(Store *store, const Config *config, const Selection *selection,
                          GError **error);
