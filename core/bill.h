/* What jobs held during a period, by overlap: a job that runs across its start or end counts for
 * the part inside, and one that still runs counts up to when it was last seen. */
#pragma once

#include "core/selection.h"

/* Make the TEMP view `billed` of sql/statements/bill.sql, for the whole period or for each month
 * of it. The selection must have been published. */
bool bill_publish(Store *store, const Config *config, const Selection *selection, GError **error);
bool bill_publish_months(Store *store, const Config *config, const Selection *selection,
                         GError **error);
