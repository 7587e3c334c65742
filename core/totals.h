/* Totals by day, user, group, account, queue and GPU type, so that a question about use need not
 * read every run. A run counts on the day of its end. */
#pragma once

#include "core/selection.h"
#include "core/totals_sums.h"

/* Makes the TEMP view `day_usage` for the selection, in place of any earlier one. Its columns are
 * in sql/statements/totals.sql. What the kept totals lack is added up from the runs, so it is right
 * in any time zone, for any period, and for a user who can only read. */
bool totals_publish(Store *store, const Config *config, const Selection *selection, GError **error);

/* These two need a transaction. The first empties `changes`, which holds all that has happened to
 * `runs` since it was last empty, into the kept totals. The second makes the days that are
 * missing, of another time zone, or of another version. */
bool totals_apply(Store *store, TotalsSums *changes, GError **error);
bool totals_complete(Store *store, GTimeZone *zone, GError **error);
