/* Records that are dated in the future. One of them would be the newest for ever: it would move
 * the report to 2038, stand for its tree in place of every real scan, and outlive every prune. */
#pragma once

#include "core/store.h"
#include "core/units.h"

/* More than any time zone or wrong clock explains. */
#define FUTURE_SLACK_S (2 * DAY_S)

/* Why a load rejects such a record. It follows the record's name. */
#define FUTURE_FLAW \
    "is dated in the future; if this machine's clock is wrong, set it and use --reread"

/* False for an UNKNOWN time. */
static inline bool is_in_future(int64_t time, int64_t now)
{
    return time > now + FUTURE_SLACK_S;
}

/* Moves the stored signals, scans and inventories that are dated so to the rejects. It takes the
 * write lock only if there are any. */
bool future_facts_reject(Store *store, GError **error);
